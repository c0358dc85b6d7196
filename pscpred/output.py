"""Write files whole or not at all, and keep users' text as text."""

import csv
import io
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pscpred.fasta import PathLike


@contextmanager
def replace_on_success(path: PathLike) -> Iterator[BinaryIO]:
    """Write beside ``path``, and move the result into place only if the block finishes."""
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a device is not replaced
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> spreadsheet_text("=1+1"), spreadsheet_text("d1naza_")
    ("'=1+1", 'd1naza_')
    """
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_tsv(rows: Iterable[Sequence[object]], file: BinaryIO) -> None:
    """Write rows as UTF-8, quoting any cell that holds a tab, a quote or a line break."""
    text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
    try:
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    finally:
        text.detach()  # flushes, and leaves the file open
