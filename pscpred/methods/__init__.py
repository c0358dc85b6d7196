"""The methods by name: their features, their classifiers, and training one into a model."""

import warnings
from collections import defaultdict
from contextlib import nullcontext, suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from pscpred import METHODS, InputError, InputWarning, on_first_use
from pscpred.alphabet import checked
from pscpred.fasta import PathLike
from pscpred.methods.base import Method, Model
from pscpred.pssm import Profile, profile_id, pssm_files, read_pssm

if TYPE_CHECKING:
    import pandas as pd

    from pscpred.methods.features import MethodFeatures

__all__ = ["MethodFeatures", "classifier", "fit_model", "frame_features", "train"]
__getattr__ = on_first_use({"MethodFeatures": "methods.features"})  # as it needs scikit-learn


def method_named(name: str) -> Method:
    """Return a method's definition."""
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {name!r}")
    return import_module(f"pscpred.methods.{name}").METHOD


def classifier(method: str, domains: int | None = None) -> Any:
    """Return a method's classifier, unfitted.

    Given the number of training ``domains``, it refuses too many, and ``xia`` selects fewer
    features where there are too few domains for all 440, as the paper does on 25PDB.
    """
    return method_named(method).estimator(domains)


def frame_features(
    frame: "pd.DataFrame", method: str, profiles: PathLike | None = None
) -> tuple[np.ndarray, str]:
    """Return a method's features for a labelled frame and, for ``xia``, the kind of profile.

    ``profiles`` is a folder with a file for each id, for ``xia`` to use in place of ESM-2.
    """
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    given: list[Any] = checked(frame["sequence"])
    features, source = method_named(method).features, method_named(method).source
    if profiles is not None:
        if not source:
            raise InputError("only the method xia uses profiles")
        given = _read_profiles(profiles, list(frame["id"].astype(str)), given)
        source, *others = {profile.source for profile in given}
        if others:
            raise InputError(f"{profiles} mixes PSI-BLAST and MMseqs2 files, whose scales differ")
    starts = tqdm(range(0, len(given), 100), "describing", leave=False, disable=None)
    # Small products gain nothing from more threads, which spin while they wait for a busy core.
    with threadpool_limits(1, "blas") if method_named(method).parallel else nullcontext():
        return np.concatenate([features(given[at : at + 100]) for at in starts]), source


def _read_profiles(folder: PathLike, ids: list[str], sequences: list[str]) -> list[Profile]:
    paths = defaultdict(list)
    for path in pssm_files(folder):
        paths[profile_id(path)].append(path)
    if missing := [name for name in ids if name not in paths]:
        raise InputError(f"{folder} has no .pssm file for {missing[0]}")

    def read(name: str, sequence: str) -> Profile:
        for path in paths[name][:-1]:  # records that share an id are told apart by sequence
            with suppress(InputError):
                return read_pssm(path, sequence)
        return read_pssm(paths[name][-1], sequence)

    profiles = list(map(read, ids, sequences))
    if alone := sum(profile.no_hit for profile in profiles):
        message = (
            f"{folder}: {alone:,} searches found no hit, so those profiles are of one sequence"
        )
        warnings.warn(message, InputWarning, stacklevel=2)
    return profiles


def train(frame: "pd.DataFrame", method: str, profiles: PathLike | None = None) -> Model:
    """Train a method on a frame with ``sequence`` and ``class`` columns.

    The classes are SCOP's four or, for any method but ``xia``, labels of your own. A model keeps
    them as text, so that it gives ``"1"`` for ``1``.

    >>> import pandas as pd, pscpred
    >>> examples = {"sequence": ["LLAVFILLGAVILW", "KEEDSKQETPKNED"], "class": ["oily", "polar"]}
    >>> pscpred.train(pd.DataFrame(examples), "gu").predict("FILLGAVLLAVF").tolist()
    ['oily']
    """
    from pscpred.labelled import training_classes

    # Both can refuse the set, which is better done before the slow step.
    training_classes(frame)
    classifier(method, len(frame))
    return fit_model(frame, method, *frame_features(frame, method, profiles))


def fit_model(frame: "pd.DataFrame", method: str, features: np.ndarray, source: str = "") -> Model:
    """Train a method on features that are already to hand, and keep what prediction needs."""
    from pscpred.labelled import training_classes

    estimator = classifier(method, len(frame))
    frame = frame.assign(sequence=checked(frame["sequence"]), **{"class": training_classes(frame)})
    arrays = method_named(method).fit(estimator, features, frame)
    lengths = np.percentile(frame["sequence"].str.len(), [1, 99]).round().astype(int)
    network = method_named(method).network
    return Model(method, estimator.classes_.tolist(), lengths.tolist(), source, arrays, network)
