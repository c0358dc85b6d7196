"""Find the header of a table, as a spreadsheet or R saves it, and have pandas read the rows."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING

from pscpred import InputError
from pscpred.fasta import PathLike, Record, chains
from pscpred.fasta.text import MAX_TEXT

if TYPE_CHECKING:
    import pandas as pd

_OF = "(protein|peptide|aa|amino_?acids?|seq|sequence|domain|uniprot|pdb|structural|scop)_?"
_PREDICTED = "pred(icted|ictions?)?(_?(class|label))?"
_COLUMNS = {  # the spellings of each, best first
    "sequence": f"sequence seq ({_OF})?seq(uence)?s?(_aa)?",
    "class": f"class {_OF}class label sccs",
    "prediction": f"{_PREDICTED} .*_{_PREDICTED} class {_OF}class label",
    "id": f"id sid name domain accession entry {_OF}(id|name|accession) identifier protein .*_id",
    "sccs": "sccs",
    "description": "description",
}
_SPARE = 8  # cells that a row may have beyond the header's, if they are empty


def read_table(text: str, path: PathLike, key: str) -> "pd.DataFrame | None":
    """Give the known columns of the table that has a ``key`` column, as text, by line number."""
    tables = [(sheet, *head) for sheet in text.split("\0") if (head := _header(sheet, key))]
    if not tables:
        return None
    if len(tables) > 1:
        raise InputError(f"{path}: {len(tables)} sheets have a {key} column; save one by itself")
    text, above, separator, names = tables[0]
    places, width = known_columns(names), len(names)
    if twice := [names[place] for place in places.values() if names.count(names[place]) > 1]:
        raise InputError(f"{path}, line {above + 1}: two columns are named {twice[0]}")
    text = text.split("\n", above)[-1]
    cells = _cells("\n" * above + text, path, separator, width)
    cells = cells[(cells != "").any(axis=1)].iloc[1:]
    like_r = separator in "\t " or text.startswith('"')  # else a comma in a cell may be the cause
    if like_r and (cells[width] != "").all():  # R gives its row names no heading
        places, width = {"id": 0} | {name: place + 1 for name, place in places.items()}, width + 1
    elif not names[0]:  # or else an empty one
        places.setdefault("id", 0)
    cells = cells[~cells[0].str.startswith(("#", "```")) | (cells[places[key]] != "")]
    if len(long := cells.index[(cells.loc[:, width:] != "").any(axis=1)]):
        raise InputError(f"{path}, line {long[0]}: more cells than the header has columns")
    return cells[list(places.values())].set_axis(list(places), axis=1)


def table_records(table: "pd.DataFrame", path: PathLike) -> list[tuple[int, Record]]:
    """Give each record of a table after its line number. One with no id is named by its row."""
    rows = table.reindex(columns=["id", "description", "sequence"], fill_value="").itertuples()
    return [
        (line, record)
        for number, (line, name, description, text) in enumerate(rows, start=1)
        for record in chains(name or f"row{number}", description, text, f"{path}, line {line}")
    ]


def _header(text: str, key: str) -> tuple[int, str, list[str]] | None:
    """Choose the line and separator that give the most known columns: a title may have one."""
    best, most = None, (0.0, 0)
    lines = text[:100_000].split("\n")[:30]
    for separator, (above, line) in product(",\t; ", enumerate(lines)):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        names = list(map(_plain_name, cells))
        known = len(places := known_columns(names)) / (10 if separator == " " else 1)
        if key in places and (known, len(names)) > most:
            best, most = (above, separator, names), (known, len(names))
    return best


def _plain_name(heading: object) -> str:
    return "_".join(re.findall(r"[^\W_]+", str(heading).lower()))


def known_columns(headings: Iterable[object]) -> dict[str, int]:
    """Say where each column that we know of stands, under the best of its spellings."""
    names, places = list(map(_plain_name, headings)), dict[str, int]()
    for column, spellings in _COLUMNS.items():
        for spelling, (place, name) in product(spellings.split(), enumerate(names)):
            if re.fullmatch(spelling, name):
                places.setdefault(column, place)
    return places


def _cells(text: str, path: PathLike, separator: str, width: int) -> "pd.DataFrame":
    import pandas as pd

    if (width + _SPARE) * text.count("\n") > MAX_TEXT // 4:
        raise InputError(f"{path}: over the limit of {MAX_TEXT // 4:,} cells")
    layout = {"sep": separator, "names": range(width + _SPARE), "skipinitialspace": True}
    as_written = {"dtype": object, "na_filter": False, "skip_blank_lines": False}
    try:
        cells = pd.read_csv(io.BytesIO(text.encode(errors="replace")), **layout, **as_written)
    except pd.errors.ParserError as error:
        row, line = re.search(r"row (\d+)|line (\d+)|$", str(error)).groups()  # type: ignore[union-attr]
        cause = "a quote is never closed" if row else "more cells than the header has columns"
        raise InputError(f"{path}, line {int(row) + 1 if row else line}: {cause}") from error
    rows = cells.sum(axis=1)
    cells.index += 1 + rows.str.count("\n").cumsum().shift(fill_value=0).to_numpy()
    # Two stray quotes make one cell of all the rows between them.
    swallowed = rows.str.contains("\n") & (rows.str.count(f"{separator}(?! )") >= width - 1)
    if width > 1 and separator != " " and swallowed.any():
        raise InputError(f"{path}, line {cells.index[swallowed][0]}: a quote is never closed")
    return cells.map(str.strip)
