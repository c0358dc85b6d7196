"""Scores for predictions, and their uncertainty. Accuracies are in percent; intervals are 95%."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from pscpred import CLASSES, InputError
from pscpred.labelled.labels import SCCS, spelled_classes

_RESAMPLES = 2000


class Estimate(NamedTuple):
    """A figure with its interval.

    >>> from pscpred.metrics import Estimate
    >>> f"{Estimate(56.24, 54.4, 58.0)}"
    '56.2 (54.4 to 58.0)'
    """

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        value, low, high = (format(number, spec or ".1f").replace("-", "−") for number in self)
        return f"{value} ({low} to {high})"

    def __str__(self) -> str:
        return format(self)


def _compared(truth: Any, predicted: Any) -> tuple[np.ndarray, np.ndarray]:
    """Check two lists of labels, and give SCOP's classes their names if one has two spellings."""
    truth, predicted = np.asarray(truth), np.asarray(predicted)
    if truth.shape != predicted.shape or not truth.size:
        raise InputError(f"cannot score {predicted.size} predictions against {truth.size} labels")
    labels = {*truth.ravel().tolist(), *predicted.ravel().tolist()}
    if pd.isna(list(labels)).any() or len({isinstance(label, str) for label in labels}) > 1:
        raise InputError(
            "labels and predictions must be all text or all numbers, with none missing"
        )
    names = {label: name for label, name in spelled_classes(labels).items() if name}
    finer = all(map(SCCS.fullmatch, names))  # codes alone name folds or families, not classes
    if len(set(names.values())) < len(names) and not finer:
        respell = np.frompyfunc(lambda label: names.get(label, label), 1, 1)
        return respell(truth), respell(predicted)
    return truth, predicted


def _correct(truth: Any, predicted: Any) -> np.ndarray:
    return np.equal(*_compared(truth, predicted))


def accuracy(truth: Any, predicted: Any) -> float:
    """Return the percentage of correct predictions."""
    return float(100 * _correct(truth, predicted).mean())


def class_order(labels: Any) -> list[Any]:
    """List the distinct labels: the four classes in their usual order, then any others, sorted."""
    seen = set(labels)
    return [name for name in CLASSES if name in seen] + sorted(seen - set(CLASSES))


def confusion(truth: Any, predicted: Any) -> pd.DataFrame:
    """Count the domains of each true class (row) given each predicted class (column)."""
    counts = pd.crosstab(*_compared(truth, predicted))
    names = class_order([*counts.index, *counts.columns])
    counts = counts.reindex(index=names, columns=names, fill_value=0)
    return counts.rename_axis(index="true", columns="predicted")


def per_class(truth: Any, predicted: Any) -> pd.DataFrame:
    """Score each true class against the rest.

    ``Sn`` is the percentage of its members found, ``Sp`` the percentage of the others rightly kept
    out, and ``MCC`` the Matthews correlation, which is 0 for a class never predicted.
    """
    table = confusion(truth, predicted).astype(float)
    actual, called, total = table.sum(axis=1), table.sum(axis=0), table.to_numpy().sum()
    if (actual > 0).sum() < 2:
        raise InputError("specificity needs at least two true classes")
    hits = np.diag(table)
    spread = np.sqrt(actual * called * (total - actual) * (total - called))
    scores = {
        "Sn": 100 * hits / actual,
        "Sp": 100 * (total - actual - called + hits) / (total - actual),
        "MCC": (total * hits - actual * called) / spread.where(spread > 0, np.inf),
    }
    return pd.DataFrame(scores)[actual > 0].rename_axis("class")


def gc2(truth: Any, predicted: Any) -> float:
    """Return the generalised squared correlation, chi-squared over N(K - 1), from 0 to 1.

    It is 0 when predictions are independent of the truth. A class that is never predicted adds
    nothing to chi-squared but still counts in K, so it lowers the score.
    """
    counts = pd.crosstab(*_compared(truth, predicted))
    if (classes := len({*counts.index, *counts.columns})) < 2:
        raise InputError("GC2 needs at least two classes")
    chi_squared = stats.chi2_contingency(counts, correction=False).statistic
    return float(chi_squared / (len(truth) * (classes - 1)))


def _group_totals(values: np.ndarray, groups: Any) -> tuple[np.ndarray, np.ndarray]:
    if not len(values):
        raise InputError("there are no values to resample")
    if groups is not None and (len(groups) != len(values) or pd.isna(np.asarray(groups)).any()):
        raise InputError(f"each of the {len(values)} values needs one group")
    codes = np.arange(len(values)) if groups is None else pd.factorize(np.asarray(groups))[0]
    return np.bincount(codes, values), np.bincount(codes)


def bootstrap_mean(values: Any, groups: Any = None, extremes: Any = None) -> Estimate:
    """Return the mean, with a bootstrap interval that resamples the values, or whole groups.

    A few groups that happen to agree would give an interval of no width. So two imaginary groups
    of average size join the resampling, one at each of the ``extremes`` that a value can take (by
    default, the least and the greatest seen). Among hundreds of groups they hardly show.
    """
    values = np.asarray(values, dtype=float)
    sums, sizes = _group_totals(values, groups)
    if groups is not None:
        sums = np.append(sums, sizes.mean() * np.array(extremes or (values.min(), values.max())))
        sizes = np.append(sizes, [sizes.mean()] * 2)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    low, high = np.percentile([sums[i].sum() / sizes[i].sum() for i in draws], [2.5, 97.5])
    return Estimate(float(values.mean()), float(low), float(high))


def accuracy_interval(truth: Any, predicted: Any, groups: Any = None) -> Estimate:
    """Return the accuracy with Wilson's interval or, given ``groups``, one that resamples them.

    Relatives tend to fare alike, so resampling superfamilies gives the wider, truer one.
    """
    correct = _correct(truth, predicted)
    if groups is not None:
        return bootstrap_mean(100 * correct, groups, (0, 100))
    low, high = stats.binomtest(int(correct.sum()), len(correct)).proportion_ci(method="wilson")
    return Estimate(accuracy(truth, predicted), float(100 * low), float(100 * high))


def paired_gain(truth: Any, better: Any, worse: Any, groups: Any = None) -> Estimate:
    """Return the points by which one method beats another on the same domains."""
    gains = 100.0 * _correct(truth, better) - 100 * _correct(truth, worse)
    return bootstrap_mean(gains, groups, (-100, 100))


def paired_p_value(truth: Any, one: Any, other: Any, groups: Any = None) -> float:
    """Test two methods for equal accuracy, by swapping them at random within each group."""
    sums, _ = _group_totals(1.0 * _correct(truth, one) - _correct(truth, other), groups)
    sums = sums[sums != 0]
    signs = np.random.default_rng(0).choice([-1, 1], size=(_RESAMPLES, len(sums)))
    return float((1 + (np.abs(signs @ sums) >= abs(sums.sum())).sum()) / (1 + _RESAMPLES))


def over_splits(values: Any) -> Estimate:
    """Return the mean over repeated splits or draws, and the range in which 95% of them fall."""
    values = np.asarray(values, dtype=float)
    if len(values) < 2:
        raise InputError("a spread needs at least two splits")
    reach = stats.t.ppf(0.975, len(values) - 1) * values.std(ddof=1) * np.sqrt(1 + 1 / len(values))
    return Estimate(*(float(values.mean() + step) for step in (0, -reach, reach)))


def summarise(runs: pd.DataFrame) -> pd.Series:
    """Apply :func:`over_splits` to each column of a table that has a row per split."""
    return pd.Series([over_splits(values) for _, values in runs.items()], runs.columns)


def reliability(correct: Any, confidence: Any, bins: int = 10) -> pd.DataFrame:
    """Bin predictions by stated ``confidence``, and give each bin's ``accuracy``, both 0 to 1."""
    frame = pd.DataFrame({"confidence": np.asarray(confidence), "accuracy": np.asarray(correct)})
    grouped = frame.groupby(np.minimum((frame["confidence"] * bins).astype(int), bins - 1))
    return grouped.mean().assign(domains=grouped.size()).reset_index(drop=True)


def calibration_error(correct: Any, confidence: Any, bins: int = 10) -> float:
    """Return the expected calibration error: the mean gap between confidence and accuracy."""
    table = reliability(correct, confidence, bins)
    gaps = (table["confidence"] - table["accuracy"]).abs()
    return float(np.average(gaps, weights=table["domains"]))
