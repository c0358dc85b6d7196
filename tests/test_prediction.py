import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline

from pscpred import InputError, esm, prediction
from pscpred.alphabet import AMINO_ACIDS
from pscpred.fasta import Record, read_fasta
from pscpred.gu import GuClassifier
from pscpred.methods import MethodFeatures, classifier, train
from pscpred.prediction import predict, predictions

EVERY_METHOD = ["gu", "sequence"]
EVERY_METHOD += [pytest.param(m, marks=pytest.mark.needs("torch")) for m in ("xia", "esm")]


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_one_rule_for_unknown_residues(method, examples):
    sequence = next(read_fasta(examples)).sequence[:40]
    table = predict([sequence[:20] + letter + sequence[21:] for letter in "XBZJUO"], method)
    assert table["class"].nunique() == 1
    np.testing.assert_allclose(table.iloc[:, 2:6], table.iloc[[0] * 6, 2:6], atol=0.01)


@pytest.mark.parametrize("method", ["sequence", EVERY_METHOD[3]])
def test_bundled_models_know_four_textbook_proteins(method, examples):
    known = {"MYG": "all-alpha", "SODC": "all-beta", "TPIS": "alpha/beta", "SUMO1": "alpha+beta"}
    records = [r for r in read_fasta(examples) if r.id.partition("_")[0] in known]
    assert predict(records, method)["class"].tolist() == list(known.values())


def test_a_model_answers_as_its_estimator_does(made_up):
    first, second = made_up[:96], made_up[96:]
    gu = GuClassifier().fit(first["sequence"], first["class"]).predict(second["sequence"])
    assert predict(second["sequence"], train(first, "gu"))["class"].tolist() == gu.tolist()
    pipeline = make_pipeline(MethodFeatures(), classifier("sequence"))
    chances = pipeline.fit(first["sequence"], first["class"]).predict_proba(second["sequence"])
    table = predict(second["sequence"], train(first, "sequence"))
    columns = [f"p({name})" for name in pipeline.classes_]
    np.testing.assert_allclose(table[columns], chances, atol=0.06)


def test_a_class_absent_from_training_has_no_chance(made_up):
    table = predict(made_up["sequence"], train(made_up.query("`class` != 'all-beta'"), "sequence"))
    assert table["p(all-beta)"].max() == 0


@given(st.lists(st.text(AMINO_ACIDS + "X*", max_size=60), min_size=1, max_size=5))
def test_a_record_is_unaffected_by_its_neighbours(sequences):
    together = predict(sequences, "sequence").drop(columns="id")
    alone = pd.concat([predict([s], "sequence") for s in sequences], ignore_index=True)
    pd.testing.assert_frame_equal(together, alone.drop(columns="id"), atol=1e-3)
    answered = together[together["class"] != ""]
    assert np.allclose(answered.iloc[:, 1:5].sum(axis=1), 1)


def test_results_stream():
    endless = (Record(str(n), "", "MKWVTFISLLFLFSSAYSRG") for n in itertools.count())
    assert [row.id for row in itertools.islice(predictions(endless, "gu"), 3)] == ["0", "1", "2"]


def test_default_follows_the_extra(monkeypatch):
    for installed, method in ((True, "esm"), (False, "sequence")):
        monkeypatch.setattr(esm, "is_installed", lambda installed=installed: installed)
        assert prediction.default_method() == method


@pytest.mark.parametrize("given", ["MKWVTFISLLFLF", [None], pd.DataFrame({"sequence": ["MK"]})])
def test_what_is_not_a_list_of_sequences_is_refused(given):
    with pytest.raises(InputError, match="expected"):
        predict(given, "gu")
