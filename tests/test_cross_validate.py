"""The one engine behind every protocol, held to scikit-learn's literal refitting."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from pscpred import CLASSES, InputError, protocols
from pscpred.alphabet import AMINO_ACIDS
from pscpred.evaluation import cross_validate
from pscpred.gu import GuClassifier
from pscpred.methods import classifier
from pscpred.targets import sign_targets
from pscpred.xia import TwoRoundRegression

MODELS = {
    "gu": classifier("gu"),
    "sequence": classifier("sequence"),
    "esm": classifier("esm"),
    "xia": classifier("xia"),
    "xia, selecting": TwoRoundRegression(n_features=3),
    "no closed form": KNeighborsClassifier(1),
}


def noise(name, seed=0):
    """Features that say nothing of the class, so that any leak shows as accuracy."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.repeat(CLASSES, 10))
    if name == "gu":
        return np.array(["".join(random.choice(list(AMINO_ACIDS), 50)) for _ in y], object), y
    return random.normal(size=(40, 10)) / 2, y


@pytest.mark.parametrize("name", MODELS)
def test_the_jackknife_equals_refitting_and_is_not_resubstitution(name):
    model, (X, y) = MODELS[name], noise(name)
    found = protocols.jackknife(model, X, y)
    assert (found == cross_val_predict(model, X, y, cv=LeaveOneOut())).all()
    assert (found != protocols.resubstitution(model, X, y)).sum() > 3


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=4)
@given(seed=st.integers(0, 1000))
def test_several_schemes_at_once_equal_refitting(name, seed):
    model, (X, y), groups = MODELS[name], noise(name, seed), np.arange(40) % 8
    schemes = [protocols.splits(y, k=4, seed=seed), list(LeaveOneGroupOut().split(X, y, groups))]
    for found, scheme in zip(cross_validate(model, X, y, *schemes), schemes, strict=True):
        assert (found == cross_val_predict(model, X, y, cv=scheme)).all()
    assert (protocols.jackknife(model, X, y, groups) == found).all()


@pytest.mark.parametrize("name", ["gu", "sequence", "no closed form"])
def test_splits_that_do_not_cover_the_set_are_honoured(name):
    model, (X, y) = MODELS[name], noise(name)
    scheme = [(np.arange(n, n + 10), np.arange(n + 22, n + 26)) for n in (0, 5, 10)]
    (found,) = cross_validate(model, X, y, scheme)
    for train, test in scheme:
        assert (found[test] == clone(model).fit(X[train], y[train]).predict(X[test])).all()
    assert sum(answer is None for answer in found) == 28


@pytest.mark.parametrize("scheme", [LeaveOneOut().split, lambda y: protocols.splits(y, k=4)])
def test_values_per_domain_reach_the_fit(scheme):
    model, (X, y) = MODELS["xia"], noise("xia")
    targets = sign_targets(y) * np.random.default_rng(0).lognormal(size=(40, 4))
    (found,) = cross_validate(model, X, y, scheme(y), targets=targets)
    assert (
        found == cross_val_predict(model, X, y, cv=scheme(y), params={"targets": targets})
    ).all()
    assert (found != cross_validate(model, X, y, scheme(y))[0]).any()


def test_the_closed_form_takes_what_fit_takes():
    model, (X, y), groups = MODELS["esm"], noise("esm"), np.arange(40) % 8
    scheme = protocols.splits(y, k=4)
    refitted = cross_val_predict(model, X, y, cv=scheme, params={"groups": groups})
    assert (cross_validate(model, X, y, scheme, groups=groups)[0] == refitted).all()


def test_a_class_that_is_held_out_whole_cannot_be_named():
    X = ["MKWVTFISLLFLFSS", "GDEEKPQNDEEKGPQ", "MKWVTFISLLFLFSA"]
    assert not (protocols.jackknife(GuClassifier(), X, list("abc")) == list("abc")).any()


def test_a_subclass_is_refitted():
    class Contrary(GuClassifier):
        def fit(self, X, y):
            return super().fit(X, np.roll(y, 1))

    X, y = noise("gu")
    assert (
        protocols.k_fold(Contrary(), X, y)
        == cross_val_predict(Contrary(), X, y, cv=protocols.splits(y))
    ).all()


def test_refusals():
    X, y = noise("gu")
    with pytest.raises(InputError, match="only once"):
        cross_validate(GuClassifier(), X, y, [protocols.half_split(y)] * 2)
    with pytest.raises(InputError, match="39 domains but 40 labels"):
        cross_validate(GuClassifier(), X[1:], y, protocols.splits(y))


def test_k_fold_passes_on_its_seed_and_its_values_per_domain():
    model, (X, y) = MODELS["xia"], noise("xia")
    targets = sign_targets(y) * np.random.default_rng(0).lognormal(size=(40, 4))
    theirs = cross_val_predict(
        model, X, y, cv=protocols.splits(y, k=4, seed=3), params={"targets": targets}
    )
    assert (protocols.k_fold(model, X, y, k=4, seed=3, targets=targets) == theirs).all()


def test_half_splits_are_repeated_as_often_as_asked():
    assert len(protocols.repeated_half_splits(MODELS["gu"], *noise("gu"), repeats=3)) == 3


@pytest.mark.parametrize("name", ["gu", "esm", "xia"])
def test_a_closed_form_spares_the_refitting(name, monkeypatch):
    model, (X, y) = MODELS[name], noise(name)
    monkeypatch.setattr(protocols, "clone", None)
    assert len(protocols.jackknife(model, X, y)) == len(protocols.k_fold(model, X, y)) == 40


def test_sparse_features_are_taken():
    model, (X, y) = MODELS["no closed form"], noise("no closed form")
    assert (protocols.k_fold(model, csr_matrix(X), y) == protocols.k_fold(model, X, y)).all()


def test_a_grouped_split_is_decided_by_its_seed():
    y, groups = noise("esm")[1], np.arange(40) // 2
    one, same, other = (protocols.splits(y, groups, 4, seed)[0][1].tolist() for seed in (1, 1, 2))
    assert one == same != other
