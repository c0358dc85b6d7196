"""Every method of the book, and two baselines, set up to face the same tests."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from pscpred.composition import Autocorrelation, Composition
from pscpred.describe import describe
from pscpred.evaluation import cross_validate
from pscpred.methods import classifier
from pscpred.protocols import Split
from pscpred.rules import ComponentCoupled
from pscpred.stored import load_matrix, load_table
from pscpred.targets import domain_targets
from pscpred.xia import TwoRoundRegression


class BestHit(ClassifierMixin, BaseEstimator):
    """Give a domain the class of its best alignment hit in training, or else the commonest class.

    It works on row numbers. ``hits`` has a row per pair: ``first``, ``second`` and ``strength``.
    """

    def __init__(self, hits: pd.DataFrame) -> None:
        self.hits = hits

    def fit(self, X: Any, y: Any) -> Self:
        """Note the class of the strongest training hit of every domain."""
        known, self.classes_ = pd.Series(np.asarray(y), np.asarray(X)), np.unique(y)
        turned = self.hits.rename(columns={"first": "second", "second": "first"})
        both = pd.concat([self.hits, turned]).sort_values(["strength", "second"])
        best = both[both["second"].isin(known.index)].groupby("first")["second"].last()
        self.answers_, self.commonest_ = best.map(known), known.mode()[0]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return each domain's class."""
        return self.answers_.reindex(X).fillna(self.commonest_).to_numpy(str)


class Contender(NamedTuple):
    """A classifier, with the features and the classes of every domain of one frame."""

    model: Any
    features: np.ndarray
    classes: np.ndarray
    targets: np.ndarray | None = None

    def _extras(self, rows: Any) -> dict[str, np.ndarray]:
        return {} if self.targets is None else {"targets": self.targets[rows]}

    def with_few_features(self) -> "Contender":
        """Let Xia's regression select 120 features, as the paper does for a small set."""
        if not isinstance(self.model, TwoRoundRegression):
            return self
        return self._replace(model=TwoRoundRegression(n_features=120))

    def within(self, rows: Any, *schemes: list[Split]) -> list[np.ndarray]:
        """Cross-validate within some rows, once for each list of splits of them."""
        X, y = self.features[rows], self.classes[rows]
        return cross_validate(self.model, X, y, *schemes, **self._extras(rows))

    def across(self, train: Any, test: Any) -> np.ndarray:
        """Train on some rows, and predict others."""
        X, y = self.features[train], self.classes[train]
        return clone(self.model).fit(X, y, **self._extras(train)).predict(self.features[test])


def contenders(domains: pd.DataFrame) -> dict[str, Contender]:
    """Set up each method for rows of :func:`pscpred.datasets.load_benchmark_domains`."""
    ids, sequences, y = domains["id"], domains["sequence"].tolist(), domains["class"].to_numpy(str)
    hits, row = load_table("hits.csv.gz"), pd.Series(np.arange(len(ids)), ids)
    hits = hits.assign(first=hits["first"].map(row), second=hits["second"].map(row)).dropna()
    log_length = np.log([[len(sequence)] for sequence in sequences])
    targets = domain_targets(domains)
    parts = {
        "length alone": (QuadraticDiscriminantAnalysis(), log_length),
        "best hit": (BestHit(hits.astype({"first": int, "second": int})), row.to_numpy()),
        "autocorrelation": (ComponentCoupled(), Autocorrelation(lags=20).transform(sequences)),
        "composition": (ComponentCoupled(), Composition().transform(sequences)),
        "Gu": (classifier("gu"), describe("gu", sequences)),
        "Xia, MMseqs2": (TwoRoundRegression(), load_matrix("features-mmseqs", ids)),
        "Xia, ESM-2": (TwoRoundRegression(), load_matrix("features-esm", ids)),
        "sequence": (classifier("sequence"), describe("sequence", sequences)),
        "esm": (classifier("esm"), load_matrix("embedding", ids)),
    }
    return {
        name: Contender(model, X, y, targets if name.startswith("Xia") else None)
        for name, (model, X) in parts.items()
    }
