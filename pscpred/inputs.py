"""Turn the paths given to ``predict`` into one stream: FASTA files, profile files and folders."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pscpred import InputError
from pscpred.fasta import PathLike, Record, open_text, parse_fasta, peek
from pscpred.profiles import Profile
from pscpred.pssm import (
    MAX_TEXT,
    QUERY_LINE,
    parse_pssm,
    profile_id,
    pssm_files,
    starts_like_pssm,
)


class ProfileRecord(NamedTuple):
    """A profile file. With ``consensus``, its sequence is MMseqs2's consensus and not the query."""

    id: str
    sequence: str
    profile: Profile
    consensus: bool = False


def read_inputs(paths: Iterable[PathLike]) -> Iterator[Record | ProfileRecord]:
    """Yield the records of each path in turn. A folder stands for its ``.pssm`` files."""
    paths = list(paths)
    for path in paths:  # a mistyped last path should not cost the work on the first
        if path != "-" and not Path(path).exists():
            raise InputError(f"{path}: No such file or directory")
    for path in paths:
        if path == "-" or not Path(path).is_dir():
            yield from _read_file(path)
        elif files := list(pssm_files(path)):
            for file in files:
                yield from _read_file(file)
        else:
            raise InputError(f"{path}: a folder with no .pssm files; name FASTA files themselves")


def _read_file(path: PathLike) -> Iterator[Record | ProfileRecord]:
    with open_text(path) as text:
        start, stream = peek(text)
        named_so = str(path).lower().endswith((".pssm", ".pssm.gz"))
        if not (named_so or starts_like_pssm(start)):
            yield from parse_fasta(stream, path)
            return
        profile = parse_pssm(start + text.read(MAX_TEXT), path)
    consensus = profile.source == "mmseqs" and QUERY_LINE not in start
    name = "stdin" if path == "-" else profile_id(path)
    yield ProfileRecord(name, profile.sequence, profile, consensus)
