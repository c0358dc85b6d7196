"""Read FASTA files as people save them, one record at a time."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from pscpred import InputError
from pscpred.alphabet import MAX_LENGTH, tidy
from pscpred.fasta.files import PathLike
from pscpred.fasta.text import text_blocks

__all__ = ["Record", "read_fasta"]
_MAX_RECORD_TEXT = 40 * MAX_LENGTH  # room for gaps, spaces and position numbers
_HEADER = re.compile(r">[^\S\n]*(\S*)(.*)")  # also in mid-line, where two files were joined
_NOT_SEQUENCE = re.compile(r"\n[ \t]*(?:[;#!`].*|ORIGIN *|// *)(?=\n)")
_ANNOTATIONS = {"ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "aa_pred", "aa_dssp"}  # of a3m files
PIR = r">(?:[PF]1|[DR][LC]|N[13]|XX);"


class Record(NamedTuple):
    """One sequence and its name. The sequence is tidied, and may still have a problem."""

    id: str
    description: str
    sequence: str


def read_fasta(path: PathLike) -> Iterator[Record]:
    """Yield every record of a FASTA file in order, holding little more than one in memory.

    Raises
    ------
    pscpred.InputError
        If the file is missing, empty, damaged or not FASTA, or has a record over
        100,000 residues.
    """
    return parse_fasta(text_blocks(path), path)


def parse_fasta(blocks: Iterable[str], path: PathLike) -> Iterator[Record]:
    """Yield the records of a text that comes in pieces; ``path`` names it in messages."""
    pending, count, aligned = "\n", 0, set()
    for block in chain(blocks, ["\n>\n"]):  # a last header closes the last record
        lines, _, rest = (pending + block).rpartition("\n")
        before, *parts = _HEADER.split(_NOT_SEQUENCE.sub("", lines + "\n"))
        names, descriptions, bodies = parts[::3], parts[1::3], parts[2::3]
        if before.strip() or (names and re.match(PIR, ">" + names[0])):
            raise InputError(f"{path}: not FASTA: PIR, or text comes before any '>' header line")
        # A lone dot is a gap, not a stop, in a record that is as wide as one with gaps.
        aligned |= {len(body.strip()) for body in bodies if "-" in body}
        for name, description, body in zip(names[:-1], descriptions, bodies, strict=False):
            if aligned and len(body.strip()) in aligned:
                body = body.replace(".", "")
            if name not in _ANNOTATIONS:
                yield from chains(name, description.strip(), body, path)
        count += len(names[:-1])
        pending = ">" + "".join(parts[-3:]) + rest if parts else before + rest
        if len(pending) > _MAX_RECORD_TEXT:
            raise InputError(f"{path}: a record is over the limit of {MAX_LENGTH:,} residues")
    if not count:
        raise InputError(f"{path}: the file is empty: it holds no sequences")


def chains(name: str, description: str, text: str, path: PathLike) -> list[Record]:
    """Make the record of a sequence's text, or one for each chain if colons part several."""
    sequence = tidy(text)
    if len(sequence) > MAX_LENGTH:
        raise InputError(f"{path}: record {name[:60]} is over the limit of {MAX_LENGTH:,} residues")
    if ":" not in sequence or not re.fullmatch("[A-Z*:]+", sequence):
        return [Record(name, description, sequence)]
    parts = enumerate(re.findall("[^:]+", sequence) or [""], start=1)
    return [Record(f"{name}:{number}", description, part.rstrip("*")) for number, part in parts]
