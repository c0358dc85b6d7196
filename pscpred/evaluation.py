"""Test a method on a labelled set under one of the book's protocols."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict

from pscpred import InputError, metrics, protocols
from pscpred.fasta import PathLike
from pscpred.gu import GuClassifier
from pscpred.identity import similar_pairs, similarity_groups
from pscpred.information import conditionals, pair_counts
from pscpred.kernel_classifier import KernelClassifier
from pscpred.labels import LEVELS, scop_level
from pscpred.methods import classifier, frame_features
from pscpred.targets import classify

MAX_ALIGNED, MAX_ALIGNED_LENGTH = 20_000, 5_000


@dataclass(frozen=True)
class Evaluation:
    """Predictions beside the truth. The interval resamples ``groups``, if there are any."""

    title: str
    truth: np.ndarray
    predicted: np.ndarray
    groups: np.ndarray | None = None

    @property
    def accuracy(self) -> metrics.Estimate:
        """The percentage correct, with its 95% interval."""
        return metrics.accuracy_interval(self.truth, self.predicted, self.groups)

    def __str__(self) -> str:
        answers = self.truth, self.predicted
        lines = [f"{self.title}, {len(self.truth):,} sequences", f"accuracy (%): {self.accuracy}"]
        if len(set(self.truth)) > 1:  # the other scores need a second class to tell apart
            scores = metrics.per_class(*answers).round({"Sn": 1, "Sp": 1, "MCC": 2})
            lines += [f"GC2: {metrics.gc2(*answers):.3f}", "", scores.rename_axis(None).to_string()]
        return "\n".join([*lines, "", metrics.confusion(*answers).to_string()])


def check_alignable(frame: pd.DataFrame) -> None:
    """Refuse a set whose all-against-all alignment would take hours, or all the memory."""
    if len(frame) > MAX_ALIGNED:
        raise InputError(f"{len(frame):,} sequences is over the limit of {MAX_ALIGNED:,} to align")
    if len(long := frame[frame["sequence"].str.len() > MAX_ALIGNED_LENGTH]):
        name = long["id"].iloc[0]
        raise InputError(f"{name} is over the limit of {MAX_ALIGNED_LENGTH:,} residues to align")


def kinship_groups(frame: pd.DataFrame, level: str) -> np.ndarray:
    """Name each domain's ``family``, ``superfamily`` or ``fold``, or group ``similar`` ones."""
    if level == "similar":
        check_alignable(frame)
        return similarity_groups(similar_pairs(frame["sequence"], progress=True), len(frame))
    if level not in LEVELS:
        raise InputError(f"hold out similar, {', '.join(LEVELS)}; not {level!r}")
    if lacking := (~_has_level(frame, level)).sum():
        raise InputError(f"{lacking:,} records have no sccs code that gives their {level}")
    return np.array([scop_level(sccs, level) for sccs in frame["sccs"]])


def _has_level(frame: pd.DataFrame, level: str) -> pd.Series:
    codes = frame["sccs"] if "sccs" in frame else pd.Series("", frame.index)
    return codes.str.count(r"\.") + 1 >= LEVELS[level]


def superfamilies(frame: pd.DataFrame) -> np.ndarray:
    """Give the groups for an interval: superfamilies, and a group to each domain with none."""
    known = _has_level(frame, "superfamily").to_numpy()
    groups = np.arange(len(frame)).astype(str).astype(object)
    groups[known] = kinship_groups(frame[known], "superfamily") if known.any() else []
    return groups


def cross_validate(
    model: Any, X: Any, y: Any, *schemes: list[protocols.Split], **per_domain: Any
) -> list[np.ndarray]:
    """Predict every domain under each list of splits, in closed form where there is one."""
    if isinstance(model, KernelClassifier):
        solved = model.held_out(X, y)
        return [solved.predict(splits) for splits in schemes]
    return [cross_val_predict(model, X, y, cv=splits, params=per_domain) for splits in schemes]


def evaluate(
    frame: pd.DataFrame,
    method: str,
    protocol: str = "k-fold",
    *,
    hold_out: str | None = None,
    test: pd.DataFrame | None = None,
    k: int = 10,
    seed: int = 0,
    profiles: PathLike | None = None,
) -> Evaluation:
    """Train and test a method on a labelled frame.

    Parameters
    ----------
    protocol
        ``k-fold``, ``half-split``, ``jackknife`` or ``resubstitution``.
    hold_out
        With ``k-fold``, keep each ``family``, ``superfamily``, ``fold`` or group of ``similar``
        sequences (30% identity) in one part.
    test
        Train on all of ``frame`` and score this set instead.
    profiles
        For ``xia``, a folder of profile files to use in place of ESM-2.
    """
    if protocol not in ("k-fold", "half-split", "jackknife", "resubstitution"):
        raise InputError(f"there is no protocol {protocol!r}")
    if (hold_out and test is not None) or (protocol != "k-fold" and (hold_out or test is not None)):
        raise InputError("choose one of: a protocol, groups to hold out, a test set")
    if frame["class"].nunique() < 2:
        raise InputError("a classifier needs at least two classes")
    model, y = classifier(method, len(frame)), frame["class"].to_numpy(dtype=str)
    scored, title = frame, protocol
    if test is None and protocol in ("k-fold", "half-split"):  # first, since this can refuse
        groups = kinship_groups(frame, hold_out) if hold_out else None
        splits = protocols.splits(y, groups, k if protocol == "k-fold" else 2, seed)
    X = frame_features(frame, method, profiles)[0]
    if test is not None:
        scored, title = test, "separate test set"
        predicted = model.fit(X, y).predict(frame_features(test, method, profiles)[0])
    elif protocol == "k-fold":
        title = f"{k}-fold, " + (f"{hold_out} groups held out" if hold_out else "split at random")
        (predicted,) = cross_validate(model, X, y, splits)
    elif protocol == "half-split":
        first, second = protocols.half_split(y, seed)
        scored, predicted = frame.iloc[second], model.fit(X[first], y[first]).predict(X[second])
    elif protocol == "jackknife":
        predicted = _jackknife(model, X, y)
    else:
        predicted = protocols.resubstitution(model, X, y)
    resampled = superfamilies(scored) if _has_level(scored, "superfamily").any() else None
    if hold_out in ("similar", "fold"):
        resampled = groups
    return Evaluation(f"{method}: {title}", scored["class"].to_numpy(str), predicted, resampled)


def _jackknife(model: Any, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    if isinstance(model, KernelClassifier):
        return model.held_out(X, y).predict()
    if isinstance(model, GuClassifier):
        return _gu_jackknife(model, X, y)
    if model.n_features:  # the selection has to be repeated without each domain
        return protocols.jackknife(model, X, y)
    return classify(model.jackknife_scores(X, y))


def _gu_jackknife(model: GuClassifier, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Take each sequence's own pairs back out of its class's counts."""

    def counts(sequences: list[str]) -> np.ndarray:
        return np.array([pair_counts(sequences, d, model.boundary) for d in model.distances_])

    totals = model.fit(X, y).information(X)
    for column, name in enumerate(model.classes_):
        pooled = counts(X[y == name].tolist())
        for row in np.flatnonzero(y == name):
            own = counts([X[row]])
            totals[row, column] = -(own * np.log(conditionals(pooled - own, model.smoothing))).sum()
    return model.classes_[totals.argmin(axis=1)]
