"""Turn whatever a command or ``predict`` is given into one stream of records."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from pscpred import InputError
from pscpred.alphabet import as_text, letters_of, tidy
from pscpred.fasta import PathLike, Record, chains, parse_fasta
from pscpred.fasta.text import plain, read_text, text_blocks
from pscpred.inputs.formats import format_of, parse_entries
from pscpred.inputs.tables import read_table, table_records
from pscpred.pssm import QUERY_LINE, Profile, parse_pssm, profile_id, pssm_files

__all__ = ["ProfileRecord", "read_inputs"]
# Strict enough that a mistyped file name does not pass for a sequence.
_TYPED = re.compile(r"[A-Z\s*:-]{10,}|[A-Z\s*:.-]{30,}|[a-z\s*:]{30,}|([A-Z][a-z]{2}[ -]?){10,}")
_NOT_BARE = re.compile(r"[^A-Za-z\d\s*.:/-]|\w\t+[A-Za-z]|[A-Za-z](\d+ \w| +[A-Za-z]{20})")


class ProfileRecord(NamedTuple):
    """A profile file. With ``consensus``, its sequence is MMseqs2's consensus and not the query."""

    id: str
    sequence: str
    profile: Profile
    consensus: bool = False


Query = Record | ProfileRecord


def read_inputs(paths: Iterable[PathLike]) -> Iterator[Query]:
    """Yield the records of each input in turn, in any format that the commands take.

    ``-`` is standard input, a folder stands for its ``.pssm`` files, and a sequence for itself.
    """
    sources: list[Iterable[Query]] = []  # so that a mistyped last path is refused at once
    for number, path in enumerate(paths, start=1):
        if os.path.isdir(path):  # noqa: PTH112 (Path refuses a name as long as a sequence)
            if not (files := list(pssm_files(path))):
                raise InputError(f"{path}: a folder with no .pssm files; name other files")
            sources += [parse_text(text_blocks(file), file) for file in files]
        elif path == "-" or os.path.exists(path):  # noqa: PTH110
            sources.append(parse_text(text_blocks(path), path))
        elif isinstance(path, str) and _TYPED.fullmatch(path):
            sources.append(chains(str(number), "", path, "the sequence"))
        else:
            raise InputError(f"{str(path)[:200]}: No such file or directory")
    yield from chain.from_iterable(sources)


def parse_text(blocks: Iterator[str], path: PathLike, name: str = "") -> Iterator[Query]:
    """Yield the records of a text in any format. One with no name of its own takes the file's."""
    start = next(blocks, "")
    kind, blocks = format_of(start), chain([start], blocks)
    name = name or ("stdin" if path == "-" else profile_id(path))
    if kind == "fasta" or not start.strip():
        yield from parse_fasta(blocks, path)
    elif kind == "fastq":
        raise InputError(f"{path}: this is FASTQ, which holds nucleotide reads, not proteins")
    elif kind == "pssm" or re.search(r"\.pssm(\.\w+)?$", str(path).lower()):
        profile = parse_pssm(read_text(path, blocks), path)
        consensus = profile.source == "mmseqs" and QUERY_LINE not in start
        yield ProfileRecord(name, profile.sequence, profile, consensus)
    elif kind:
        yield from parse_entries(read_text(path, blocks), kind, path, name)
    elif (table := read_table(text := read_text(path, blocks), path, "sequence")) is None:
        yield from chains(name, "", _bare(text, path), path)
    elif table.empty:
        raise InputError(f"{path}: the table is empty: it holds no sequences")
    else:
        yield from (record for _, record in table_records(table, path))


def _bare(text: str, path: PathLike) -> str:
    """Check that a text with no header is one sequence: one line, or lines wrapped to one width."""
    if _NOT_BARE.search(text := re.sub("(?m)^[#;].*", "", text)):
        raise InputError(f"{path}: no '>' header, sequence column or other known format")
    *full, last = [len(letters) for letters in map(tidy, text.split("\n")) if letters] or [0]
    widths = {full[0]} if len(full) > 1 else {50, 60, 70, 80}  # one full line proves no width
    if full and (not set(full) <= widths or last >= full[0]):
        raise InputError(
            f"{path}: its lines may be one sequence or several; as a first line, "
            "add '>name' for one, or 'sequence' for one on each line"
        )
    return text


def as_queries(given: Any) -> Iterator[Query]:
    """Give the records of a file or its text, a sequence, or a list, dict or column of them."""
    if hasattr(given, "read") and hasattr(given, "encoding"):  # a file that is open as text
        given = given.read() + "\n"
    if isinstance(given, str) and re.search(r"^\s*>|[\n\r]", given):
        return parse_text(iter([plain(re.sub("\r\n?", "\n", given))]), "the text", "1")
    if isinstance(given, os.PathLike) or (
        isinstance(given, str)
        and (re.search(r"[./\\]", given) or _TYPED.fullmatch(given) or os.path.exists(given))  # noqa: PTH110
    ):
        return read_inputs([given])
    if isinstance(given, Record | ProfileRecord) or as_text(given) is not None:
        given = [given]
    if getattr(given, "ndim", 1) != 1 or not hasattr(given, "__iter__"):
        raise InputError("expected a sequence, or a list, dict or column of them")
    # A column is named by its index, unless that only counts the rows from 0.
    counted = hasattr(given, "iloc") and list(given.index) == list(range(len(given)))
    if hasattr(given, "items") and not counted:
        return (_query(each, key)._replace(id=str(key)) for key, each in given.items())
    return (_query(each, number) for number, each in enumerate(given, start=1))


def _query(given: Any, name: object) -> Query:
    if isinstance(given, ProfileRecord):
        return given
    own, text = getattr(given, "id", "<unknown id>"), as_text(given)  # Biopython's name for none
    if text is None:  # an empty cell is an empty sequence, and all else is refused
        text = "" if str(given) in ("None", "nan", "<NA>") else letters_of(given, name)
    if text.startswith(">"):  # or each line that follows would pass for a protein
        raise InputError(f"sequence {name} starts as FASTA does; pass the file or its text whole")
    return Record(str(name if own == "<unknown id>" else own), "", tidy(text))
