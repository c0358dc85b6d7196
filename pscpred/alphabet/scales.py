"""Residue scales: one published number for each amino acid. The bibliography has the sources."""

from collections.abc import Mapping

import numpy as np
from Bio.SeqUtils import ProtParamData

from pscpred import InputError
from pscpred.alphabet import AMINO_ACIDS

KYTE_DOOLITTLE = ProtParamData.kd
_MASSES = (15, 100, 58, 59, 47, 72, 73, 1, 81, 57, 57, 72, 75, 91, 41, 31, 45, 130, 107, 43)
SIDE_CHAIN_MASS = dict(zip(AMINO_ACIDS, _MASSES, strict=True))


def as_array(scale: Mapping[str, float]) -> np.ndarray:
    """Put a scale in the order of ``AMINO_ACIDS``."""
    if missing := [letter for letter in AMINO_ACIDS if not np.isfinite(scale.get(letter, np.nan))]:
        raise InputError(f"the scale has no value for {', '.join(missing)}")
    return np.array([scale[letter] for letter in AMINO_ACIDS], dtype=float)


def standardised(scale: Mapping[str, float]) -> dict[str, float]:
    """Shift and stretch a scale to mean 0 and standard deviation 1 over the twenty amino acids."""
    values = as_array(scale)
    if np.ptp(values) == 0:
        raise InputError("the scale gives every amino acid the same value")
    return dict(zip(AMINO_ACIDS, (values - values.mean()) / values.std(), strict=True))
