"""The classifier behind ``sequence`` and ``esm``: kernel ridge regression, calibrated."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.linalg import lapack
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pscpred import InputError
from pscpred.methods.kernel import KernelModel, calibrated, nearness, refuse_too_many


class HeldOut:
    """Predictions for parts of a set, exactly as refitting without each part would give them.

    With A the inverse of the regularised kernel matrix, leaving out the rows I changes their fit
    by ``solve(A[I, I], weights[I])``. That is chapter 11's jackknife, for many rows at once.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, gamma: float, ridge: float) -> None:
        refuse_too_many(len(X))
        check_classification_targets(y)
        self.classes, codes = np.unique(y, return_inverse=True)
        if len(self.classes) < 2:
            raise InputError("a classifier needs at least two classes, not one class")
        self.targets = (np.eye(len(self.classes)) - 1 / len(self.classes))[codes]
        matrix = nearness(X, X, gamma)
        matrix.flat[:: len(X) + 1] += ridge
        # LAPACK works in place on the transposed view, and fills only the upper triangle.
        factor, failed = lapack.spotrf(matrix.T, overwrite_a=True)
        if failed:
            raise InputError(f"ridge {ridge} is too small for domains this alike")
        self.weights = lapack.spotrs(factor, self.targets)[0]
        self._inverse = lapack.spotri(factor, overwrite_c=True)[0]

    def jackknife_scores(self) -> np.ndarray:
        """Score each domain from all the others."""
        return self.targets - self.weights / self._inverse.diagonal()[:, None]

    def scores(self, part: np.ndarray) -> np.ndarray:
        """Score some rows from all the others."""
        rows, places = np.unique(part, return_inverse=True)
        block = np.triu(self._inverse[np.ix_(rows, rows)].astype(float))
        change = np.linalg.solve(block + np.triu(block, 1).T, self.weights[rows])
        return (self.targets[rows] - change)[places]

    def predict(self, splits: Iterable[tuple[np.ndarray, np.ndarray]] | None = None) -> np.ndarray:
        """Predict each test part from all the other rows; with no splits, each single row."""
        scores = self.jackknife_scores()
        for train, test in splits or ():
            if not np.array_equal(np.sort([*train, *test]), np.arange(len(scores))):
                raise InputError("a part must be trained on all other rows: use cross_validate")
            scores[test] = self.scores(test)
        return self.classes[scores.argmax(axis=1)]


class KernelClassifier(ClassifierMixin, BaseEstimator):
    r"""Let the training domains vote, each in proportion to its nearness.

    The score of class :math:`c` is :math:`\sum_i w_{ic} \exp(-\gamma \|v - v_i\|^2)`, with weights
    from ridge regression onto the class. A rising curve turns scores into probabilities. It is
    fitted to the scores that the training domains get while they and their relatives are held out.

    Parameters
    ----------
    gamma
        How fast nearness falls with distance. The features should have a total variance near 1.
    ridge
        More gives a smoother fit.

    Examples
    --------
    >>> from pscpred.kernel_classifier import KernelClassifier
    >>> model = KernelClassifier().fit([[0.0], [0.1], [1.0], [1.1]], ["a", "a", "b", "b"])
    >>> model.predict([[0.2], [0.9]]).tolist()
    ['a', 'b']
    """

    def __init__(self, gamma: float = 0.5, ridge: float = 0.3) -> None:
        self.gamma = gamma
        self.ridge = ridge

    def held_out(self, X: Any, y: Any) -> HeldOut:
        """Do the work that every cross-validation of this set shares."""
        X, y = validate_data(KernelClassifier(), X, y, dtype=np.float32)
        return HeldOut(X, y, self.gamma, self.ridge)

    def predict_held_out(
        self, X: Any, y: Any, parts: Sequence[np.ndarray], groups: Any = None
    ) -> list[np.ndarray]:
        """Predict each part from all the other rows. No class depends on ``fit``'s ``groups``."""
        solved = self.held_out(X, y)
        return [solved.classes[solved.scores(part).argmax(axis=1)] for part in parts]

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Find the weights, then the curve. ``groups`` names each domain's group of relatives."""
        X, y = validate_data(self, X, y, dtype=np.float32)
        solved = HeldOut(X, y, self.gamma, self.ridge)
        scores, self.classes_ = solved.jackknife_scores(), solved.classes
        if groups is not None:
            for part in pd.Series(y).groupby(np.asarray(groups)).indices.values():
                scores[part] = solved.scores(part)
        # Platt's softened labels stop a small set with no errors from claiming certainty.
        truth = ((solved.targets > 0) * len(X) + 1) / (len(X) + len(self.classes_))

        def loss(curve: np.ndarray) -> float:
            return -(truth * np.log(calibrated(scores, curve))).mean()

        curve = minimize(loss, [1, 10, 0], bounds=[(0.01, 3), (1, 20), (-0.5, 0.5)], tol=1e-12).x
        steps = np.ones(X.shape[1], np.float32)
        self.vote_ = KernelModel(X, steps, solved.weights, np.array(self.gamma), curve)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class of ``classes_``, in the kernel's own float32."""
        check_is_fitted(self)
        return self.vote_.probabilities(validate_data(self, X, reset=False)).astype(np.float32)

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
