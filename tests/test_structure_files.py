"""The trace and DSSP readers, on made-up files and on one protein that has both."""

import gzip

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from pscpred import InputError
from pscpred.downloads import fetch
from pscpred.structure_files import read_dssp, read_trace

HEADER = "  #  RESIDUE AA STRUCTURE BP1 BP2  ACC".ljust(118) + "X-CA   Y-CA   Z-CA"


def row(number, chain, residue, state=" ", bridges="  "):
    start = f"{number:5}{number:5} {chain} {residue}  {state}      {bridges}"
    return f"{start:115}{number:7.1f}{-1000.5:7.1f}{0.3:7.1f}"


DSSP = "\n".join(
    [
        "    9  2  0  0  0 TOTAL NUMBER OF RESIDUES, NUMBER OF CHAINS",
        HEADER,
        row(1, "A", "M", "G"),
        row(2, "A", "a", "H"),
        row(3, "A", "V", "E", "a "),
        row(4, "A", "K", "E"),
        row(5, "A", "I", "E", "aB"),
        row(6, "A", "T", "E"),
        row(7, "A", "G", "B", "c "),
        row(8, " ", "!"),
        row(9, "B", "L", "E", " B"),
        row(10, "B", "X"),
        "",
    ]
)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "file"

    return save


@pytest.mark.parametrize(
    "content",
    [DSSP, "\ufeff" + DSSP.replace("\n", "\r\n"), DSSP.rstrip(), gzip.compress(DSSP.encode())],
    ids=["plain", "windows", "no final newline", "gzip"],
)
def test_dssp_chains_states_and_coordinates(saved, content):
    chains = read_dssp(saved(content))
    assert {name: chain[:2] for name, chain in chains.items()} == {
        "A": ("MCVKITG", "-HPPAA-"),
        "B": ("LX", "A-"),
    }
    assert chains["B"].coordinates.tolist() == [[9, -1000.5, 0.3], [10, -1000.5, 0.3]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a classic DSSP file"),
        (DSSP.replace("X-CA", "    "), "line 2: there are no C-alpha coordinates"),
        (HEADER, "line 1: truncated: no residues"),
        (DSSP[:-3], "line 12: truncated or damaged row"),
        (DSSP.replace("    3.0", "  3.0.1"), "line 5: truncated or damaged row"),
        (DSSP[: DSSP.index("   10   10")], "the header counts 9 residues, but 8 follow"),
    ],
    ids=["empty", "no coordinates", "header only", "cut in a row", "bad number", "cut after a row"],
)
def test_a_bad_dssp_file_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_dssp(saved(content))


def test_a_trace_is_placed_frame_by_frame(saved):
    points = read_trace(saved("A 2 90 90\r\n\r\nA\t3\t0\t0\r\nA 1 90 0"))
    np.testing.assert_allclose(points[2:], [[0, 0, 0], [0, 2, 0], [0, 2, 3], [0, 2, 4]], atol=1e-12)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "the file is empty"),
        ("A 3.8 90 90\nA 3.8 90", "line 2: expected chain, r, theta, phi"),
        ("A 3.8", "line 1: expected chain"),
        ("A 3,8 90 90", "line 1: expected chain"),
        ("A nan 90 90", "line 1: r must be positive"),
        ("A 0 90 90", "line 1: r must be positive"),
        ("A 3.8 300 90", "line 1: .* angles in degrees"),
        ("A 3.8 90 0\nA 3.8 90 90", "line 2: the three atoms before it lie in a line"),
    ],
)
def test_a_bad_trace_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_trace(saved(content))


@pytest.mark.parametrize("read", [read_trace, read_dssp])
def test_a_missing_file_is_named(tmp_path, read):
    with pytest.raises(InputError, match="absent"):
        read(tmp_path / "absent")


def test_a_real_trace_has_the_shape_and_hand_of_its_dssp_file():
    trace = read_trace(fetch("d1f4pa_.trace"))[1:]  # the first atom's place is not recorded
    solved = read_dssp(fetch("1f4p.dssp"))["A"].coordinates[1:]
    assert np.abs(pdist(trace) - pdist(solved)).max() < 0.2
    _, misfit = Rotation.align_vectors(trace - trace.mean(axis=0), solved - solved.mean(axis=0))
    assert misfit / np.sqrt(len(trace)) < 0.1
