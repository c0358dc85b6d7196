"""Check a benchmark for the flaws of chapters 2 and 13: redundancy, conflicts and leakage."""

import base64
from dataclasses import dataclass

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns

from pscpred import InputError, identity, metrics, protocols
from pscpred.datasets import class_counts
from pscpred.labelled import named_classes, training_classes
from pscpred.labelled.kin import related_pairs
from pscpred.labelled.labels import parse_class
from pscpred.methods import classifier, frame_features
from pscpred.prediction.pages import render
from pscpred.report import plots

_PRINTED, _LISTED = 10, 200  # rows of a long table in the text, and in the page
_HEADER = ["id", "class", "sccs", "description", "sequence"]


@dataclass(frozen=True)
class Audit:
    """What :func:`audit` found. Print it, or save :meth:`html`.

    Attributes
    ----------
    summary
        Counts of similar pairs and groups, conflicts and leaks.
    records
        A row per sequence, under the frame's index: its ``group``; whether to ``keep`` it, so that
        no two kept are similar and none is similar to the other set; its nearest relatives; and its
        ``fold``, of the ten that :func:`~pscpred.evaluation.evaluate` makes by default.
    conflicts
        Similar pairs whose classes differ.
    leaks
        Each sequence that is similar to one in the other set, with the closest.
    accuracy
        By method: under a random split, with similar sequences held out together, and the fall.
        Empty if the set is too small or has no labels, and then ``untested`` says why.
    """

    frame: pd.DataFrame
    pairs: pd.DataFrame
    threshold: float
    summary: dict[str, int]
    conflicts: pd.DataFrame
    leaks: pd.DataFrame
    accuracy: dict[str, dict[str, metrics.Estimate]]
    untested: str
    records: pd.DataFrame
    against: pd.DataFrame | None

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the findings as tables, by title."""
        counts = class_counts(self.frame) if "class" in self.frame else pd.Series(dtype=int)
        balance = {"sequences": counts, "share (%)": (100 * counts / counts.sum()).round(1)}
        groups = self.records.groupby("group")["id"].agg(size="size", members=_brief).reset_index()
        groups = groups[groups["size"] > 1].sort_values("size", ascending=False, kind="stable")
        left_out = [
            (each.attrs.get("name", ""), *row)
            for each in (self.frame, self.against)
            if each is not None
            for row in each.attrs.get("left_out", [])
        ]
        tables = {
            f"Redundancy at {100 * self.threshold:g}% identity or more": pd.DataFrame(
                self.summary.items(), columns=["measure", "count"]
            ),
            "Class balance": pd.DataFrame(balance).reset_index(),
            "Accuracy (%), 10-fold, with 95% intervals": pd.DataFrame(self.accuracy)
            .map(str)
            .reset_index(names="split"),
            "Groups of similar sequences": groups,
            "Similar pairs whose classes differ": self.conflicts,
            "Sequences with a similar one in the other set": self.leaks,
            "Records left out": pd.DataFrame(left_out, columns=["file", "id", "reason"]),
        }
        return {title: table for title, table in tables.items() if len(table)}

    def __str__(self) -> str:
        parts = []
        for title, table in self.tables().items():
            brief = table.head(_PRINTED).filter(regex="^(?!.*description)")
            more = f"\n... and {len(table) - _PRINTED:,} more" if len(table) > _PRINTED else ""
            parts.append(f"{title}\n{brief.to_string(index=False, max_colwidth=60)}{more}")
        return "\n\n".join(filter(None, [*parts, self.untested]))

    @mpl.rc_context()  # the book's style must not outlast the call
    def html(self, name: str = "") -> str:
        """Return one self-contained page, with chapter 2's plots."""
        grid, axes = plots.subplots(height=5.6)
        classes = self.frame.get("class", ["all"] * len(self.frame))
        image = plots.identity_map(axes, self.pairs, classes)
        grid.colorbar(image, label="identity (%)", shrink=0.7)
        grid.legend(loc="outside lower center", ncols=4)
        bars, axes = plots.subplots()
        nearest = identity.nearest_identity(self.pairs, len(self.frame))
        sns.histplot(100 * nearest, bins=range(0, 101, 10), ax=axes)
        axes.set(xlabel="identity to the nearest relative (%; 0 if none)", ylabel="sequences")
        figures = {
            "Identity of each pair, sorted by class; a large set is thinned to 400. Dark blocks "
            "on the diagonal are groups of near copies.": grid,
            "How close each sequence comes to its nearest relative in the set.": bars,
        }
        pictures = {text: base64.b64encode(plots.png(f)).decode() for text, f in figures.items()}
        values = {"tables": self.tables(), "untested": self.untested, "most": _LISTED}
        name = name or self.frame.attrs.get("name", "your set")
        other = "" if self.against is None else self.against.attrs.get("name", "another set")
        names = {"name": name, "other": other, "percent": f"{100 * self.threshold:g}"}
        return render("report/audit.html", pictures=pictures, **names, **values)

    def listing(self) -> pd.DataFrame:
        """Return ``records`` as the command writes them, followed by those that were left out."""
        left_out = pd.DataFrame(self.frame.attrs.get("left_out", []), columns=["id", "note"])
        rows = pd.concat([self.records.astype(object), left_out], ignore_index=True)
        return rows.assign(keep=np.where(rows["keep"].eq(True), "keep", "drop"))

    def filtered(self) -> str:
        """Return the sequences to keep as FASTA text, with any class after the id."""
        kept = self.frame[self.records["keep"].to_numpy()].reindex(columns=_HEADER).fillna("")
        entries = []
        for name, label, sccs, more, sequence in kept.itertuples(index=False):
            label = sccs if sccs and parse_class(sccs) == label else label
            header = ["_".join(str(name).split()), *f"{label} {more}".split()]
            entries.append(f">{' '.join(header)}\n{sequence}\n")
        return "".join(entries)


def audit(
    frame: pd.DataFrame, against: pd.DataFrame | None = None, threshold: float = 0.3, jobs: int = -1
) -> Audit:
    """Audit a set, labelled or not, and its overlap with the set ``against``.

    Sequences are *similar* at ``threshold`` identity or more.
    """
    frame, against = _with_names(frame), None if against is None else _with_names(against)
    across = None if against is None else related_pairs(frame, against, jobs=jobs)
    pairs, size = related_pairs(frame, jobs=jobs), len(frame)
    summary = identity.redundancy(pairs, size, threshold)
    groups = identity.similarity_groups(pairs, size, threshold)
    y = frame["class"].to_numpy(str) if "class" in frame else np.full(size, "")
    folds = protocols.fold_numbers(protocols.splits(y, groups, min(10, summary["groups"])))
    records = frame.filter(["id", "class"]).reset_index(drop=True)
    records = records.assign(group=groups + 1, fold=folds, keep=True)
    swapped = pairs.rename(columns={"first": "second", "second": "first"})
    records = records.join(_nearest(pd.concat([_best(pairs), _best(swapped)]), frame, ""))

    codes = pd.factorize(y)[0]
    differ = (pairs["identity"] >= threshold) & (codes[pairs["first"]] != codes[pairs["second"]])
    conflicts = _named(pairs[differ], frame, frame)
    if "class" in frame:
        summary["similar pairs whose classes differ"] = len(conflicts)

    leaks = conflicts[:0]
    if across is not None:
        records = records.join(_nearest(across, against, " in the other set"))
        across = across[across["identity"] >= threshold]
        records["keep"] = ~records.index.isin(across["first"])
        leaks = _named(_best(across), frame, against)
        summary["similar to one in the other set"] = len(leaks)
        summary["in the other set, similar to one here"] = across["second"].nunique()

    clean = records["keep"].to_numpy()
    among = pairs[clean[pairs["first"]] & clean[pairs["second"]]]
    records["keep"] = clean & identity.identity_filter(among, size, threshold)
    records = records.set_axis(frame.index).assign(sequence=frame["sequence"])
    summary["left after filtering"] = int(records["keep"].sum())
    try:
        accuracy, untested = _accuracy(frame, groups), ""
    except InputError as error:
        cause = error if "class" in frame else "the set has no labels"
        accuracy, untested = {}, f"Accuracy was not tested: {cause}."
    found = summary, conflicts, leaks, accuracy, untested, records
    return Audit(frame, pairs, threshold, *found, against)


def _with_names(frame: pd.DataFrame) -> pd.DataFrame:
    """Number the records if they have no ids, and give each class one spelling."""
    frame = frame.assign(id=frame.get("id", range(1, len(frame) + 1)))
    return frame.assign(**{"class": named_classes(frame["class"])}) if "class" in frame else frame


def _best(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.sort_values("identity", ascending=False, kind="stable").drop_duplicates("first")


def _nearest(pairs: pd.DataFrame, seconds: pd.DataFrame, where: str) -> pd.DataFrame:
    best = _best(pairs).set_index("first")
    ids, percent = seconds["id"].to_numpy(object)[best["second"]], (100 * best["identity"]).round(1)
    return pd.DataFrame({f"nearest{where}": ids, f"identity{where} (%)": percent})


def _brief(ids: pd.Series) -> str:
    return ", ".join(map(str, ids.head(30))) + ", ..." * (len(ids) > 30)


def _named(pairs: pd.DataFrame, firsts: pd.DataFrame, seconds: pd.DataFrame) -> pd.DataFrame:
    pairs = pairs.sort_values("identity", ascending=False, kind="stable")
    columns = {"identity (%)": (100 * pairs["identity"]).round(1).to_numpy()}
    for side, frame, prefix in (("first", firsts, ""), ("second", seconds, "other ")):
        for name in ("id", "class", "description"):
            if name in frame and frame[name].ne("").any():
                columns[prefix + name] = frame[name].to_numpy()[pairs[side]]
    return pd.DataFrame(columns)


def _accuracy(frame: pd.DataFrame, groups: np.ndarray) -> dict[str, dict[str, metrics.Estimate]]:
    y = training_classes(frame)
    schemes, found = (protocols.splits(y), protocols.splits(y, groups)), {}
    for method in ("gu", "sequence"):
        X = frame_features(frame, method)[0]
        mixed, apart = protocols.cross_validate(classifier(method, len(y)), X, y, *schemes)
        found[method] = {
            "at random": metrics.accuracy_interval(y, mixed, groups),
            "similar held out together": metrics.accuracy_interval(y, apart, groups),
            "fall (points)": metrics.paired_gain(y, mixed, apart, groups),
        }
    return found
