"""Group a labelled set's domains with their relatives."""

from functools import lru_cache

import numpy as np
import pandas as pd

from pscpred import InputError
from pscpred.alphabet import checked
from pscpred.identity import similar_pairs, similarity_groups
from pscpred.labelled.labels import LEVELS, scop_level

MAX_ALIGNED, PIECE = 20_000, 5_000  # an alignment's memory grows as the square of its length


def related_pairs(*frames: pd.DataFrame, jobs: int = -1) -> pd.DataFrame:
    """List the pairs within one frame or between two. Long sequences are compared in pieces."""
    pieces = [_pieces(frame) for frame in frames]
    pairs = _aligned(jobs, *map(tuple, pieces))
    owners = {"first": pieces[0].index[pairs["first"]], "second": pieces[-1].index[pairs["second"]]}
    pairs = pairs.assign(**owners)
    if len(frames) == 1:
        pairs = pairs.query("first != second")
    best = {"identity": "max", "evalue": "min"}
    return pairs.groupby(["first", "second"], as_index=False).agg(best)


def _pieces(frame: pd.DataFrame) -> pd.Series:
    """Give each piece under its row's number. A last piece reaches back, so is never short."""
    cut = [
        [sequence[: start + PIECE][-PIECE:] for start in range(0, len(sequence), PIECE)]
        for sequence in checked(frame["sequence"])
    ]
    if (count := sum(map(len, cut))) > MAX_ALIGNED:
        raise InputError(f"{count:,} sequences is over the limit of {MAX_ALIGNED:,} to align")
    return pd.Series(cut).explode()


@lru_cache(2)  # comparing methods on one set then aligns it once
def _aligned(jobs: int, *sets: tuple[str, ...]) -> pd.DataFrame:
    return similar_pairs(*sets, jobs=jobs, progress=True)


def kinship_groups(frame: pd.DataFrame, level: str, threshold: float = 0.3) -> np.ndarray:
    """Name each domain's ``family``, ``superfamily`` or ``fold``, or group ``similar`` ones."""
    if level == "similar":
        return similarity_groups(related_pairs(frame), len(frame), threshold)
    if level not in LEVELS:
        raise InputError(f"hold out none, similar, {', '.join(LEVELS)}; not {level!r}")
    if lacking := (~has_level(frame, level)).sum():
        raise InputError(f"{lacking:,} records have no sccs code that gives their {level}")
    return np.array([scop_level(sccs, level) for sccs in frame["sccs"]])


def has_level(frame: pd.DataFrame, level: str) -> pd.Series:
    """Mark the domains whose ``sccs`` code goes down to a level."""
    codes = frame["sccs"] if "sccs" in frame else pd.Series("", frame.index)
    return codes.fillna("").str.count(r"\.") + 1 >= LEVELS[level]


def superfamilies(frame: pd.DataFrame) -> np.ndarray:
    """Give the groups for an interval: superfamilies, and a group to each domain with none."""
    known = has_level(frame, "superfamily").to_numpy()
    groups = np.arange(len(frame)).astype(str).astype(object)
    groups[known] = kinship_groups(frame[known], "superfamily") if known.any() else []
    return groups


def relatives(frame: pd.DataFrame) -> np.ndarray:
    """Group by superfamily or, in a set with no codes, by the similarity of the first residues."""
    if has_level(frame, "superfamily").any():
        return superfamilies(frame)
    return kinship_groups(frame.assign(sequence=frame["sequence"].str[:1000]), "similar")
