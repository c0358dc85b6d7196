"""Ways to test a classifier. Each fits fresh copies, and leaves the model it is given alone."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import (
    LeaveOneGroupOut,
    LeaveOneOut,
    StratifiedKFold,
    cross_val_predict,
    train_test_split,
)

from pscpred import InputError
from pscpred.metrics import accuracy

Split = tuple[np.ndarray, np.ndarray]


def resubstitution(model: Any, X: Any, y: Any) -> np.ndarray:
    """Predict the very domains that the model was trained on."""
    return clone(model).fit(X, y).predict(X)


def half_split(y: Any, seed: int = 0) -> Split:
    """Return the positions of a training half and a test half, each class halved at random."""
    train, test = train_test_split(np.arange(len(y)), test_size=0.5, stratify=y, random_state=seed)
    return np.sort(train), np.sort(test)


def repeated_half_splits(model: Any, X: Any, y: Any, repeats: int = 20) -> pd.DataFrame:
    """Score ``repeats`` half splits: a row each, with ``resubstitution`` and ``held out``.

    Split number ``n`` is ``half_split(y, n)`` for every model, so rows can be subtracted.
    """
    X, y = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object), np.asarray(y)
    rows = []
    for seed in range(repeats):
        halves = half_split(y, seed)
        predicted = clone(model).fit(X[halves[0]], y[halves[0]]).predict(X)
        rows.append([accuracy(y[half], predicted[half]) for half in halves])
    return pd.DataFrame(rows, columns=["resubstitution", "held out"]).rename_axis("split")


def splits(y: Any, groups: Any = None, k: int = 10, seed: int = 0) -> list[Split]:
    """Cut a set into ``k`` parts of similar class mix, keeping each of ``groups`` in one part."""
    y = np.asarray(y)
    if groups is None:
        sizes = pd.Series(y).value_counts()
        if sizes.min() < k:
            raise InputError(f"class {sizes.idxmin()} has {sizes.min()} members: under {k} parts")
        return list(StratifiedKFold(k, shuffle=True, random_state=seed).split(y, y))
    # scikit-learn's StratifiedGroupKFold deals differently from one release to the next.
    codes = pd.factorize(np.asarray(groups), sort=True)[0]
    members = pd.crosstab(codes, y).to_numpy()
    if len(members) < k:
        raise InputError(f"there are only {len(members)} groups, too few for {k} parts")
    shuffled = np.random.default_rng(seed).permutation(len(members))
    filled, part = np.zeros((k, members.shape[1]), dtype=int), np.empty(len(members), dtype=int)
    for group in shuffled[np.argsort(-members[shuffled].sum(axis=1), kind="stable")]:
        part[group] = np.lexsort((filled.sum(axis=1), filled @ members[group]))[0]
        filled[part[group]] += members[group]
    return [(np.flatnonzero(part[codes] != n), np.flatnonzero(part[codes] == n)) for n in range(k)]


def k_fold(
    model: Any, X: Any, y: Any, groups: Any = None, k: int = 10, seed: int = 0, **per_domain: Any
) -> np.ndarray:
    """Predict each of ``k`` parts from the others. Extra keywords are split up for ``fit``."""
    return cross_val_predict(model, X, y, cv=splits(y, groups, k, seed), params=per_domain)


def jackknife(model: Any, X: Any, y: Any, groups: Any = None) -> np.ndarray:
    """Predict each domain, or each whole group, from a model refitted without it."""
    leave_out = LeaveOneOut() if groups is None else LeaveOneGroupOut()
    return cross_val_predict(model, X, y, cv=leave_out, groups=groups)
