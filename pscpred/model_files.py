"""Trained models and their files: NumPy archives of plain arrays, with no pickle."""

import json
import zipfile
import zlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tokenize import TokenError
from typing import BinaryIO

import numpy as np

from pscpred import CLASSES, InputError
from pscpred.fasta import PathLike
from pscpred.output import replace_on_success

#: Raise this whenever the arrays, or the features that they apply to, change their meaning.
FORMAT = 1
BUNDLED = Path(__file__).parent / "models"
_MAX_BYTES = 500_000_000
_KERNEL = {"support": "nf", "steps": "f", "weights": "nc", "gamma": "", "sharpness": ""}
#: Each method's arrays. Axes with the same letter have the same size; c is the classes.
_LAYOUTS = {
    "gu": {"conditionals": "cdaa", "distances": "d"},
    "xia": {"matrix": "sx"},
    "sequence": _KERNEL,
    "esm": _KERNEL,
}


@dataclass(frozen=True, eq=False)
class Model:
    """A trained model.

    Attributes
    ----------
    method
        One of ``gu``, ``xia``, ``sequence`` and ``esm``.
    classes
        The classes that it can name, in the order of its arrays.
    lengths
        The 1st and the 99th percentile of the lengths that it was trained on.
    source
        For ``xia``, the kind of profile that it is meant for.
    """

    method: str
    classes: list[str]
    lengths: list[int]
    source: str = ""
    arrays: dict[str, np.ndarray] = field(default_factory=dict, repr=False)


def write_model(model: Model, file: BinaryIO) -> None:
    """Write a model to an open file."""
    header = {name: value for name, value in vars(model).items() if name != "arrays"}
    text = json.dumps(header | {"format": FORMAT})
    np.savez_compressed(file, allow_pickle=False, header=text, **model.arrays)


def save_model(model: Model, path: PathLike) -> None:
    """Write a model file, whole or not at all."""
    with replace_on_success(path) as file:
        write_model(model, file)


def load_model(path: PathLike) -> Model:
    """Read a model file. Nothing in it is ever run as code."""
    damaged = InputError(f"{path}: not a pscpred model file, or a damaged one")
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > _MAX_BYTES:
                raise InputError(f"{path}: over the limit of {_MAX_BYTES:,} bytes unpacked")
            header = json.loads(archive["header"].item())
            if (version := header.pop("format")) > FORMAT:
                raise InputError(
                    f"{path}: model format {version} is newer than this pscpred, which reads "
                    f"format {FORMAT}; upgrade pscpred"
                )
            arrays = {name: archive[name] for name in _LAYOUTS[header["method"]]}
        model = Model(**header, arrays=arrays)
        if not _is_sound(model):
            raise damaged
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
        *(ValueError, KeyError, TypeError, AttributeError, SyntaxError, TokenError),
    ) as error:
        raise damaged from error
    return model


def _is_sound(model: Model) -> bool:
    sizes = {"c": len(model.classes), "a": 20, "s": 4, "x": 441}
    for name, axes in _LAYOUTS[model.method].items():
        values = model.arrays[name]
        for axis, size in zip(axes, values.shape, strict=True):
            if sizes.setdefault(axis, size) != size or not size:
                return False
        if not np.isfinite(values).all():
            return False
    shortest, longest = model.lengths
    return set(model.classes) <= set(CLASSES) and 0 < shortest <= longest


@cache
def bundled_model(method: str, source: str = "esm") -> Model:
    """Return the model that comes with the package; ``xia`` has one for each ``source``."""
    path = BUNDLED / (f"xia-{source}.npz" if method == "xia" else f"{method}.npz")
    if method not in _LAYOUTS or not path.exists():
        raise InputError(f"there is no bundled model {path.stem}")
    return load_model(path)
