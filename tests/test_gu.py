"""Gu's classifier, held to a case by hand, to the equations as plain loops, and to invariants."""

from collections import Counter
from math import log

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from pscpred import InputError
from pscpred.alphabet import AMINO_ACIDS, problem
from pscpred.gu import GuClassifier

TOY = ["LLKKLLKK", "LKLKLKLK"], ["coil", "zigzag"]


def proteins(letters):
    return st.text(letters, min_size=1, max_size=30).filter(lambda s: not problem(s, 1))


protein, complete = proteins("LKEVAX"), proteins("LKEVA")
distances = st.lists(st.integers(0, 9), min_size=1, max_size=3, unique=True)
boundaries = st.sampled_from(["cyclic", "reflected", "truncated"])


def plain_pairs(sequence, distance, boundary):
    last = len(sequence) - 1
    for j, a in enumerate(sequence):
        i = j + distance
        if boundary == "cyclic":
            i %= len(sequence)
        while boundary == "reflected" and not 0 <= i <= last:
            i = 0 if last == 0 else -i if i < 0 else 2 * last - i
        if 0 <= i <= last and "X" not in a + sequence[i]:
            yield ("" if distance == 0 else a), sequence[i]


def plain_information(query, members, distance, boundary, smoothing):
    counts = Counter(pair for s in members for pair in plain_pairs(s, distance, boundary))
    return -sum(
        log((counts[a, b] + smoothing) / sum(counts[a, c] + smoothing for c in AMINO_ACIDS))
        for a, b in plain_pairs(query, distance, boundary)
    )


def test_a_case_by_hand():
    # At distance 2, LKKLLK has four unlike pairs and two like ones. A coil has only unlike pairs.
    model = GuClassifier(distances=[2]).fit(*TOY)
    seen, unseen = -log(5 / 24), -log(1 / 24)
    assert model.table("coil", 2).loc["L", "K"] == pytest.approx(5 / 24)
    assert model.information(["LKKLLK"])[0] == pytest.approx(
        [4 * seen + 2 * unseen, 2 * seen + 4 * unseen]
    )
    assert model.predict(["LKKLLK", "KLKL"]).tolist() == ["coil", "zigzag"]


@pytest.mark.parametrize("boundary", ["cyclic", "reflected", "truncated"])
@given(st.lists(protein, min_size=4, max_size=4), distances, st.booleans(), st.floats(0.1, 5))
def test_the_score_matches_plain_loops(boundary, sequences, lags, two_sided, smoothing):
    model = GuClassifier(lags, boundary, two_sided, smoothing).fit(sequences, list("abab"))
    used = lags + [-d for d in lags if d and two_sided]
    expected = [
        [
            sum(plain_information(query, members, d, boundary, smoothing) for d in used)
            for members in (sequences[::2], sequences[1::2])
        ]
        for query in sequences
    ]
    assert np.allclose(model.information(sequences), expected)


@given(protein, protein, distances, boundaries)
def test_conditionals_sum_to_one(first, second, lags, boundary):
    model = GuClassifier(lags, boundary, two_sided=True).fit([first, second], ["a", "b"])
    assert np.allclose(model.conditionals_.sum(axis=-1), 1)


@given(protein, st.integers(0, 30), distances)
def test_rotation_leaves_the_cyclic_score_unchanged(sequence, turn, lags):
    rotated = sequence[turn:] + sequence[:turn]
    assume(not problem(rotated, 1))
    assert np.allclose(*GuClassifier(lags).fit(*TOY).information([sequence, rotated]))


@given(complete, complete, complete)
def test_on_a_ring_looking_back_only_doubles_the_score(first, second, query):
    one, two = (
        GuClassifier(two_sided=both).fit([first, second], ["a", "b"]).information([query])
        for both in (False, True)
    )
    assert np.allclose(two, 2 * one)


def test_a_contribution_belongs_to_the_first_residue_of_its_pair():
    model = GuClassifier([2], "truncated").fit(*TOY)
    by_residue = model.contributions("LKKKXL")
    # Truncation leaves the coil four L-K pairs and two K-L.
    expected = [-log(5 / 24), -log(1 / 22), 0, -log(3 / 22), 0, 0]
    assert by_residue["coil"].tolist() == pytest.approx(expected)
    assert by_residue.loc[1, "zigzag"] == pytest.approx(-log(1 / 23))
    assert np.allclose(by_residue.sum(), model.information(["LKKKXL"]))


def test_long_input_is_counted_and_scored_across_batches():
    random = np.random.default_rng(0)
    sequences = ["".join(random.choice(list("LKE"), n)) for n in (25_000, 7, 300)]
    model = GuClassifier([3]).fit(sequences * 10, ["a"] * 30)
    # Ten copies with a pseudocount of 1 are one copy with a pseudocount of a tenth.
    expected = [plain_information(s, sequences, 3, "cyclic", 0.1) for s in sequences]
    assert np.allclose(model.information(sequences)[:, 0], expected)


def test_a_grid_search_finds_the_distance_that_separates_the_classes():
    grid = {"distances": [[4], [2]]}
    search = GridSearchCV(GuClassifier(), grid, cv=2).fit(TOY[0] * 2, TOY[1] * 2)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"distances": bad}, "distances must") for bad in ([], [-1], [1.5], 3, "234")),
        ({"boundary": "open"}, "not 'open'"),
        ({"smoothing": 0}, "infinite information"),
        ({"smoothing": -1}, "from 0 up"),
        ({"smoothing": np.nan}, "from 0 up"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        GuClassifier(**options).fit(*TOY)


def test_bad_input_is_named():
    with pytest.raises(NotFittedError):
        GuClassifier().predict(["LKKL"])
    with pytest.raises(InputError, match="no sequences"):
        GuClassifier().fit([], [])
    with pytest.raises(InputError, match="sequence 2 has no class"):
        GuClassifier().fit(TOY[0], ["coil", None])
    model = GuClassifier(boundary="truncated").fit(*TOY)
    with pytest.raises(InputError, match="nucleotides"):
        model.predict(["ACGT" * 10])
    with pytest.raises(InputError, match="no pair of known residues"):
        model.predict(["LK"])
    with pytest.raises(InputError, match="no table for class coil at distance 9"):
        model.table("coil", 9)
