"""Xia's 4D structure vector: what the regression aims at, and how four scores name a class.

The paper's equation 2 is missing from our copy, so the targets are our reconstruction from its
prose: a contrast of secondary structure contents, plus a shift for each class that sets its sign.
"""

from typing import Any

import numpy as np
import pandas as pd

from pscpred import CLASSES, InputError

DIMENSIONS = ("x", "y1", "y2", "z")
CONTENTS = ("helix", "parallel", "antiparallel")
#: The side of zero on which each class should lie; 0 where a dimension is not fitted on it.
SIGNS = pd.DataFrame(
    [[1, -1, 0, 0], [-1, 0, -1, 0], [0, 1, 1, 1], [0, 1, 1, -1]], list(CLASSES), list(DIMENSIONS)
)
#: x is helix less strand, y1 is strand, y2 is helix, and z is parallel less antiparallel.
CONTRASTS = pd.DataFrame(
    [[1, 0, 1, 0], [-1, 1, 0, 1], [-1, 1, 0, -1]], list(CONTENTS), list(DIMENSIONS)
)
_SMALLEST_TARGET = 0.1


def sign_targets(classes: Any) -> np.ndarray:
    """Return each domain's row of :data:`SIGNS`: targets that need no structure."""
    if unknown := set(classes) - set(CLASSES):
        raise InputError(f"class {min(map(str, unknown))} is not one of {', '.join(CLASSES)}")
    return SIGNS.loc[list(classes)].to_numpy(dtype=float)


def structure_targets(contents: Any, classes: Any, typical: pd.DataFrame) -> np.ndarray:
    """Return each domain's contrasts, shifted so that a typical member of its class is at +-1.

    Parameters
    ----------
    contents
        Helix, parallel and antiparallel content of each domain. A row of NaN, for a domain with no
        structure, gets the fixed target of its class.
    typical
        The same three contents for each class, by name.
    """
    signs = sign_targets(classes)
    departure = np.asarray(contents, dtype=float) - typical.loc[list(classes)].to_numpy()
    shifted = signs + np.nan_to_num(departure) @ CONTRASTS.to_numpy()
    return signs * np.maximum(signs * shifted, _SMALLEST_TARGET)


def classify(scores: np.ndarray) -> np.ndarray:
    """Apply the paper's rule: x chooses whether y1 or y2 decides, and z splits the mixed classes.

    >>> classify(np.array([[1, -1, 1, 1], [-1, -1, 1, -1]])).tolist()
    ['all-alpha', 'alpha+beta']
    """
    x, y1, y2, z = np.asarray(scores).T
    return np.select([(x > 0) & (y1 < 0), (x <= 0) & (y2 < 0), z > 0], CLASSES[:3], CLASSES[3])
