"""Scores and intervals, held to cases by hand, SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import confusion_matrix, matthews_corrcoef, recall_score

from pscpred import CLASSES, InputError, metrics


def noisy(seed, size=200):
    random = np.random.default_rng(seed)
    truth = random.choice(CLASSES, size)
    return truth, np.where(random.random(size) < 0.5, truth, random.choice(CLASSES, size))


def test_a_case_by_hand():
    truth, predicted = list("aaaabb"), list("aaabab")
    assert metrics.accuracy(truth, predicted) == pytest.approx(100 * 4 / 6)
    assert metrics.per_class(truth, predicted).loc["a"].tolist() == [75, 50, 0.25]
    assert metrics.gc2(truth, predicted) == pytest.approx(0.25**2)


@pytest.mark.parametrize("seed", range(3))
def test_class_scores_match_scikit_learn(seed):
    truth, predicted = noisy(seed)
    counts = metrics.confusion(truth, predicted)
    assert counts.to_numpy().tolist() == confusion_matrix(truth, predicted, labels=CLASSES).tolist()
    scores = metrics.per_class(truth, predicted)
    for name in CLASSES:
        real, called = truth == name, predicted == name
        sn, sp = 100 * recall_score(real, called), 100 * recall_score(~real, ~called)
        assert scores.loc[name].tolist() == pytest.approx([sn, sp, matthews_corrcoef(real, called)])


@given(st.integers(0, 1000))
def test_gc2_is_cramers_v_squared(seed):
    truth, predicted = noisy(seed)
    cramer = stats.contingency.association(stats.contingency.crosstab(truth, predicted).count)
    assert metrics.gc2(truth, predicted) == pytest.approx(cramer**2)


def test_gc2_measures_dependence_and_not_correctness():
    assert metrics.gc2(list("aabb"), list("bbaa")) == 1
    assert metrics.gc2(list("aabb"), list("abab")) == 0


def test_a_class_that_is_never_predicted_gives_no_nan():
    truth, predicted = list("aabbcc"), list("aabbbb")
    assert metrics.per_class(truth, predicted).loc["c"].tolist() == [0, 100, 0]
    assert metrics.gc2(truth, predicted) == pytest.approx(0.5)


def test_the_interval_of_an_accuracy_is_wilsons():
    z, n, p = stats.norm.ppf(0.975), 50, 0.8
    middle = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    reach = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    found = metrics.accuracy_interval(["a"] * 50, ["a"] * 40 + ["b"] * 10)
    assert found == pytest.approx(100 * np.array([p, middle - reach, middle + reach]))


def test_the_bootstrap_agrees_with_the_normal_interval():
    values = np.random.default_rng(0).normal(size=400)
    values /= values.std()
    found = metrics.bootstrap_mean(values)
    assert found[1:] == pytest.approx(stats.norm.interval(0.95, found.value, 0.05), abs=0.007)


def test_copies_within_a_group_do_not_narrow_the_interval():
    truth, predicted = noisy(0, size=40)
    once = metrics.accuracy_interval(truth, predicted, groups=range(40))
    groups = np.arange(40).repeat(9)
    assert metrics.accuracy_interval(truth.repeat(9), predicted.repeat(9), groups) == once


def test_a_grouped_interval_does_not_collapse():
    truth, predicted = ["a"] * 10, ["a"] * 8 + ["b"] * 2
    assert metrics.accuracy_interval(truth, predicted, ["one"] * 10) == (80, 0, 100)
    all_right = metrics.accuracy_interval(truth, truth, range(10))
    assert all_right.low == pytest.approx(metrics.accuracy_interval(truth, truth).low, abs=5)
    tie = metrics.paired_gain(truth, predicted, predicted, range(10))
    assert tie.low < -10 and tie.high > 10


@pytest.mark.parametrize("count", [4, 30])
def test_a_grouped_interval_holds_the_truth_about_95_times_in_100(count, monkeypatch):
    monkeypatch.setattr(metrics, "_RESAMPLES", 200)
    random, groups, held = np.random.default_rng(0), np.arange(count).repeat(8), []
    for _ in range(200):
        right = random.random(len(groups)) < random.beta(0.8, 0.2, count)[groups]
        found = metrics.accuracy_interval(np.ones(len(groups), bool), right, groups)
        held.append(found.low <= 80 <= found.high)
    assert np.mean(held) > 0.93


def test_spellings_of_one_class_agree():
    assert metrics.accuracy(["all-alpha", "all-beta"], ["a", "membrane"]) == 50
    assert metrics.accuracy(["a.1.1.2"], ["All-α"]) == 100
    assert metrics.accuracy(["a.1", "a.2"], ["a.1", "a.1"]) == 50  # folds, not classes
    assert metrics.accuracy(["a.1"], ["a.2"]) == 0
    assert metrics.accuracy(list("abcd"), ["a", "B", "a/b", "α+β"]) == 100
    counts = metrics.confusion(["all-alpha", "all-beta"], ["a", "a"])
    assert counts.to_dict("list") == {"all-alpha": [1, 1], "all-beta": [0, 0]}


def test_a_paired_comparison_agrees_with_the_sign_test():
    truth = np.ones(100)
    one, other = np.repeat([1, 0, 1], [14, 6, 80]), np.repeat([0, 1, 1], [14, 6, 80])
    assert metrics.paired_gain(truth, one, other).value == 8
    assert metrics.paired_gain(truth, one, one) == (0, 0, 0)
    exact = stats.binomtest(14, 20).pvalue
    assert metrics.paired_p_value(truth, one, other) == pytest.approx(exact, abs=0.02)
    assert metrics.paired_p_value(truth, one, one) == 1


def test_a_paired_test_counts_a_group_once():
    truth, groups = np.ones(60), np.arange(6).repeat(10)
    one, other = np.repeat([1, 0], [50, 10]), np.repeat([0, 1], [50, 10])
    exact = stats.binomtest(5, 6).pvalue
    assert metrics.paired_p_value(truth, one, other, groups) == pytest.approx(exact, abs=0.02)
    assert metrics.paired_gain(truth, one, other, groups).low <= 0


def test_each_true_class_is_scored_however_small():
    scores = metrics.per_class(["x", "x", "y"], ["x", "z", "y"])
    expected = {"Sn": [50, 100], "Sp": [100, 100], "MCC": [0.5, 1]}
    assert (scores.index.tolist(), scores.to_dict("list")) == (["x", "y"], expected)


def test_the_number_of_bins_is_honoured():
    correct, confidence = [True, False, True, False], [0.55, 0.7, 0.85, 0.95]
    assert len(metrics.reliability(correct, confidence)) == 4
    assert metrics.calibration_error(correct, confidence, bins=2) == pytest.approx(0.2625)


def test_the_range_over_splits_holds_95_percent_of_new_splits():
    draws = np.random.default_rng(0).normal(size=(1500, 6))
    ranges = np.array([metrics.over_splits(row[:5]) for row in draws])
    inside = (ranges[:, 1] < draws[:, 5]) & (draws[:, 5] < ranges[:, 2])
    assert inside.mean() == pytest.approx(0.95, abs=0.012)


def test_each_column_of_a_table_of_splits_is_summarised():
    summary = metrics.summarise(pd.DataFrame({"steady": [5, 5, 5], "varied": [1, 2, 3]}))
    assert summary["steady"] == (5, 5, 5)
    assert f"{summary['varied']}" == "2.0 (−3.0 to 7.0)"  # t = 4.30, times the root of 4/3


def test_calibration_by_hand():
    correct, confidence = [True, False, True, True, True], [0.62, 0.68, 0.9, 0.95, 1.0]
    bins = metrics.reliability(correct, confidence)
    assert np.allclose(bins.to_numpy(dtype=float), [[0.65, 0.5, 2], [0.95, 1, 3]])
    assert metrics.calibration_error(correct, confidence) == pytest.approx(0.09)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (metrics.accuracy, ([], []), "0 predictions"),
        (metrics.confusion, (["a", "b"], ["a"]), "1 predictions against 2 labels"),
        (metrics.per_class, (["a", "a"], ["a", "b"]), "two true classes"),
        (metrics.gc2, (["a"], ["a"]), "two classes"),
        (metrics.accuracy, (["all-alpha"], [0]), "all text or all numbers"),
        (metrics.accuracy, (["a", "b"], ["a", None]), "none missing"),
        (metrics.over_splits, ([50],), "two splits"),
        (metrics.bootstrap_mean, ([],), "no values"),
        (metrics.bootstrap_mean, ([1, 2], ["g"]), "needs one group"),
        (metrics.bootstrap_mean, ([1, 2], ["g", None]), "needs one group"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(*arguments)
