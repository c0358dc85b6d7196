"""The slow results of our own code, which the repository keeps in ``data/``."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from pscpred import InputError

FOLDER = Path(__file__).parent.parent / "data"


def stored_path(name: str) -> Path:
    """Return the path of a file in ``data/``."""
    if not (FOLDER / name).exists():
        raise InputError(
            f"data/{name} is missing. It comes with a clone of the repository, "
            "installed with `pip install -e .`; `make derived` recomputes it."
        )
    return FOLDER / name


def load_table(name: str) -> pd.DataFrame:
    """Load a CSV file of ``data/``."""
    return pd.read_csv(stored_path(name))


def load_matrix(name: str, ids: Iterable[str]) -> np.ndarray:
    """Load the rows of ``data/NAME.npz`` for these domains, in their order, as float64."""
    with np.load(stored_path(f"{name}.npz")) as archive:
        rows = pd.Series(np.arange(len(archive["ids"])), index=archive["ids"])
        return archive["values"][rows.loc[list(ids)]].astype(float)


def save_matrix(name: str, ids: Iterable[str], values: np.ndarray) -> None:
    """Store one row per domain in ``data/NAME.npz``, as float16."""
    halves = values.astype(np.float16)
    if not np.isfinite(halves).all():
        raise ValueError(f"{name} has values that float16 cannot hold")
    np.savez_compressed(FOLDER / f"{name}.npz", ids=np.array(list(ids)), values=halves)


def load_pairs(ids: Iterable[str]) -> pd.DataFrame:
    """Load the similar pairs among these ASTRAL 1.75B domains, as ``similar_pairs`` lists them."""
    position = {name: index for index, name in enumerate(ids)}
    pairs = load_table("astral-pairs.csv")
    pairs = pairs[pairs["first"].isin(position) & pairs["second"].isin(position)]
    ends = np.sort(pairs[["first", "second"]].map(position.get).to_numpy(dtype=int), axis=1)
    pairs = pairs.assign(first=ends[:, 0], second=ends[:, 1])
    return pairs.sort_values(["first", "second"], ignore_index=True)
