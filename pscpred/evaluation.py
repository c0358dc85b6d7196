"""Test a method on a labelled set under one of the book's protocols."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pscpred import InputError, InputWarning, metrics, protocols
from pscpred.alphabet import checked
from pscpred.fasta import PathLike
from pscpred.inputs.tables import known_columns
from pscpred.labelled import named_classes, training_classes
from pscpred.labelled.kin import has_level, kinship_groups, related_pairs, superfamilies
from pscpred.labelled.labels import class_names
from pscpred.methods import classifier, frame_features
from pscpred.protocols import cross_validate

__all__ = ["Evaluation", "cross_validate", "evaluate", "kinship_groups", "superfamilies"]


@dataclass(frozen=True)
class Evaluation:
    """Predictions beside the truth. The interval resamples ``groups``, if there are any.

    ``records`` is the table that ``pscpred evaluate --output`` writes, under the frame's index.
    With a test set, ``leaked`` marks those of its ``sequences`` that are similar to a training one.
    """

    title: str
    truth: np.ndarray
    predicted: np.ndarray
    groups: np.ndarray | None = None
    records: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    leaked: np.ndarray | None = None
    sequences: list[str] = field(default_factory=list, repr=False)

    @property
    def accuracy(self) -> metrics.Estimate:
        """The percentage correct, with its 95% interval."""
        return metrics.accuracy_interval(self.truth, self.predicted, self.groups)

    def gain_over(self, other: "Evaluation") -> metrics.Estimate:
        """Return the points by which this beats another method's test, with a paired interval."""
        ours, theirs = (
            (each.sequences, list(each.truth), list(each.records.get("fold", ())))
            for each in (self, other)
        )
        if ours != theirs:
            raise InputError("a paired comparison needs the same domains under the same protocol")
        return metrics.paired_gain(self.truth, self.predicted, other.predicted, self.groups)

    def __str__(self) -> str:
        answers = self.truth, self.predicted
        lines = [f"{self.title}, {len(self.truth):,} sequences", f"accuracy (%): {self.accuracy}"]
        if self.leaked is not None:
            lines += [f"similar to a training sequence: {self.leaked.sum():,}"]
            if (fresh := ~self.leaked).any() and self.leaked.any():
                groups = None if self.groups is None else self.groups[fresh]
                rest = metrics.accuracy_interval(self.truth[fresh], self.predicted[fresh], groups)
                lines += [f"accuracy on the other {fresh.sum():,} (%): {rest}"]
        if len(set(self.truth)) > 1:  # the other scores need a second class to tell apart
            scores = metrics.per_class(*answers).round({"Sn": 1, "Sp": 1, "MCC": 2})
            lines += [f"GC2: {metrics.gc2(*answers):.3f}", "", scores.rename_axis(None).to_string()]
        return "\n".join([*lines, "", metrics.confusion(*answers).to_string()])


def evaluate(
    frame: pd.DataFrame,
    method: Any,
    protocol: str = "k-fold",
    *,
    hold_out: str | None = "similar",
    threshold: float = 0.3,
    test: pd.DataFrame | None = None,
    k: int = 10,
    seed: int = 0,
    profiles: PathLike | None = None,
) -> Evaluation:
    """Train and test a method on a labelled frame.

    Parameters
    ----------
    method
        A method's name; a scikit-learn classifier or pipeline of your own that takes sequences; or
        a frame of predictions that are already made, with the columns ``id`` and ``predicted``
        (or ``class``).
    protocol
        ``k-fold``, ``half-split``, ``jackknife`` or ``resubstitution``.
    hold_out
        Keep each group of ``similar`` sequences, or each ``family``, ``superfamily`` or ``fold``,
        in one part; the jackknife leaves out a group at a time. ``none`` splits as the papers did.
    threshold
        The identity, from 0 to 1, at which two sequences are similar.
    test
        Train on all of ``frame`` and score this set instead. Unless ``hold_out`` is ``none``, its
        overlap with ``frame`` is reported, with a warning.
    profiles
        For ``xia``, a folder of profile files to use in place of ESM-2.

    Examples
    --------
    >>> import pandas as pd, pscpred
    >>> from sklearn.dummy import DummyClassifier
    >>> domains = {"sequence": ["LLAVFILLGAVILW", "KEEDSKQETPKNED"], "class": ["oily", "polar"]}
    >>> frame = pd.DataFrame(domains)
    >>> mine = pscpred.evaluate(frame, DummyClassifier(), "resubstitution")
    >>> mine.gain_over(pscpred.evaluate(frame, "gu", "resubstitution")).value
    -50.0
    """
    level = _level(protocol, hold_out or "none", test)
    name, model = _contender(method, len(frame), profiles)
    both = frame if test is None else pd.concat([frame, test])
    y = training_classes(both)
    groups, nearest = _kin(frame, test, level, threshold)
    if test is not None:
        title, splits = "separate test set", [(None, np.arange(len(frame), len(y)))]
    else:
        title, splits = _splits(protocol, y, groups, k, seed)
        title += "" if level == "none" else f", {level} groups held out"
        title += f" ({100 * threshold:g}% identity)" if level == "similar" else ""

    fold = protocols.fold_numbers(splits)
    scored, truth = both.iloc[fold.index], y[fold.index]
    if isinstance(method, pd.DataFrame):
        predicted = _matched(method, scored, truth)
    else:
        own = model is method
        X = checked(both["sequence"]) if own else frame_features(both, method, profiles)[0]
        # An estimator's settings may name a label, as class_weight does, so numbers stay numbers.
        given = np.array(both["class"].tolist())
        taught = given if own and given.dtype.kind in "biuf" else y
        found = cross_validate(model, X, taught, splits)[0][fold.index]
        predicted = found.astype(taught.dtype).astype(str)

    # The interval resamples superfamilies, unless the groups held out are wider or better known.
    coded = has_level(scored, "superfamily")
    if test is None and groups is not None:
        groups = superfamilies(scored) if coded.all() and level != "fold" else groups[fold.index]
    elif coded.any():
        groups = superfamilies(scored)

    ids, leaked = list(scored.get("id", fold.index + 1)), None
    columns = {"id": ids, "class": truth, "predicted": predicted, "fold": list(fold)}
    records = pd.DataFrame(columns, scored.index)
    if nearest is not None:
        records["identity to training (%)"], leaked = (100 * nearest).round(1), nearest >= threshold
        if leaked.any():
            share = f"{leaked.sum():,} of {len(leaked):,} test sequences"
            warnings.warn(f"{share} are similar to a training one", InputWarning, stacklevel=2)
    sequences = list(scored["sequence"])
    return Evaluation(f"{name}: {title}", truth, predicted, groups, records, leaked, sequences)


def _level(protocol: str, hold_out: str, test: pd.DataFrame | None) -> str:
    """Refuse choices that clash, and return the level of kinship that applies."""
    if protocol not in ("k-fold", "half-split", "jackknife", "resubstitution"):
        raise InputError(f"there is no protocol {protocol!r}")
    if test is not None and protocol != "k-fold":
        raise InputError("choose one of: a protocol, a test set")
    if hold_out not in ("similar", "none") and (test is not None or protocol == "resubstitution"):
        raise InputError("choose one of: groups to hold out, resubstitution, a test set")
    return "none" if protocol == "resubstitution" else hold_out


def _contender(method: Any, domains: int, profiles: PathLike | None) -> tuple[str, Any]:
    """Return the name of what is to be tested, and its classifier if it has one."""
    if isinstance(method, str):
        return method, classifier(method, domains)
    if isinstance(method, pd.DataFrame) and not profiles:
        return "predictions as given, assuming", None
    if hasattr(method, "fit") and not profiles:
        return type(method).__name__, method
    raise InputError("give a method's name, or a classifier that can be fitted on sequences")


def _kin(frame: pd.DataFrame, test: Any, level: str, threshold: float) -> tuple[Any, Any]:
    """Return the groups of the set to be scored and, for a test set, its identity to ``frame``."""
    if level == "none":
        return None, None
    try:
        if test is None:
            return kinship_groups(frame, level, threshold), None
        nearest = related_pairs(test, frame).groupby("first")["identity"].max()
        nearest = nearest.reindex(range(len(test)), fill_value=0).to_numpy()
        return kinship_groups(test, level, threshold), nearest
    except InputError as error:
        raise InputError(f"{error}; hold out other groups, or none") from None


def _splits(protocol: str, y: np.ndarray, groups: Any, k: int, seed: int) -> tuple[str, list[Any]]:
    if protocol == "resubstitution":
        return protocol, [(np.arange(len(y)),) * 2]
    if protocol == "jackknife":
        return protocol, protocols.jackknife_splits(y, groups)
    how = (", split at random" if groups is None else "") + (f", seed {seed}" if seed else "")
    if protocol == "k-fold":
        return f"{k}-fold{how}", protocols.splits(y, groups, k, seed)
    if groups is None:
        return protocol + how, [protocols.half_split(y, seed)]
    return protocol + how, protocols.splits(y, groups, 2, seed)[1:]


def _matched(predictions: pd.DataFrame, scored: pd.DataFrame, truth: np.ndarray) -> np.ndarray:
    """Look up each record's prediction, in the truth's spelling. A blank counts as wrong."""
    places = known_columns(predictions)
    if not ("id" in places and "prediction" in places and "id" in scored):
        raise InputError("predictions need the columns id and class, and the set needs ids")
    ids, calls = scored["id"].astype(str), named_classes(predictions.iloc[:, places["prediction"]])
    calls.index = predictions.iloc[:, places["id"]].astype(str)
    if len(twice := [*ids[ids.duplicated()], *calls.index[calls.index.duplicated()]]):
        raise InputError(f"predictions are matched by id, and {twice[0][:60]!r} is repeated")
    if missing := ids[~ids.isin(calls.index)].tolist():
        raise InputError(f"no prediction for {missing[0][:60]!r} ({len(missing):,} lack one)")
    names = class_names([*truth, *calls])
    predicted = np.array([names[call] or call or "(none)" for call in calls[ids]])
    if not set(predicted) & set(truth):
        raise InputError(f"no prediction is one of the set's classes, such as {truth[0][:40]}")
    return predicted
