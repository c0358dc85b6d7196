import numpy as np
import pandas as pd
import pytest

from pscpred.contenders import BestHit
from pscpred.datasets import load_benchmark_domains
from pscpred.describe import describe
from pscpred.identity import similar_pairs
from pscpred.stored import load_matrix, load_table


def test_best_hit_by_hand():
    hits = pd.DataFrame({"first": [0, 1, 3], "second": [3, 3, 4], "strength": [5, 9, 50]})
    model = BestHit(hits).fit([0, 1, 2], ["a", "b", "a"])
    # 3's strongest hit, 4, is not in training; 4 has no hit there at all.
    assert model.predict([3, 4]).tolist() == ["b", "a"]


def test_stored_hits_are_what_the_aligner_gives():
    some = load_benchmark_domains()[:60]
    fresh = similar_pairs(some["sequence"], jobs=1, max_evalue=1e-3)
    hits = load_table("hits.csv.gz")
    hits = hits[hits["first"].isin(some["id"]) & hits["second"].isin(some["id"])]
    assert len(hits) > 20
    assert hits["strength"].to_numpy() == pytest.approx(-np.log10(fresh["evalue"]), abs=0.006)


@pytest.mark.needs("torch")
def test_stored_embedding_is_what_the_code_gives():
    sample = load_benchmark_domains().groupby("set").sample(2, random_state=0)
    fresh = describe("esm", sample["sequence"].tolist())
    # Unrelated domains lie about 1.4 apart. The number type of another processor moves one by 0.1.
    assert np.linalg.norm(fresh - load_matrix("embedding", sample["id"]), axis=1).max() < 0.2
