"""Every format, compression and encoding must give the records of the clean FASTA file."""

import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from Bio.SeqUtils import seq3
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from pscpred import InputError
from pscpred.alphabet import AMINO_ACIDS, problem, tidy
from pscpred.fasta import text
from pscpred.inputs import as_queries, read_inputs

CASES = Path(__file__).parent / "fixtures" / "cases"
ONE = "NGFAQLELSLGWLTERDRGITGWPVLDCFDLSSERYAVQTHAACEEVVSGFVSSHETGFKPDLVMRVSLA"
TWO = "LMAFSGLNKMSDNKQIALTTKSFRIMPLRRVYASCNVTCQDSGTWQVKQARHDRIWHLPESADGRSVLCAKEDFSGTEPGTNASNLHDLK"
BOTH = [("one", ONE), ("two", TWO)]
FASTA = f">one\n{ONE}\n>two\n{TWO}\n"
TABLE = f"id,sequence\none,{ONE}\ntwo,{TWO}\n"


def pairs(records):
    return [(record.id, record.sequence) for record in records]


@pytest.fixture
def read(tmp_path):
    def save_and_read(data):
        (tmp_path / "in.txt").write_bytes(data if isinstance(data, bytes) else data.encode())
        return pairs(read_inputs([tmp_path / "in.txt"]))

    return save_and_read


def written(form, names=("one", "two")):
    rows = (ONE, TWO) if form in ("genbank", "pir") else (ONE[:30] + "-" * 20 + ONE[30:], TWO)
    protein = {"molecule_type": "protein"}
    records = [SeqRecord(Seq(r), n, n, "", annotations=protein) for n, r in zip(names, rows)]  # noqa: B905
    SeqIO.write(records, out := io.StringIO(), form)
    return out.getvalue()


def uniprot(name, sequence):
    return (
        f"ID   {name}_TEST   Reviewed;   {len(sequence)} AA.\nAC   {name};\nDE   A test.\n"
        f"SQ   SEQUENCE   {len(sequence)} AA;  1 MW;  0 CRC64;\n     {sequence}\n//\n"
    )


def atoms(sequence, chain, first=1):
    return "".join(
        f"ATOM  {n:5}  CA  {seq3(letter).upper()} {chain}{n:4}    {n:8.3f}   0.000   0.000"
        "  1.00  0.00           C\n"
        for n, letter in enumerate(sequence, first)
    )


def seqres(sequence, chain):
    return "".join(
        f"SEQRES {at // 13 + 1:3} {chain} {len(sequence):4}  "
        + " ".join(seq3(letter).upper() for letter in sequence[at : at + 13])
        + "\n"
        for at in range(0, len(sequence), 13)
    )


def cif(category, fields, row):
    rows = [
        row.format(chain=chain, name=seq3(letter).upper(), n=n)
        for chain, sequence in zip("AB", (ONE, TWO), strict=True)
        for n, letter in enumerate(sequence, 1)
    ]
    return "\n".join(
        ["data_TEST", "#", "loop_", *(f"{category}.{f}" for f in fields.split()), *rows]
    )


def workbook(*sheets):
    with pd.ExcelWriter(out := io.BytesIO(), engine="openpyxl") as book:
        for number, rows in enumerate(sheets):
            pd.DataFrame(rows).to_excel(book, sheet_name=f"s{number}", header=False, index=False)
    return out.getvalue()


def zipped(*members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, member in enumerate(members):
            archive.writestr(f"file{number}", member)
    return out.getvalue()


def zstandard(data):
    with xopen(out := io.BytesIO(), "wb", format="zst", threads=0) as file:
        file.write(data)
    return out.getvalue()


SHEET = [
    ["My set", ""],
    ["", ""],
    ["Protein ID", "Sequence"],
    ["one", f"{ONE[:60]}\n{ONE[60:]}"],
    BOTH[1],
]
ALIGNMENTS = ["clustal", "stockholm", "nexus", "phylip", "phylip-sequential", "phylip-relaxed"]
FORMS = {
    **{form: written(form) for form in [*ALIGNMENTS, "genbank"]},
    "PIR": f"C; a note\n>P1;one\nstructureX:1abc:1:A\n{ONE}*\n\n>P1;two\n\n{TWO}*\n",
    "MSF": "PileUp\n\n MSF: 90  Type: P  Check: 0 ..\n\n"
    " Name: one Len: 90 Check: 0 Weight: 1.0\n Name: two Len: 90 Check: 0 Weight: 1.0\n\n//\n\n"
    f"one {ONE[:30]}{'.' * 20}\ntwo {TWO[:50]}\n\none {ONE[30:]}\ntwo {TWO[50:]}\n\n",
    "UniProt": uniprot("one", ONE) + "\n" + uniprot("two", TWO) + " \n",
    "a3m": f"#70\t1\n>ss_pred\n{'CHE' * 9}\n>ss_conf\n9876\n"
    f">one\n{ONE}\n\0>two\n{TWO[:9].lower()}-{TWO[9:]}",
    "a2m": FASTA.replace("NGFA", "NG.fa"),
    "a lone dot in an alignment": f">one\n{ONE[:9]}{'-' * 21}{ONE[9:]}\n>two\nL.{TWO[1:]}",
    "three-letter codes": f">one\n{seq3(ONE)}\n>two\nH-{'-'.join(map(seq3, TWO)).upper()}-OH\n",
    "table": TABLE,
    "table with a title": "Protein sequences\n\n" + TABLE.replace(",", "\t"),
    "table with a page break": TABLE.replace(ONE, ONE + "\f"),
    "table lined up by spaces": TABLE.replace("id", "ID").replace(",", "   "),
    "UniProt's table": f"Entry\tEntry Name\tSequence\none\tA\t{ONE}\ntwo\tB\t{TWO}\n",
    "R's write.csv": f'"","sequence"\n"one","{ONE}"\n"two","{TWO}"\n',
    "R's write.table": f'"id" "sequence" "x"\n"1" "one" "{ONE}" NA\n"2" "two" "{TWO}" "a b"\n',
    "R's row names": f"sequence\tn\none\t{ONE}\t1\ntwo\t{TWO}\t2\n",
    "a cell of two lines": f'id,note,sequence\none,"a, b\nc, d, e",{ONE}\ntwo,5" gel,{TWO}\n',
    "workbook": workbook([["Read me"]], SHEET),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_format_gives_the_same_records(read, form):
    assert read(FORMS[form]) == BOTH


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstandard, zipped])
@pytest.mark.parametrize(
    "data", [FASTA.encode(), TABLE.encode("utf-16"), FORMS["workbook"]], ids=range(3)
)
def test_every_compression(read, pack, data):
    assert read(pack(data)) == BOTH


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("clean", [FASTA, TABLE], ids=["FASTA", "table"])
def test_every_encoding(read, clean, encoding):
    saved = clean.replace("two", "protéine").replace("\n", "\r\n").encode(encoding)
    assert read(saved) == [("one", ONE), ("protéine", TWO)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(read, encoding):
    assert read((FASTA * 4000 + f">protéine\n{ONE}").encode(encoding))[-1] == ("protéine", ONE)


def test_phylip_names_may_touch_their_sequences(read):
    names = ("long_name1", "long_name2")
    touching = written("phylip", names).replace("1 N", "1N").replace("2 L", "2L")
    assert read(touching) == list(zip(names, (ONE, TWO), strict=True))


ATOM_FIELDS = (
    "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_seq_id "
    "pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv auth_seq_id auth_asym_id "
    "pdbx_PDB_model_num"
)
STRUCTURES = {
    "SEQRES over atoms": "HEADER    TEST\n"
    + seqres(ONE, "A")
    + seqres(TWO, "B")
    + atoms(ONE[5:], "A"),
    "pasted from a web page": (atoms(ONE, "A") + atoms(TWO, "B")).replace(" ", "\xa0"),
    "atoms": atoms(ONE, "A") + atoms(TWO, "B"),
    "a fusion's numbering": atoms(ONE[:20], "A", 1001) + atoms(ONE[20:], "A") + atoms(TWO, "B"),
    "mmCIF": cif("_pdbx_poly_seq_scheme", "asym_id mon_id", "{chain} {name}"),
    "mmCIF atoms": cif(
        "_atom_site", ATOM_FIELDS, "ATOM {n} C CA . {name} {chain} {n} ? 0 0 0 1 0 {n} {chain} 1"
    ),
}


@pytest.mark.parametrize("form", STRUCTURES)
def test_a_structure_gives_a_record_for_each_chain(read, form):
    assert read(STRUCTURES[form]) == [("in:A", ONE), ("in:B", TWO)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("three-letter.fa", [("three", ONE), ("one", ONE)]),
        ("title-line.pir", [("made", ONE)]),
        ("glued.fa", [("first", ONE), ("second", TWO)]),
        ("nul.a3m", [("query", ONE), ("hit", ONE[:60])]),
        ("two-chains.fa", [("complex:1", ONE), ("complex:2", TWO)]),
        ("bare.txt", [("bare", ONE)]),
        ("sequences.csv", [("x", ONE)]),
        ("chain.pdb", [("chain:A", ONE[:20])]),
    ],
)
def test_cases(name, expected):
    assert pairs(read_inputs([CASES / name])) == expected


def test_the_protein_names_a_row_sooner_than_any_other_id():
    assert pairs(as_queries(f"taxon_id,protein,sequence\n9606,one,{ONE}\n")) == [("one", ONE)]


def test_a_lone_dot_is_a_stop():
    causes = [problem(record.sequence) for record in read_inputs([CASES / "dot-stop.fa"])]
    assert causes == ["internal stop (.)", "internal stop (*)"]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("not available", "words, not a sequence"),
        ("Sequence unavailable", "words, not a sequence"),
        ("see attached file", "words, not a sequence"),
        ("undetermined", "words, not a sequence"),
        ("A" * 30, "a repeat of one letter: A"),
        ("acgu" * 30, "looks like nucleotides, not protein"),
        ("ngfaqlelsl gwlterdrgi tgw", ""),
        ("Asn Gly Phe Ala Gln Leu Glu Leu Ser Pro", ""),
    ],
)
def test_each_cell_gets_a_true_reason(read, cell, cause):
    assert [problem(sequence) for _, sequence in read(f"id,sequence\nx,{cell}\n")] == [cause]


@given(st.text(AMINO_ACIDS + "X", min_size=10), st.sampled_from(["", " ", "-"]), st.booleans())
def test_three_letter_codes_agree_with_biopython(sequence, joint, capitals):
    codes = joint.join([*map(seq3, sequence), "Nle"])
    assert tidy(codes.upper() if capitals else codes) == sequence + "X"


@pytest.mark.parametrize("typed", [ONE, ONE.lower(), "-".join(map(seq3, ONE)), ONE + "*"])
def test_a_sequence_may_be_the_argument(typed):
    assert pairs(read_inputs([typed])) == pairs(as_queries(typed)) == [("1", ONE)]


@pytest.mark.parametrize(
    "name", ["trainingset", "PROTEINS.FASTA", "all-my-protein-sequences-to-test"]
)
def test_a_mistyped_file_name_is_no_sequence(name):
    with pytest.raises(InputError, match=f"{name}: No such file"):
        list(read_inputs([name]))


def test_a_wrapped_sequence_on_standard_input(monkeypatch):
    stream = io.BufferedReader(io.BytesIO(f"# a note\r\n{TWO[:60]}\r\n{TWO[60:]}\r\n".encode()))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream))
    assert pairs(read_inputs(["-"])) == [("stdin", TWO)]


@pytest.mark.parametrize("form", ["table", "PIR", "a3m", "clustal"])
def test_text_in_python_is_read_as_its_file_is(form):
    assert pairs(as_queries(FORMS[form].replace("\n", "\r\n"))) == BOTH


QUOTED = f'id,sequence,note\none,{ONE},"a\ntwo,{TWO},b\nthree,{ONE},c"\n'
REFUSED = [
    (b"", "is empty"),
    ("id,sequence\n", "is empty"),
    ("@read\nACGT\n+\nIIII\n", "FASTQ"),
    (f"{ONE}\n{TWO}\n", "one sequence or several"),
    (f"{(ONE * 3)[:150]}\n{TWO}\n", "one sequence or several"),
    (f"one\t{ONE}\n", "no '>' header, sequence column"),
    (f"one {ONE}\n", "no '>' header, sequence column"),
    (f"id,sequence,note\none,{ONE},kinase, human\n", "line 2: more cells"),
    (f"My proteins\n{FASTA}", "before any '>' header"),
    ((CASES / "stray-quote.tsv").read_bytes(), "line 7: a quote is never closed"),
    (QUOTED, "line 2: a quote is never closed"),
    (TABLE.replace(TWO, TWO + ",x"), "line 3: more cells"),
    (workbook(SHEET, SHEET), "2 sheets have a sequence column"),
    (zipped(FASTA, FASTA), "neither text, a workbook"),
    (b"%PDF-1.4\n\xe2\xe3\x00\x01", "neither text, a workbook"),
    (lzma.compress(FASTA.encode())[:-20], "truncated or damaged"),
    (written("genbank")[:-40], "cannot be read as genbank"),
    (uniprot("one", ONE)[:-20], "cannot be read as swiss"),
    (atoms(ONE, " ") + atoms(TWO, " "), "cannot be read as pdb"),
]


@pytest.mark.parametrize(("data", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_refusal_names_the_file_and_the_cause(read, data, cause):
    with pytest.raises(InputError, match=f"in.txt.*{cause}"):
        read(data)


@pytest.mark.parametrize("start", ["", ">big\n", "id,sequence\n"])
@pytest.mark.parametrize("filler", ["A", "\n", "\0"])
def test_a_compression_bomb_is_refused_before_its_end(read, monkeypatch, start, filler):
    monkeypatch.setattr(text, "MAX_TEXT", 1_000_000)
    bomb = gzip.compress(start.encode()) + gzip.compress(filler.encode() * 1_000_000) * 10
    with pytest.raises(InputError, match="over the limit|zero bytes"):
        read(bomb + b"damage that a reader of the whole file would meet")
