"""Turn a file into text, for every reader: compressed or not, in any usual encoding."""

import codecs
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import Any

from pscpred import InputError
from pscpred.fasta.files import PathLike

MAX_TEXT = 100_000_000  # characters, for all that is not streamed
_BLOCK = 1 << 18
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]


def text_blocks(path: PathLike) -> Iterator[str]:
    """Yield a file's text in pieces, with Unix line ends. ``-`` is standard input."""
    path = os.fspath(path)  # so that what is no path at all is not blamed on the file
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:  # noqa: PTH123
            yield from _decoded(file, path)
    except InputError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        cause = getattr(error, "strerror", None) or f"truncated or damaged ({error})"
        raise InputError(f"{path}: {cause}") from error


def read_text(path: PathLike, blocks: Iterable[str] | None = None) -> str:
    """Return the whole text of a file, or of the ``blocks`` that are being read from it."""
    parts, size = [], 0
    for block in blocks or text_blocks(path):
        parts.append(block)
        if (size := size + len(block)) > MAX_TEXT:
            raise InputError(f"{path}: over the limit of {MAX_TEXT:,} characters")
    return "".join(parts)


def plain(text: str) -> str:
    """Undo what web pages, MMseqs2 and the joining of files leave in a text."""
    return text.replace("\xa0", " ").replace("\0", "").replace("\ufeff", "")


def _decoded(stream: Any, path: PathLike) -> Iterator[str]:
    # Plain ASCII loads neither library, which keeps the start quick and the browser possible.
    if not stream.peek()[:512].isascii():
        from xopen import xopen

        stream = xopen(stream, "rb", threads=0)
    decoder, newlines = None, io.IncrementalNewlineDecoder(None, translate=True)
    block = stream.read(_BLOCK)
    while block:
        if not (decoder or block.isascii()):
            from chardet import detect

            found = detect(block, max_bytes=_BLOCK, include_encodings=_ENCODINGS)
            if not found["encoding"]:
                yield from _unpacked(io.BytesIO(block + stream.read(MAX_TEXT)), path)
                return
            decoder = codecs.getincrementaldecoder(found["encoding"])("backslashreplace")
        text = plain(newlines.decode(decoder.decode(block) if decoder else block.decode()))
        if len(block) > 1000 and not text:
            raise InputError(f"{path}: truncated or damaged: a long run of zero bytes")
        yield text
        block = stream.read1(_BLOCK)  # read() would miss a signal while it waits on a pipe


def _unpacked(data: io.BytesIO, path: PathLike) -> Iterator[str]:
    """Yield the one file in a zip, or a workbook as tab-separated sheets parted by NUL."""
    import zipfile

    import pandas as pd

    if zipfile.is_zipfile(data):
        archive = zipfile.ZipFile(data)
        files = [f for f in archive.infolist() if f.file_size and "__MACOSX" not in f.filename]
        if sum(file.file_size for file in files) > MAX_TEXT:
            raise InputError(f"{path}: over the limit of {MAX_TEXT:,} bytes once unzipped")
        if len(files) == 1:
            yield from _decoded(archive.open(files[0]), path)
            return
    try:
        sheets = pd.read_excel(
            data, None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except Exception as error:
        raise InputError(f"{path}: neither text, a workbook, nor a zip of one file") from error
    cells = (sheet.replace(r"\s", " ", regex=True) for sheet in sheets.values())
    yield "\0".join(each.to_csv(sep="\t", header=False, index=False) for each in cells)
