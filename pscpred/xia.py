"""Xia, Ge, Wang and Pan's classifier: two rounds of least squares onto four structure scores."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from pscpred import CLASSES, InputError
from pscpred.stepwise import forward_selection
from pscpred.targets import DIMENSIONS, classify, sign_targets


def raise_targets(targets: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """Give round two's targets: a domain that round one put beyond its target may stay there.

    >>> raise_targets(np.array([1.0, 1.0, -1.0]), np.array([1.5, -0.2, -1.2])).tolist()
    [1.5, 1.0, -1.2]
    """
    signs = np.sign(targets)
    return signs * np.maximum(np.abs(targets), signs * fitted)


class _Dimension(NamedTuple):
    """One score's least-squares problem, with the work that both rounds share done once."""

    rows: np.ndarray
    columns: np.ndarray
    targets: np.ndarray
    design: np.ndarray  # a column of ones, then the features, centred
    means: np.ndarray
    whitening: np.ndarray  # design @ whitening has orthonormal columns

    def solve(self, targets: np.ndarray) -> np.ndarray:
        return self.whitening @ (self.whitening.T @ (self.design.T @ targets))

    def coefficients(self, rounds: int, width: int) -> np.ndarray:
        solution = self.solve(self.targets)
        if rounds == 2:
            solution = self.solve(raise_targets(self.targets, self.design @ solution))
        full = np.zeros(1 + width)
        full[0], full[1 + self.columns] = solution[0] - self.means @ solution[1:], solution[1:]
        return full

    def leave_one_out(self, rounds: int) -> np.ndarray:
        basis = self.design @ self.whitening
        fitted = basis @ (basis.T @ self.targets)
        leverage = np.einsum("ij,ij->i", basis, basis)
        if leverage.max() > 1 - 1e-8:
            raise InputError("one domain alone fixes a coefficient, so it cannot be left out")
        missed = (self.targets - fitted) / (1 - leverage)
        if rounds == 1:
            return self.targets - missed
        scores = np.empty(len(basis))
        for start in range(0, len(basis), 256):  # the whole hat matrix would not stay in cache
            block = slice(start, start + 256)
            hat = basis[block] @ basis.T
            np.fill_diagonal(hat[:, block], 0)
            second = raise_targets(self.targets, fitted - hat * missed[block, None])
            scores[block] = np.einsum("ij,ij->i", hat, second)
        return scores / (1 - leverage)


class TwoRoundRegression(ClassifierMixin, BaseEstimator):
    """Regress features onto the scores x, y1, y2 and z, and read the class off their signs.

    Each score is fitted only on the classes that it tells apart.

    Parameters
    ----------
    rounds
        2 as in the paper, or 1.
    n_features
        Choose this many features for each score, by forward selection on the training data.
    columns
        Or use these: a list of feature positions for each of the four scores.

    Attributes
    ----------
    matrix_
        The paper's coefficient matrix: a row per score, the intercept first. It is 4 x 441 for
        the 440 features.
    columns_
        The features in use for each score, in the order chosen.

    Notes
    -----
    The paper does not say what its second round changes. :func:`raise_targets` is our
    reconstruction.

    References
    ----------
    Xia, Ge, Wang and Pan (2012), PLoS ONE 7(6):e37653, equation 4.
    """

    def __init__(
        self,
        rounds: int = 2,
        n_features: int | None = None,
        columns: Sequence[Sequence[int]] | None = None,
    ) -> None:
        self.rounds = rounds
        self.n_features = n_features
        self.columns = columns

    def _dimensions(self, X: np.ndarray, y: np.ndarray, targets: Any) -> Iterator[_Dimension]:
        signs = sign_targets(y)
        targets = signs if targets is None else np.asarray(targets, dtype=float)
        if missing := [name for name in CLASSES if name not in y]:
            raise InputError(f"Xia's method needs all four classes, and {missing[0]} is missing")
        if not np.array_equal(np.sign(targets), signs):
            raise InputError("targets need a row per domain, with the signs of its class")
        if self.rounds not in (1, 2):
            raise InputError(f"rounds must be 1 or 2, not {self.rounds}")
        if self.n_features is not None and not 0 < self.n_features <= X.shape[1]:
            raise InputError(f"n_features must be from 1 to {X.shape[1]}, not {self.n_features}")
        for index, name in enumerate(DIMENSIONS):
            rows = np.flatnonzero(signs[:, index])
            columns = np.asarray(range(X.shape[1]) if self.columns is None else self.columns[index])
            features, aims = X[rows], targets[rows, index]
            if self.n_features is not None:
                columns = forward_selection(features, aims, self.n_features)
            if len(rows) <= len(columns) + 1:
                raise InputError(
                    f"score {name} has {len(rows)} domains for {len(columns) + 1} coefficients; "
                    "use more domains, or fewer features"
                )
            features = features.take(columns, axis=1)
            means = features.mean(axis=0)
            design = np.column_stack([np.ones(len(rows)), features - means])
            yield _Dimension(rows, columns, aims, design, means, _whitening(design))

    def fit(self, X: Any, y: Any, targets: Any = None) -> Self:
        """Fit both rounds. ``targets`` has a row of four per domain; the default is the signs."""
        X, y = validate_data(self, X, y, dtype=float)
        self.classes_ = np.unique(y)
        fits = [
            (each.coefficients(self.rounds, X.shape[1]), each.columns)
            for each in self._dimensions(X, y, targets)
        ]
        self.matrix_ = np.array([coefficients for coefficients, _ in fits])
        self.columns_ = [columns for _, columns in fits]
        return self

    def structure_scores(self, X: Any) -> np.ndarray:
        """Return x, y1, y2 and z for each domain."""
        check_is_fitted(self)
        return self.matrix_[:, 0] + validate_data(self, X, reset=False) @ self.matrix_[:, 1:].T

    def predict(self, X: Any) -> np.ndarray:
        """Return the class that the four scores name."""
        return classify(self.structure_scores(X))

    def jackknife_scores(self, X: Any, y: Any, targets: Any = None) -> np.ndarray:
        """Return each domain's four scores, exactly as refitting without it would give them.

        Chapter 11 derives the closed form. It cannot repeat a selection of features, so with
        ``n_features`` it refuses; pass ``columns`` to fix them.
        """
        if self.n_features is not None:
            raise InputError("the closed-form jackknife needs fixed columns, not n_features")
        X, y = validate_data(TwoRoundRegression(), X, y, dtype=float)
        scores = np.empty((len(X), 4))
        for index, each in enumerate(self._dimensions(X, y, targets)):
            coefficients = each.coefficients(self.rounds, X.shape[1])
            scores[:, index] = coefficients[0] + X @ coefficients[1:]
            scores[each.rows, index] = each.leave_one_out(self.rounds)
        return scores


def _whitening(design: np.ndarray) -> np.ndarray:
    gram = design.T @ design
    norms = np.sqrt(np.where(gram.diagonal() > 1e-20, gram.diagonal(), np.inf))
    values, vectors = np.linalg.eigh(gram / np.outer(norms, norms))
    real = values > 1e-11 * values[-1]  # the rest are features that follow from others
    return vectors[:, real] / np.sqrt(values[real]) / norms[:, None]
