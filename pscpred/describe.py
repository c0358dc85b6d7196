"""Each method's features by its name, for the code that treats all methods alike."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pscpred.embedding import embed
from pscpred.model_files import BUNDLED
from pscpred.sequence_features import sequence_features


class Scaling(NamedTuple):
    """Constants that put a method's features on one scale, with the block of each feature.

    They are fixed once, with no labels, so cross-validation has nothing to refit.
    """

    centre: np.ndarray
    scale: np.ndarray
    blocks: np.ndarray

    def __call__(self, raw: np.ndarray) -> np.ndarray:
        return (raw - self.centre) * self.scale


@cache
def scaling(method: str) -> Scaling:
    """Return the scaling of ``sequence`` or ``esm``."""
    with np.load(BUNDLED / f"{method}-scaling.npz") as archive:
        return Scaling(**archive)


def describe(method: str, given: Sequence[Any]) -> np.ndarray:
    """Return what a method's classifier takes, for checked sequences or, for ``xia``, profiles."""
    if method == "gu":
        return np.array(given, dtype=object)
    if method == "xia":
        from pscpred.profiles import esm_profiles
        from pscpred.xia_features import XiaFeatures

        return XiaFeatures().transform(esm_profiles(given) if isinstance(given[0], str) else given)
    return scaling(method)(embed(given) if method == "esm" else sequence_features(given))
