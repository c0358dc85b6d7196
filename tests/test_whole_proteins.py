import numpy as np
import pandas as pd
import pytest

from pscpred import CLASSES
from pscpred.fasta import read_fasta
from pscpred.prediction import predict
from pscpred.stored import FOLDER, load_table
from tools.derive import lessons, whole_proteins
from tools.derive.chains import best_region, found

EXAMPLES = {record.id: record.sequence for record in read_fasta(FOLDER / "whole-proteins.fasta")}


def stored(test, method, ids, way="regions"):
    rows = load_table("regions.csv.gz").query("test == @test and method == @method and way == @way")
    return rows.set_index("id").loc[list(ids)]


def assert_same_regions(fresh, kept, slack):
    assert fresh["class"].tolist() == kept["class"].tolist()
    assert (
        np.abs(fresh[["start", "end"]].to_numpy(int) - kept[["start", "end"]]).max(axis=None)
        <= slack
    )
    surest = fresh.filter(like="p(").max(axis=1).to_numpy(float)
    assert surest == pytest.approx(kept["probability"].to_numpy(), abs=0.01 * slack, nan_ok=True)


@pytest.mark.parametrize(
    ("region", "expected"),
    [((1, 50, "a"), True), ((1, 49, "a"), False), ((1, 200, "a"), True), ((1, 201, "a"), False)],
)
def test_found_needs_half_of_the_union(region, expected):
    assert found(1, 100, "a", [region]) is expected
    assert not found(1, 100, "b", [region])


def test_only_the_region_that_overlaps_most_counts():
    assert best_region(11, 110, [(1, 50, "a"), (51, 130, "b")]) == ("b", 0.5)
    assert best_region(11, 110, [(111, 200, "a")]) == ("", 0)


def test_stored_examples_are_what_sequence_gives():
    fresh = predict(EXAMPLES, "sequence", regions=True)
    assert_same_regions(fresh, stored("examples", "sequence", EXAMPLES), slack=1)


@pytest.mark.needs("torch")
def test_stored_examples_are_what_esm_gives():
    # The number type of another processor moves an edge or a probability a little.
    some = {name: EXAMPLES[name] for name in ("v-Src", "MBP-CspA", "synuclein")}
    fresh = predict(some, "esm", regions=True)
    assert_same_regions(fresh, stored("examples", "esm", some), slack=8)
    domains = fresh[fresh["class"].isin(CLASSES)].groupby("id")["class"].agg(list).to_dict()
    assert domains == {
        "v-Src": ["all-beta", "alpha+beta", "alpha+beta"],
        "MBP-CspA": ["alpha/beta", "all-beta"],
    }


def test_stored_blind_results_are_what_the_recipe_gives():
    domains = whole_proteins.blind_domains()[:30]
    rows = [
        row[1:5]
        for row in whole_proteins.results("sequence", "ready-cut", domains)
        if row[0] == "regions"
    ]
    kept = stored("ready-cut", "sequence", domains["id"])[["start", "end", "class"]]
    assert len(set(rows) ^ set(kept.itertuples(name=None))) <= 2


def test_the_filter_drops_a_relative_that_the_quick_search_misses(made_up, monkeypatch, tmp_path):
    monkeypatch.setattr("tools.derive.WORK", tmp_path)
    monkeypatch.setattr(lessons, "hits", lambda *_: pd.DataFrame({"target": [6], "identity": [1]}))
    kept = lessons.unlike(made_up[1:10], [made_up["sequence"][0]])
    assert kept["id"].tolist() == ["f1m0", "f1m1", "f1m2", "f2m0", "f2m2", "f3m0"]
