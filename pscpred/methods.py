"""The four methods as scikit-learn parts, and training one of them into a model."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from pscpred import METHODS, InputError
from pscpred.alphabet import checked
from pscpred.composition import FixedFeatures
from pscpred.describe import describe, scaling
from pscpred.fasta import PathLike
from pscpred.gu import GuClassifier
from pscpred.kernel import packed
from pscpred.kernel_classifier import MAX_DOMAINS, KernelClassifier
from pscpred.model_files import Model
from pscpred.pssm import profile_id, pssm_files, read_pssm
from pscpred.xia import TwoRoundRegression

#: Chosen on the development half of D8244; chapter 14 shows the search.
KERNEL_SETTINGS = {"sequence": {"gamma": 0.6, "ridge": 0.6}, "esm": {"gamma": 0.5, "ridge": 0.1}}


class MethodFeatures(FixedFeatures):
    """Turn sequences into the features of the method ``"sequence"`` or ``"esm"``.

    >>> from sklearn.pipeline import make_pipeline
    >>> pipeline = make_pipeline(MethodFeatures("sequence"), classifier("sequence"))
    >>> pipeline.fit(["AEELLKKAEELLKK", "VTVTVNGKTVTVTV"], ["all-alpha", "all-beta"])[0].method
    'sequence'
    """

    def __init__(self, method: str = "sequence") -> None:
        self.method = method

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """Return one row per sequence."""
        if self.method not in KERNEL_SETTINGS:
            raise InputError(f"method must be sequence or esm, not {self.method!r}")
        return describe(self.method, checked(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each column by its block, and its place among all the columns."""
        blocks = scaling(self.method).blocks
        return np.array([f"{block}: {n}" for n, block in enumerate(blocks)], dtype=object)


def classifier(method: str, domains: int | None = None) -> Any:
    """Return a method's classifier, unfitted.

    Given the number of training ``domains``, it refuses too many, and ``xia`` selects fewer
    features where there are too few domains for all 440, as the paper does on 25PDB.
    """
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if method == "gu":
        return GuClassifier()
    if method == "xia":
        few = domains is not None and domains < 4000
        return TwoRoundRegression(n_features=max(1, (domains or 0) // 30) if few else None)
    if (domains or 0) > MAX_DOMAINS:
        raise InputError(f"{domains:,} domains is over the limit of {MAX_DOMAINS:,} for {method}")
    return KernelClassifier(**KERNEL_SETTINGS[method])


def frame_features(
    frame: pd.DataFrame, method: str, profiles: PathLike | None = None
) -> tuple[np.ndarray, str]:
    """Return a method's features for a labelled frame and, for ``xia``, the kind of profile.

    ``profiles`` is a folder with a file for each id, for ``xia`` to use in place of ESM-2.
    """
    given: list[Any] = checked(frame["sequence"])
    source = "esm" if method == "xia" else ""
    if profiles is not None:
        if method != "xia":
            raise InputError("only the method xia uses profiles")
        paths = {profile_id(path): path for path in pssm_files(profiles)}
        if missing := [name for name in frame["id"] if name not in paths]:
            raise InputError(f"{Path(profiles)} has no .pssm file for {missing[0]}")
        given = [read_pssm(paths[name], s) for name, s in zip(frame["id"], given, strict=True)]
        source, *others = {profile.source for profile in given}
        if others:
            raise InputError(f"{profiles} mixes PSI-BLAST and MMseqs2 files, whose scales differ")
    starts = tqdm(range(0, len(given), 100), "describing", leave=False, disable=None)
    return np.concatenate([describe(method, given[at : at + 100]) for at in starts]), source


def train(frame: pd.DataFrame, method: str, profiles: PathLike | None = None) -> Model:
    """Train a method on a frame with ``sequence`` and ``class`` columns."""
    classifier(method, len(frame))  # refuses too large a set before the slow step
    if frame["class"].nunique() < 2:
        raise InputError("a classifier needs at least two classes")
    return fit_model(frame, method, *frame_features(frame, method, profiles))


def fit_model(frame: pd.DataFrame, method: str, features: np.ndarray, source: str = "") -> Model:
    """Train a method on features that are already to hand, and keep what prediction needs."""
    model, y = classifier(method, len(frame)), frame["class"]
    if method == "gu":
        model.fit(features, y)
        arrays = {"conditionals": model.conditionals_, "distances": np.array(model.distances_)}
    elif method == "xia":
        arrays = {"matrix": model.fit(features, y).matrix_}
    else:
        support, steps = packed(features)
        arrays = model.fit(support * steps, y).vote_._asdict() | {
            "support": support,
            "steps": steps,
        }
    lengths = np.percentile(frame["sequence"].str.len(), [1, 99]).round().astype(int)
    return Model(method, [str(name) for name in model.classes_], lengths.tolist(), source, arrays)
