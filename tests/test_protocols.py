"""Testing protocols: each holds out what it says, and none lets a model see its test set."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import recall_score
from sklearn.neighbors import KNeighborsClassifier

from pscpred import CLASSES, InputError, protocols
from pscpred.gu import GuClassifier
from pscpred.rules import DistanceRule

LABELS = np.repeat(CLASSES, [10, 15, 20, 25])
POINTS = np.random.default_rng(0).normal(size=(70, 3))
MEMORY = KNeighborsClassifier(1)


@given(st.integers(0, 1000))
def test_a_half_split_halves_every_class(seed):
    train, test = protocols.half_split(LABELS, seed)
    assert sorted([*train, *test]) == list(range(70))
    assert all(abs(sum(LABELS[train] == c) - sum(LABELS[test] == c)) <= 1 for c in CLASSES)


def test_repeated_splits_match_fitting_each_by_hand():
    by_class = protocols.half_splits_by_class(MEMORY, POINTS, LABELS, repeats=3)
    overall = protocols.repeated_half_splits(MEMORY, POINTS, LABELS, repeats=3)
    assert overall.columns.tolist() == ["resubstitution", "held out"]
    assert (overall["resubstitution"] == 100).all()
    for seed in range(3):
        train, test = protocols.half_split(LABELS, seed)
        predicted = KNeighborsClassifier(1).fit(POINTS[train], LABELS[train]).predict(POINTS[test])
        found = 100 * recall_score(LABELS[test], predicted, labels=CLASSES, average=None)
        accuracy = 100 * np.mean(predicted == LABELS[test])
        assert by_class["held out"].loc[seed].tolist() == pytest.approx([*found, accuracy])
        assert overall.loc[seed, "held out"] == pytest.approx(accuracy)


def test_columns_of_sequences_are_split_by_position_and_not_by_index():
    frame = pd.DataFrame({"sequence": ["LLKK" * 3, "LK" * 6] * 4, "class": ["coil", "zigzag"] * 4})
    frame.index = range(107, 99, -1)
    arguments = GuClassifier([2]), frame["sequence"], frame["class"]
    assert (protocols.repeated_half_splits(*arguments, repeats=2) == 100).all(axis=None)
    assert (protocols.k_fold(*arguments, k=2) == frame["class"]).all()


def test_the_jackknife_matches_a_plain_loop():
    expected = []
    for left_out, point in enumerate(POINTS):
        X, y = np.delete(POINTS, left_out, axis=0), np.delete(LABELS, left_out)
        expected.append(min(CLASSES, key=lambda c: np.linalg.norm(point - X[y == c].mean(axis=0))))
    assert protocols.jackknife(DistanceRule(), POINTS, LABELS).tolist() == expected


@pytest.mark.parametrize("protocol", [protocols.jackknife, protocols.k_fold])
def test_copies_leak_unless_they_are_held_out_together(protocol):
    groups = np.arange(0, 70, 5).repeat(5)
    X, y = POINTS[groups], np.array(["a", "b"])[groups % 2]
    assert (protocol(MEMORY, X, y) == y).all()
    assert (protocol(MEMORY, X, y, groups) == y).mean() < 0.8


@given(st.integers(0, 1000), st.integers(2, 6))
def test_parts_cover_the_set_once_and_never_cut_a_group(seed, k):
    groups = np.random.default_rng(seed).integers(25, size=70)
    parts = protocols.splits(LABELS, groups, k, seed)
    assert sorted(np.concatenate([test for _, test in parts])) == list(range(70))
    for train, test in parts:
        assert len(test) and len(train) + len(test) == 70
        assert not set(groups[train]) & set(groups[test])


@pytest.mark.parametrize("groups", [None, np.arange(70)])
def test_parts_have_the_same_class_mix(groups):
    for _, test in protocols.splits(LABELS, groups, k=5):
        assert [sum(LABELS[test] == name) for name in CLASSES] == [2, 3, 4, 5]


def test_the_model_given_is_left_unfitted():
    rule = DistanceRule()
    protocols.resubstitution(rule, POINTS, LABELS)
    protocols.repeated_half_splits(rule, POINTS, LABELS, repeats=1)
    assert not hasattr(rule, "means_")


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (protocols.half_split, ([],), "no domains"),
        (protocols.half_split, (list("aab"),), "class b has 1 members"),
        (protocols.splits, (LABELS, None, 11), "class all-alpha has 10 members"),
        (protocols.splits, (LABELS, LABELS), "only 4 groups"),
        (protocols.repeated_half_splits, (MEMORY, POINTS[1:], LABELS), "69 domains but 70 labels"),
    ],
)
def test_a_set_that_cannot_be_split_is_named(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(*arguments)
