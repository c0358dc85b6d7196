import re

import numpy as np
import pandas as pd
import pytest

from pscpred import InputError, evaluate, identity
from pscpred.alphabet import AMINO_ACIDS
from pscpred.audit import audit
from pscpred.labelled import kin, read_labelled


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


def test_records_name_the_groups_the_relatives_and_folds_that_split_no_group(made_up):
    records = audit(made_up, against=made_up.iloc[[3]]).records
    family = made_up["sccs"]
    assert (records.groupby(family)[["group", "fold"]].nunique() == 1).all(axis=None)
    assert (records["group"].nunique(), sorted(set(records["fold"]))) == (48, [*range(1, 11)])
    assert records["fold"].equals(evaluate(made_up, "gu").records["fold"])
    assert records["keep"].groupby(family, sort=False).sum().tolist() == [1, 0] + [1] * 46
    assert records["nearest in the other set"].dropna().to_dict() == dict.fromkeys(
        [3, 4, 5], "f1m0"
    )
    for row in range(6):
        shares = (
            made_up["sequence"]
            .drop(row)
            .map(lambda s, r=row: identity.identity(s, made_up["sequence"][r]))
        )
        assert records["identity (%)"][row] == round(100 * shares.max(), 1)
        assert records["nearest"][row] in set(made_up["id"][shares.index[shares == shares.max()]])


def test_records_line_up_with_a_shuffled_frame(made_up):
    frame = made_up[:24].sample(frac=1, random_state=0)
    assert audit(frame).records[["id", "sequence"]].equals(frame[["id", "sequence"]])


def test_two_spellings_of_a_class_do_not_conflict(made_up):
    frame = made_up[:24].copy()
    frame.loc[::2, "class"] = frame["sccs"].str[0]
    assert audit(frame).conflicts.empty


def test_the_filtered_set_reads_back_and_is_clean(made_up, tmp_path):
    frame = made_up[:24].assign(id="my " + made_up["id"], description="two\n>lines")
    relabelled = audit(frame[:3].assign(**{"class": "all-beta"})).filtered()
    assert relabelled.startswith(">my_f0m0 all-beta ")
    (tmp_path / "kept.fa").write_text(audit(frame).filtered())
    kept = read_labelled(tmp_path / "kept.fa")
    assert kept["sccs"].tolist() == made_up["sccs"][:24:3].tolist()
    assert (kept["id"][0], kept["description"][0]) == ("my_f0m0", "two >lines")
    assert audit(kept).summary["similar pairs"] == 0


@pytest.mark.parametrize("size", [1, 3, 12])
def test_sequences_alone_are_enough(made_up, size):
    found = audit(made_up[["sequence"]][:size], against=made_up[["sequence"]][-1:])
    assert found.records["keep"].sum() == found.summary["groups"] == -(-size // 3)
    assert "the set has no labels" in str(found) and "Class balance" not in found.html()


def test_relatives_are_found_anywhere_in_a_long_sequence(made_up, monkeypatch):
    monkeypatch.setattr(kin, "PIECE", 200)
    filler = "".join(np.random.default_rng(1).choice(list(AMINO_ACIDS), 450))
    frame = pd.DataFrame(
        {"sequence": [filler + made_up["sequence"][0], *made_up["sequence"][:4:3]]}
    )
    assert audit(frame).pairs.iloc[:, :3].to_numpy().tolist() == [[0, 1, 1]]


def test_what_is_past_a_limit_is_refused(made_up, monkeypatch):
    with pytest.raises(InputError, match="20,001 sequences is over the limit of 20,000"):
        audit(made_up, against=made_up.sample(20_001, replace=True, random_state=0))
    with pytest.raises(InputError, match="a share from 0 to 1, not 30"):
        audit(made_up[:3], threshold=30)
    monkeypatch.setattr(identity, "MAX_PAIRS", 5)
    with pytest.raises(InputError, match="over the limit of 5 related pairs"):
        audit(made_up[:7])
