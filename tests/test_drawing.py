from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner

from pscpred.cli import main
from pscpred.fasta import read_fasta
from pscpred.methods.regions import Region
from pscpred.prediction import pages
from pscpred.prediction.drawing import COLOURS, chain_bar, legend
from pscpred.stored import FOLDER

EXAMPLES = FOLDER / "whole-proteins.fasta"
SEQUENCES = {record.id: record.sequence for record in read_fasta(EXAMPLES)}
HOSTILE = '<script>alert("&")</script>'


def percent(shape):
    return [float(shape.get(name).rstrip("%")) for name in ("x", "width")]


def test_regions_are_drawn_to_scale_in_their_colours():
    regions = [Region(1, 20, "signal"), Region(51, 200, "alpha/beta", [0, 0, 1, 0])]
    shapes = ElementTree.fromstring(chain_bar(SEQUENCES["MBP"][:200], regions)).findall("svg")
    assert [percent(shape) for shape in shapes] == [[0, 10], [25, 75]]
    for shape, region in zip(shapes, regions, strict=True):
        assert shape.find("rect").get("fill") == COLOURS[region.label]
        assert shape.find("title").text == str(region)
    assert all(name in legend() and colour in legend() for name, colour in COLOURS.items())


def states(sequence):
    """Return where the helices lie and where the strands, in hundredths of the chain."""
    covered = {"12": np.zeros(100), "4": np.zeros(100)}
    for shape in ElementTree.fromstring(chain_bar(sequence, [])).findall("rect[@x]"):
        x, width = percent(shape)
        covered[shape.get("height")][round(x) : round(x + width)] = 1
    return covered.values()


def test_helices_and_strands_lie_where_the_protein_has_them():
    helices, strands = states(SEQUENCES["rhodopsin"])  # a bundle of helices between two tails
    assert helices[10:90].mean() > 0.6 > 4 * strands.mean() and not helices[:8].any()
    helices, strands = states(SEQUENCES["MBP-CspA"][-70:])  # a barrel of strands
    assert strands.mean() > 0.3 > 2 * helices.mean()


def test_a_label_of_ones_own_stays_text():
    bar = ElementTree.fromstring(chain_bar("MKVLAAGIEW", [Region(1, 10, HOSTILE)]))
    assert bar.get("aria-label") == bar.find("svg/title").text == f"1-10 {HOSTILE}"


def predict(*words):
    return CliRunner().invoke(main, ["predict", *map(str, words)])


@pytest.mark.parametrize("options", [[], ["--regions"], ["--method", "gu"]])
def test_a_report_draws_each_chain_and_leaves_the_table_alone(tmp_path, options):
    result = predict(EXAMPLES, *options, "--report", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert result.exit_code == 0 and result.stdout == predict(EXAMPLES, *options).stdout
    assert page.count('role="img"') == len(SEQUENCES) and "are the first" not in page
    assert "http:" not in page and "https:" not in page and "<script" not in page


def test_a_report_keeps_ids_as_text_and_says_what_it_leaves_out(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "MOST_DRAWN", 2)
    sequence = SEQUENCES["flavodoxin"]
    (tmp_path / "in.fa").write_text(f">{HOSTILE}\n{sequence}\n>empty\n>third\n{sequence}\n")
    result = predict(tmp_path / "in.fa", "--report", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "third" in result.stdout and "third" not in page and "first 2 of 3" in page
    assert "<script" not in page and "&lt;script&gt;" in page
    assert page.count('role="img"') == 1 and "not classified" in page


@pytest.mark.parametrize("name", ["in.fa", "out.tsv", "no/folder.html"])
def test_a_report_replaces_neither_the_input_nor_the_table(tmp_path, name):
    text = f">one\n{SEQUENCES['flavodoxin']}\n"
    (tmp_path / "in.fa").write_text(text)
    result = predict(tmp_path / "in.fa", "-o", tmp_path / "out.tsv", "--report", tmp_path / name)
    assert result.exit_code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]
