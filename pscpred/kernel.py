"""The arithmetic of the two newer methods: a vote of the training domains, weighted by nearness."""

from typing import NamedTuple

import numpy as np


def nearness(one: np.ndarray, other: np.ndarray, gamma: float) -> np.ndarray:
    """Return the Gaussian kernel, exp(-gamma * distance squared), of every pair of rows.

    >>> nearness(np.array([[0.0]]), np.array([[0.0], [1.0]]), 1.0).round(2).tolist()
    [[1.0, 0.37]]
    """
    values = one @ other.T
    values *= 2 * gamma
    values -= gamma * np.einsum("ij,ij->i", one, one)[:, None]
    values -= gamma * np.einsum("ij,ij->i", other, other)
    return np.exp(values, out=values)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Turn each row of scores into probabilities."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


class KernelModel(NamedTuple):
    """A fitted vote. The training domains' features are ``support * steps``."""

    support: np.ndarray
    steps: np.ndarray
    weights: np.ndarray  # a row per training domain, a column per class
    gamma: np.ndarray
    sharpness: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Return each class's vote for each row of features."""
        support, rows = self.support * self.steps, features.astype(np.float32)
        blocks = np.split(rows, range(256, len(rows), 256))
        votes = [nearness(block, support, float(self.gamma)) @ self.weights for block in blocks]
        return np.concatenate(votes).astype(float)

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """Return calibrated probabilities, a column per class."""
        return softmax(self.sharpness * self.scores(features))


def packed(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Round training features to small whole numbers of steps, which keeps a model file small.

    A step is a third of a standard deviation, so rounding adds 1% to the variance.
    """
    steps = np.maximum(features.std(axis=0) / 3, np.abs(features).max(axis=0) / 127)
    steps = np.maximum(steps, 1e-9).astype(np.float32)
    return np.round(features / steps).astype(np.int8), steps
