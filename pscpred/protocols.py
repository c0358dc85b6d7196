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
from pscpred.metrics import class_order

Split = tuple[np.ndarray, np.ndarray]


def _check_sizes(y: Any, parts: int) -> None:
    sizes = pd.Series(np.asarray(y)).value_counts()
    if sizes.empty:
        raise InputError("there are no domains to split")
    if sizes.min() < parts:
        raise InputError(f"class {sizes.idxmin()} has {sizes.min()} members: under {parts} parts")


def resubstitution(model: Any, X: Any, y: Any) -> np.ndarray:
    """Predict the very domains that the model was trained on."""
    return clone(model).fit(X, y).predict(X)


def half_split(y: Any, seed: int = 0) -> Split:
    """Return the positions of a training half and a test half, each class halved at random."""
    _check_sizes(y, 2)
    train, test = train_test_split(np.arange(len(y)), test_size=0.5, stratify=y, random_state=seed)
    return np.sort(train), np.sort(test)


def half_splits_by_class(model: Any, X: Any, y: Any, repeats: int = 20) -> pd.DataFrame:
    """Score ``repeats`` half splits, a row each, class by class.

    Under each of ``resubstitution`` and ``held out`` stand each class's sensitivity and the
    ``overall`` accuracy. Split number ``n`` is ``half_split(y, n)`` for every model, so rows can be
    subtracted.
    """
    X, y = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object), np.asarray(y)
    if len(X) != len(y):
        raise InputError(f"there are {len(X)} domains but {len(y)} labels")
    members = {name: y == name for name in class_order(y)} | {"overall": np.full(len(y), True)}
    rows = []
    for seed in range(repeats):
        halves = half_split(y, seed)
        correct = clone(model).fit(X[halves[0]], y[halves[0]]).predict(X) == y
        rows.append([100 * correct[h][m[h]].mean() for h in halves for m in members.values()])
    columns = pd.MultiIndex.from_product([["resubstitution", "held out"], list(members)])
    return pd.DataFrame(rows, columns=columns).rename_axis("split")


def repeated_half_splits(model: Any, X: Any, y: Any, repeats: int = 20) -> pd.DataFrame:
    """Return only the overall accuracies of :func:`half_splits_by_class`, in two columns."""
    return half_splits_by_class(model, X, y, repeats).xs("overall", axis="columns", level=1)


def splits(y: Any, groups: Any = None, k: int = 10, seed: int = 0) -> list[Split]:
    """Cut a set into ``k`` parts of similar class mix, keeping each of ``groups`` in one part."""
    y = np.asarray(y)
    if groups is None:
        _check_sizes(y, k)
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
