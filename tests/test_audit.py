import re

import pytest

from pscpred import InputError
from pscpred.audit import audit


def test_finds_what_was_planted(made_up):
    frame = made_up.copy()
    frame.loc[0, "class"] = "all-beta"
    found = audit(frame, against=made_up.iloc[[3, 4]])
    assert (found.summary["groups"], found.summary["similar pairs"]) == (48, 144)
    assert sorted(found.conflicts["other id"]) == ["f0m1", "f0m2"]
    assert sorted(found.leaks["id"]) == ["f1m0", "f1m1", "f1m2"]
    assert found.summary["in the other set, similar to one here"] == 2
    assert found.accuracy["gu"]["fall (points)"].low > 10


def test_a_set_with_no_relatives_is_clean(made_up):
    found = audit(made_up[::3])
    assert found.summary["similar pairs"] == 0
    assert found.accuracy["gu"]["fall (points)"].low <= 0


def test_page_is_self_contained_and_keeps_text_as_text(made_up):
    frame = made_up[:3].assign(id="<script>alert(1)</script>", description='"><img src=x>')
    frame.loc[0, "class"] = "all-beta"
    page = audit(frame).html("<b>name")
    assert "&lt;script&gt;alert" in page and "&lt;img src=x&gt;" in page
    assert "<script" not in page and "<b>" not in page
    assert [source[:5] for source in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:"] * 2
    assert "Accuracy was not tested: class all-beta has 1 members" in page


def test_a_giant_sequence_is_refused_before_aligning(made_up):
    with pytest.raises(InputError, match="f0m0 is over the limit of 5,000"):
        audit(made_up[:2].assign(sequence="MKWV" * 2000))
