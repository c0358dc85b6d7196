"""Read a user's own labelled set, or a table of someone else's predictions."""

import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from pscpred import CLASSES, InputError, InputWarning
from pscpred.alphabet import problems
from pscpred.fasta import PathLike
from pscpred.fasta.text import read_text
from pscpred.inputs import parse_text
from pscpred.inputs.formats import format_of
from pscpred.inputs.tables import read_table, table_records
from pscpred.labelled import labels

__all__ = ["read_labelled", "read_predictions"]
_BLANK = r"(?i)^(na|#?n/a|nan|null|-|\?)$"
_COLUMNS = ["id", "sequence", "class", "sccs", "description"]


def read_labelled(path: PathLike, need_classes: bool = True) -> pd.DataFrame:
    """Read labelled sequences into a frame like the book's data sets, with a ``description``.

    In FASTA, the class follows the id, as in ``>d1naza_ a.1.1.2``. A table needs columns named
    ``sequence`` and ``class``, and its classes can be labels of your own. Unusable sequences,
    blank classes and SCOP's classes e to l are left out with a warning, and listed in the frame's
    ``attrs["left_out"]`` as (id, reason). Without ``need_classes``, a file that has no labels gives
    a frame with no ``class`` column.
    """
    text = read_text(path)
    table = None if format_of(text) else read_table(text, path, "sequence")
    frame = _from_headers(text, path, need_classes) if table is None else _from_table(table, path)
    reasons = pd.Series(problems(frame["sequence"].tolist()), dtype=object)
    if frame["class"].any() or frame.empty:
        reasons[frame["class"] == ""] = "no class"
        frame["class"] = frame["class"].map(labels.class_names(frame["class"]))
        reasons[frame["class"].isna()] = "outside the four classes"
    elif need_classes:
        raise InputError(f"{path}: no labels: a table needs columns named sequence and class")
    else:
        del frame["class"]
    left_out = [(name, why) for name, why in zip(frame["id"], reasons, strict=True) if why]
    counts = Counter(why.partition(":")[0] for _, why in left_out)
    causes = ", ".join(f"{count:,} {cause}" for cause, count in counts.items())
    frame = frame[reasons == ""].reset_index(drop=True)
    if frame.empty:
        raise InputError(f"{path}: no usable sequence ({causes or 'no rows'})")
    if left_out:
        names = ", ".join(name[:40] for name, _ in left_out[:5]) + ", ..." * (len(left_out) > 5)
        warnings.warn(f"{path}: records left out: {causes} ({names})", InputWarning, stacklevel=2)
    if repeats := frame["id"].duplicated().sum():
        message = f"{path}: {repeats:,} records repeat an earlier id; all are kept"
        warnings.warn(message, InputWarning, stacklevel=2)
    frame["sccs"] = [code.lower() if labels.SCCS.fullmatch(code) else "" for code in frame["sccs"]]
    frame.attrs = {"name": Path(path).name, "left_out": left_out}
    return frame


def _from_headers(text: str, path: PathLike, need_classes: bool) -> pd.DataFrame:
    rows = []
    for record in parse_text(iter([text]), path):
        description = " ".join(getattr(record, "description", "").split())
        label = labels.leading_class(description)
        rows.append((record.id, record.sequence, label, label, description[len(label) :].strip()))
    frame = pd.DataFrame(rows, columns=_COLUMNS)
    unclear = frame[frame["class"] == ""]
    if not need_classes and 2 * len(unclear) > len(frame):  # a name may start like a class
        return frame.assign(**{"class": "", "sccs": ""})
    if len(unclear):
        header = f"{unclear['id'].iloc[0]} {unclear['description'].iloc[0]}".strip()[:80]
        raise InputError(f"{path}: no class, such as all-alpha, follows the id in {header!r}")
    return frame


def _from_table(table: pd.DataFrame, path: PathLike) -> pd.DataFrame:
    classes = table.reindex(columns=["class"], fill_value="")["class"].replace(
        _BLANK, "", regex=True
    )
    own_labels = not labels.spelled_classes(classes)
    for line, label in classes[classes != ""].drop_duplicates().items():
        try:
            if labels.is_number(label) or not own_labels:
                labels.parse_class(label)
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    named, codes = classes.to_dict(), table.get("sccs", classes).to_dict()
    rows = [
        (record.id, record.sequence, named[line], codes[line] or named[line], record.description)
        for line, record in table_records(table, path)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def read_predictions(path: PathLike) -> pd.DataFrame:
    """Read the ``id`` and predicted ``class`` of each row of a table; ``""`` is no prediction.

    The classes come from a column named ``predicted``, ``prediction``, ``y_pred`` or the like, or
    else ``class`` or ``label``.
    """
    table = read_table(read_text(path), path, "prediction")
    if table is None or "id" not in table:
        raise InputError(f"{path}: not a table with columns named id and class (or prediction)")
    table = table.replace(r"^'(?=\s*[=+@-])", "", regex=True)  # as `pscpred predict` guards them
    if len(repeats := table["id"][table["id"].duplicated()]):
        raise InputError(
            f"{path}, line {repeats.index[0]}: a second row for {repeats.iloc[0][:60]!r}"
        )
    classes = named_classes(table["prediction"].replace(_BLANK, "", regex=True))
    return pd.DataFrame({"id": list(table["id"]), "class": list(classes)})


def named_classes(column: pd.Series) -> pd.Series:
    """Turn labels into text, with SCOP's four, however spelled, under their names."""
    text = column.astype(str).where(column.notna(), "").str.strip()
    return text.map(labels.class_names(text)).fillna(text)


def training_classes(frame: pd.DataFrame) -> np.ndarray:
    """Return a frame's :func:`named_classes`, if a classifier can be trained on them."""
    if not {"sequence", "class"} <= set(getattr(frame, "columns", ())):
        raise InputError("expected a frame with columns named sequence and class")
    names = named_classes(frame["class"])
    if (names == "").any():
        raise InputError(f"sequence {(names == '').argmax() + 1} has no class")
    if (scop := names.isin(CLASSES)).any() and not scop.all():
        raise InputError(f"class {min(names[~scop])[:40]!r} is not one of {', '.join(CLASSES)}")
    if names.nunique() < 2:
        raise InputError("a classifier needs at least two classes")
    return names.to_numpy(str)
