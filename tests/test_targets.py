"""The structure targets, and the rule that reads a class off four scores."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pscpred import CLASSES, InputError
from pscpred.datasets import load_astral, load_d1185, load_d8244
from pscpred.stored import load_table
from pscpred.targets import (
    classify,
    domain_targets,
    sign_targets,
    structure_targets,
    typical_contents,
)

TYPICAL = pd.DataFrame([[0.7, 0, 0], [0.1, 0, 0.5], [0.5, 0.2, 0.1], [0.4, 0, 0.4]], list(CLASSES))
shares = st.floats(0, 1)


@pytest.mark.parametrize("scores", list(product([-0.5, 2], repeat=4)))
def test_every_pattern_of_signs_follows_the_papers_wording(scores):
    x, y1, y2, z = scores
    if x > 0 and y1 < 0:
        expected = "all-alpha"
    elif x < 0 and y2 < 0:
        expected = "all-beta"
    else:
        expected = "alpha/beta" if z > 0 else "alpha+beta"
    assert classify(np.array([scores])).tolist() == [expected]


def test_each_score_is_fitted_on_the_papers_subset():
    classes = np.repeat(CLASSES, [1744, 1929, 2357, 2214])
    # The paper prints 6,480 for the third, but its own class sizes add up to 6,500.
    assert (sign_targets(classes) != 0).sum(axis=0).tolist() == [3673, 6315, 6500, 4571]


def test_targets_worked_by_hand():
    contents = [[0.8, 0, 0.05], [0.3, 0.1, 0.5], [0.4, 0.3, 0.3], [0.4, 0.1, 0.2]]
    expected = [[1.05, -0.95, 0, 0], [-0.9, 0, -0.8, 0], [0, 1.3, 0.9, 0.9], [0, 0.9, 1, -0.7]]
    np.testing.assert_allclose(structure_targets(contents, CLASSES, TYPICAL), expected)


@pytest.mark.parametrize("contents", [TYPICAL, np.full((4, 3), np.nan)])
def test_a_typical_or_unknown_structure_gets_the_signs(contents):
    np.testing.assert_allclose(structure_targets(contents, CLASSES, TYPICAL), sign_targets(CLASSES))


@given(st.tuples(shares, shares, shares), st.sampled_from(CLASSES))
def test_any_structure_keeps_its_class(contents, name):
    targets = structure_targets([contents], [name], TYPICAL)
    np.testing.assert_array_equal(np.sign(targets), sign_targets([name]))
    assert classify(targets).tolist() == [name]


def test_an_unknown_class_is_refused():
    with pytest.raises(InputError, match="class membrane is not one of"):
        sign_targets(["all-alpha", "membrane"])


def test_typical_contents_leave_out_the_papers_sets():
    traced = load_astral().merge(load_table("contents.csv"))
    used = {*load_d8244()["id"], *load_d1185()["id"]}
    for name, typical in typical_contents().iterrows():
        members = traced[traced["class"] == name].set_index("id")[typical.index]
        outside = members.drop(used, errors="ignore")
        assert 100 < len(outside) < len(members)
        np.testing.assert_allclose(typical, outside.mean())


def test_domain_targets_join_by_id_and_ignore_the_other_rows():
    ids = ["d1plca_", "not a domain", "d1naza_", "d1plca_"]
    frame = pd.DataFrame({"id": ids, "class": ["all-beta", "alpha/beta", "all-alpha", "all-beta"]})
    targets = domain_targets(frame.set_axis([9, 9, 2, 0]))
    helix = load_table("contents.csv").set_index("id")["helix"]
    assert targets[0, 2] == pytest.approx(-1 + helix["d1plca_"] - typical_contents().iloc[1, 0])
    assert targets[1].tolist() == [0, 1, 1, 1]
    np.testing.assert_array_equal(targets[2:], domain_targets(frame[2:]))
