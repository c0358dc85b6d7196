"""Results as rows, and as TSV in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

from pscpred import CLASSES
from pscpred.methods.regions import Region

_THREE_PLACES = "{:.3f}".format


class Prediction(NamedTuple):
    """One record's result. With no ``label``, the ``note`` says why.

    ``probabilities`` follow the order of ``classes``, and are empty for a method that has none.
    """

    id: str
    label: str
    probabilities: Sequence[float]
    method: str
    note: str
    classes: Sequence[str] = CLASSES
    regions: Sequence[Region] = ()

    def row(self, blank: Any, text: Any = str, number: Any = float) -> tuple:
        """Return its row of a table. ``blank`` fills the empty numbers."""
        chances = self.probabilities
        shown = map(number, chances) if chances else [blank] * len(self.classes)
        listed = "; ".join([f"{each.start}-{each.end} {each.label}" for each in self.regions])
        return text(self.id), text(self.label), *shown, self.method, self.note, listed

    def region_rows(self, blank: Any, text: Any = str, number: Any = float) -> list[tuple]:
        """Return a row per region, or one with only the id if there is none."""
        none = [blank] * len(self.classes)
        return [
            (text(self.id), start, end, text(label), *(map(number, chances) if chances else none))
            for start, end, label, chances in self.regions or [Region(blank, blank, "")]
        ]


def columns(classes: Sequence[str], by_region: bool = False) -> list[str]:
    """Name the columns of a table of results."""
    answer = ["class", *(f"p({name})" for name in classes)]
    return (
        ["id", "start", "end", *answer]
        if by_region
        else ["id", *answer, "method", "note", "regions"]
    )


def write_table(
    results: Iterable[Prediction], file: BinaryIO, regions: bool = False
) -> tuple[int, int]:
    """Write a TSV row per result or per region; count the results, and those with no class."""
    total = failed = 0

    def rows() -> Iterator[Sequence[str]]:
        nonlocal total, failed
        for total, result in enumerate(results, start=1):
            if total == 1:  # not sooner, so that a refused input leaves nothing behind
                yield columns(result.classes, regions)
            failed += not result.label
            if regions:
                yield from result.region_rows("", spreadsheet_text, _THREE_PLACES)
            else:
                yield result.row("", spreadsheet_text, _THREE_PLACES)

    write_tsv(rows(), file)
    return total, failed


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
