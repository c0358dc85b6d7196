"""Profiles: a score for each of the twenty amino acids at each position of a sequence.

Four sources make the same type: PSI-BLAST and MMseqs2 (see :mod:`pscpred.pssm`), ESM-2, and plain
BLOSUM62 rows.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scoring_matrices import ScoringMatrix

from pscpred import InputError, esm
from pscpred.alphabet import AMINO_ACIDS, UNKNOWN, checked, encode

Source = Literal["psiblast", "mmseqs", "esm", "blosum62"]

BLOSUM62 = np.array(ScoringMatrix.from_name("BLOSUM62").shuffle(AMINO_ACIDS), dtype=float)
# The frequencies at which BLOSUM62 is neutral: the sum over b of f(b) 2^(s(a, b) / 2) is even in a.
_WEIGHTS = np.linalg.solve(2 ** (BLOSUM62 / 2), np.ones(20))
BACKGROUND = _WEIGHTS / _WEIGHTS.sum()


@dataclass(eq=False)
class Profile:
    """A sequence and its L x 20 ``scores``, in the column order of ``AMINO_ACIDS``.

    The row of an unknown residue is set to zero, whatever the source gave it.
    """

    sequence: str
    scores: np.ndarray
    source: Source

    def __post_init__(self) -> None:
        if not re.fullmatch("[A-Z]+", self.sequence):
            raise InputError("a profile's sequence must be one or more capital letters")
        if np.shape(self.scores) != (len(self.sequence), 20):
            raise InputError(
                f"{len(self.sequence)} residues need {len(self.sequence)} x 20 scores, "
                f"not {np.shape(self.scores)}"
            )
        self.scores = np.array(self.scores, dtype=float, order="C")
        self.scores[encode(self.sequence) == UNKNOWN] = 0
        if not np.isfinite(self.scores).all():
            raise InputError("a profile's scores must be finite")


def blosum_profiles(sequences: Iterable[str]) -> list[Profile]:
    """Give each residue its BLOSUM62 row: a profile that knows nothing of the protein's family.

    >>> blosum_profiles(["AW"])[0].scores[:, 0].tolist()
    [4.0, -3.0]
    """
    return [
        Profile(sequence, BLOSUM62.take(encode(sequence), axis=0, mode="clip"), "blosum62")
        for sequence in checked(sequences)
    ]


def esm_profiles(sequences: Iterable[str]) -> list[Profile]:
    """Score each position by ESM-2's log-odds against the background, in half bits.

    The model reads each sequence once, unmasked. This stands in for a deep database search.
    """
    sequences = checked(sequences)
    readings = esm.read(
        sequences, esm.PROFILE_MODEL, lambda reading: reading.log_probabilities, residues=True
    )
    return [
        Profile(sequence, 2 * (np.concatenate(pieces) - np.log(BACKGROUND)) / np.log(2), "esm")
        for sequence, pieces in zip(sequences, readings, strict=True)
    ]
