"""Composition and autocorrelation, held to cases by hand and to plain loops."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from pscpred import InputError
from pscpred.alphabet import AMINO_ACIDS, problem
from pscpred.alphabet.scales import KYTE_DOOLITTLE, as_array, standardised
from pscpred.composition import Autocorrelation, Composition, pooled_composition
from pscpred.rules import DistanceRule

protein = st.text(AMINO_ACIDS + "X", min_size=1, max_size=40).filter(lambda s: not problem(s, 1))
proteins = st.lists(protein, min_size=1, max_size=5)


def plain_autocorrelation(sequence, lag, centre):
    known = [KYTE_DOOLITTLE[a] for a in sequence if a != "X"]
    level = sum(known) / len(known) if centre else 0
    products = [
        (KYTE_DOOLITTLE[a] - level) * (KYTE_DOOLITTLE[b] - level)
        for a, b in zip(sequence, sequence[lag:], strict=False)
        if "X" not in a + b
    ]
    return sum(products) / len(products) if products else 0


@given(proteins)
def test_composition_is_the_share_of_the_known_residues(sequences):
    expected = [[s.count(a) / len(s.replace("X", "")) for a in AMINO_ACIDS] for s in sequences]
    assert np.allclose(Composition().transform(sequences), expected)


def test_pooling_weighs_a_sequence_by_its_length():
    sequences = ["AA", "RRRRRR"]
    assert pooled_composition(sequences)[:2].tolist() == [0.25, 0.75]
    assert Composition().transform(sequences).mean(axis=0)[:2].tolist() == [0.5, 0.5]


def test_autocorrelation_by_hand():
    # I, A and G are 4.5, 1.8 and -0.4, and no pair is three apart.
    expected = [(4.5 * 1.8 - 1.8 * 0.4) / 2, -4.5 * 0.4, 0]
    assert Autocorrelation(lags=3).transform(["IAG"])[0] == pytest.approx(expected)


@given(proteins, st.booleans())
def test_autocorrelation_matches_a_plain_loop(sequences, centre):
    expected = [[plain_autocorrelation(s, d, centre) for d in range(1, 8)] for s in sequences]
    assert np.allclose(Autocorrelation(7, centre=centre).transform(sequences), expected)


@given(protein)
def test_autocorrelation_is_blind_to_direction(sequence):
    assume(not problem(sequence[::-1], 1))
    forward, backward = Autocorrelation().transform([sequence, sequence[::-1]])
    assert np.allclose(forward, backward)


@pytest.mark.parametrize("features", [Composition(), Autocorrelation(centre=True)])
def test_a_row_does_not_depend_on_its_batch(features):
    random = np.random.default_rng(0)
    sequences = ["".join(random.choice(list(AMINO_ACIDS), n)) for n in (15_000, 30, 30_000, 4, 90)]
    alone = [features.transform([sequence])[0] for sequence in sequences]
    assert np.allclose(features.transform(sequences), alone)


def test_columns_are_named():
    frame = Composition().set_output(transform="pandas").fit_transform(["wwwk"])
    assert frame.loc[0, "W"] == 0.75
    assert Autocorrelation(2).get_feature_names_out().tolist() == ["lag 1", "lag 2"]


def test_a_grid_search_finds_the_lag_that_separates_two_rhythms():
    # Both have no correlation at lag 1, and they are opposite at lag 2.
    sequences = [unit * n for unit in ("IGIG", "IGRG") for n in (3, 4, 5, 6)]
    labels = ["same"] * 4 + ["opposite"] * 4
    scale = dict.fromkeys(AMINO_ACIDS, 0.0) | {"I": 1.0, "R": -1.0}
    pipeline = make_pipeline(Autocorrelation(scale=scale), DistanceRule())
    search = GridSearchCV(pipeline, {"autocorrelation__lags": [1, 2]}, cv=2).fit(sequences, labels)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1]


@pytest.mark.parametrize("features", [Composition(), Autocorrelation()])
@pytest.mark.parametrize(
    ("sequences", "message"),
    [
        ([], "no sequences"),
        (["MKV", ""], "sequence 2: empty"),
        ("MKVLA", "a list or a column"),
        (["ACGT" * 10], "nucleotides"),
        (["XXXX"], "mostly unknown"),
    ],
)
def test_bad_sequences_are_named(features, sequences, message):
    with pytest.raises(InputError, match=message):
        features.transform(sequences)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lags": 0}, "lags must be"),
        ({"lags": 2.5}, "lags must be"),
        ({"scale": {"A": 1.0}}, "no value for R, N"),
        ({"scale": KYTE_DOOLITTLE | {"W": np.nan}}, "no value for W"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        Autocorrelation(**options).transform(["MKVLA"])


def test_standardising_keeps_the_shape_of_a_scale():
    values = as_array(standardised(KYTE_DOOLITTLE))
    assert (values.mean(), values.std()) == pytest.approx((0, 1))
    assert np.corrcoef(values, as_array(KYTE_DOOLITTLE))[0, 1] == pytest.approx(1)
    with pytest.raises(InputError, match="same value"):
        standardised(dict.fromkeys(AMINO_ACIDS, 0.1))
