import io
import itertools

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline

import pscpred
from pscpred import CLASSES, InputError
from pscpred.alphabet import AMINO_ACIDS
from pscpred.fasta import Record, read_fasta
from pscpred.gu import GuClassifier
from pscpred.methods import MethodFeatures, classifier, train
from pscpred.model_files import save_model
from pscpred.prediction import predict, predictions, write_table

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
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
    pipeline.fit(first["sequence"], first["class"], kernelclassifier__groups=first["sccs"])
    chances = pipeline.predict_proba(second["sequence"])
    table = predict(second["sequence"], train(first, "sequence"))
    columns = [f"p({name})" for name in pipeline.classes_]
    np.testing.assert_allclose(table[columns], chances, atol=0.06)


@pytest.mark.parametrize("codes", [True, False])
def test_a_redundant_training_set_does_not_make_a_model_overconfident(made_up, codes):
    first, second = made_up[:96], made_up[96:]
    table = predict(
        second["sequence"], train(first if codes else first.assign(sccs=""), "sequence")
    )
    right = (table["class"] == second["class"]).mean()
    assert table.filter(like="p(").max(axis=1).mean() < right + 0.15


def test_a_class_absent_from_training_has_no_chance(made_up):
    table = predict(made_up["sequence"], train(made_up.query("`class` != 'all-beta'"), "sequence"))
    assert table["p(all-beta)"].max() == 0


@given(st.lists(st.text(AMINO_ACIDS + "X*", max_size=60), min_size=1, max_size=5))
def test_a_record_is_unaffected_by_its_neighbours(sequences):
    together = predict(sequences, "sequence").drop(columns="id")
    alone = pd.concat([predict([s], "sequence") for s in sequences], ignore_index=True)
    pd.testing.assert_frame_equal(together, alone.drop(columns="id"), atol=1e-3)
    answered = together[together["class"].isin(CLASSES)]
    assert np.allclose(answered.iloc[:, 1:5].sum(axis=1), 1)


def test_results_stream():
    endless = (Record(str(n), "", "MKWVTFISLLFLFSSAYSRG") for n in itertools.count())
    assert [row.id for row in itertools.islice(predictions(endless, "gu"), 3)] == ["0", "1", "2"]


def test_the_default_is_sequence_whatever_is_installed():
    assert predict(UBIQUITIN)["method"].tolist() == ["sequence"]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (UBIQUITIN, "1"),
        (Seq(UBIQUITIN), "1"),
        ([MutableSeq(UBIQUITIN)], "1"),
        (SeqRecord(Seq(UBIQUITIN), id="ubq"), "ubq"),
        ([SeqRecord(Seq(UBIQUITIN), id="ubq")], "ubq"),
        ([SeqRecord(Seq(UBIQUITIN))], "1"),
        ({"haemoglobinalpha": UBIQUITIN}, "haemoglobinalpha"),
        ({"key": SeqRecord(Seq(UBIQUITIN), id="ubq")}, "key"),
        (pd.Series([UBIQUITIN], ["ubq"]), "ubq"),
        (pd.Series([UBIQUITIN], [7157]), "7157"),
        (pd.Series([UBIQUITIN]), "1"),
        (pd.Series({"id": "ubq", "sequence": UBIQUITIN}), "ubq"),
        (io.StringIO(f">ubq\n{UBIQUITIN[:60]}\n{UBIQUITIN[60:]}"), "ubq"),
        (np.array([UBIQUITIN]), "1"),
        (f">ubq pasted\r\n{UBIQUITIN}\r\n", "ubq"),
    ],
)
def test_every_form_of_one_sequence_gives_its_answer(given, name):
    expected = predict([UBIQUITIN]).assign(id=name)
    pd.testing.assert_frame_equal(pscpred.predict(given).reset_index(drop=True), expected)


def test_a_path_is_read_and_never_classified_as_letters(examples):
    for path in (examples, str(examples)):
        assert predict(path, "gu").equals(predict(read_fasta(examples), "gu"))
    with pytest.raises(InputError, match="No such file"):
        predict("misspelledproteins.fasta")


def test_a_column_keeps_its_index(made_up):
    shuffled = made_up.sample(frac=0.5, random_state=0)
    shuffled["called"] = predict(shuffled["sequence"], "gu")["class"]
    assert (
        shuffled["called"].tolist() == predict(list(shuffled["sequence"]), "gu")["class"].tolist()
    )


def test_each_region_keeps_its_rows_index(examples):
    column = pd.DataFrame(read_fasta(examples)).set_index("id")["sequence"]
    table = predict(column, regions=True)
    assert len(table) > len(column) and table.index.tolist() == table["id"].tolist()
    assert len(table.merge(column.reset_index(), on="id")) == len(table)


def test_the_lines_of_a_file_are_not_taken_for_proteins(examples):
    with pytest.raises(InputError, match="sequence 1 starts as FASTA does"):
        predict(examples.read_text().splitlines())


@pytest.mark.parametrize("kind", [object, "string"])
def test_an_empty_cell_gets_a_row(kind):
    table = predict(pd.Series([None, UBIQUITIN, np.nan], dtype=kind), "gu")
    assert table["note"].tolist() == ["empty sequence", "", "empty sequence"]


@pytest.mark.parametrize("method", ["gu", "sequence", EVERY_METHOD[3]])
def test_labels_of_ones_own_work_throughout(made_up, method, tmp_path):
    own = made_up[:6].assign(**{"class": ["=soluble"] * 3 + ["membrane"] * 3})
    save_model(pscpred.train(own, method), tmp_path / "own.npz")
    model = pscpred.load_model(tmp_path / "own.npz")
    table = predict(own["sequence"], model)
    assert table["class"].tolist() == model.predict(own["sequence"]).tolist() == list(own["class"])
    assert list(table.filter(like="p(")) == ["p(=soluble)", "p(membrane)"]
    if method != "gu":
        assert (table["p(membrane)"] > 0.5).tolist() == [False] * 3 + [True] * 3
    file = io.BytesIO()
    write_table(predictions([Record("one", "", own["sequence"][0])], model), file)
    header, row = (line.split("\t") for line in file.getvalue().decode().splitlines())
    assert (header, row[1], len(row)) == (list(table), "'=soluble", len(header))


def test_training_reads_the_spellings_and_refuses_a_mixture(made_up):
    assert set(train(made_up.assign(**{"class": made_up["sccs"]}), "gu").classes) == set(CLASSES)
    for stray, message in (("all-alpah", "'all-alpah' is not one of"), (None, "1 has no class")):
        with pytest.raises(InputError, match=message):
            train(made_up.assign(**{"class": [stray, *made_up["class"][1:]]}), "gu")


@pytest.mark.parametrize(
    "given", [7, [7], io.BytesIO(b">a\nMK"), pd.DataFrame({"sequence": ["MK"]})]
)
def test_what_is_not_a_sequence_is_refused(given):
    with pytest.raises(InputError, match="expected"):
        predict(given, "gu")
