"""What the two networks learn from: frames of ``sequence``, ``labels`` and a sampling ``weight``.

``fitting.py`` says what the letters of the labels mean. Labels travel along alignments to relatives
in Swiss-Prot, and whatever resembles a test sequence is left out.
"""

import re
from collections.abc import Iterable
from functools import cache
from zlib import crc32

import joblib
import numpy as np
import pandas as pd

from pscpred import CLASSES
from pscpred.alphabet import mask_unknown, problem
from pscpred.datasets import development_half, load_astral, load_benchmark_domains
from pscpred.fasta import read_fasta
from pscpred.identity import similar_pairs
from tools.derive import in_chunks
from tools.derive.chains import placed_domains
from tools.derive.homologues import hits, partners
from tools.derive.residue_sets import (
    caid_proteins,
    dssp_labelled_chains,
    flip_chains,
    tmbed_proteins,
)
from tools.derive.searches import clustered_swissprot
from tools.derive.structures import dssp_chains, traced_states

SHORTEST = 40
CLOSE = 0.28  # under the limit of 30%, since MMseqs2's alignments are not quite our own
SURE = 1e-3  # the E-value, over a whole search, under which a hit may carry labels


@cache
def proteins() -> list[str]:
    """Return Swiss-Prot, clustered at 70% identity, less the very short and the very long."""
    records = read_fasta(clustered_swissprot())
    return sorted(record.sequence for record in records if 40 <= len(record.sequence) <= 1500)


def traced_domains() -> pd.DataFrame:
    """Return the ASTRAL domains whose trace is as long as their sequence, with its ``labels``."""
    astral = load_astral(four_classes=False)
    astral["labels"] = astral["id"].map(traced_states())
    return astral[astral["labels"].str.len() == astral["sequence"].str.len()]


def set_aside(domains: pd.DataFrame) -> pd.Series:
    """Mark a fifth of D8244's development half, which the region network never sees."""
    return development_half(domains) & domains["id"].map(lambda i: crc32(i.encode()) % 5 == 0)


def _held_out_proteins() -> list[str]:
    sets = [load(p) for load in (tmbed_proteins, caid_proteins) for p in ("development", "test")]
    return pd.concat(sets)["sequence"].tolist()


def _without_repeats(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop each chain that shares half its words of ten residues with those before it."""
    seen: set[str] = set()
    kept = []
    for sequence in frame["sequence"]:
        words = {sequence[at : at + 10] for at in range(len(sequence) - 9)}
        kept.append(2 * len(words & seen) < len(words))
        seen |= words
    return frame[kept]


def unlike(frame: pd.DataFrame, tests: list[str]) -> pd.DataFrame:
    """Drop the rows that are at 30% identity to a test sequence, or cannot be aligned.

    MMseqs2 removes most of them quickly. It misses some, so every pair that is left is aligned.
    """
    found = hits(tests, frame["sequence"]).query("identity >= @CLOSE")
    frame = frame.drop(frame.index[found["target"].unique()])
    frame = frame[frame["sequence"].map(problem) == ""]

    def nearest(sequences: list[str]) -> list[float]:
        best = similar_pairs(tests, sequences).groupby("second")["identity"].max()
        return best.reindex(range(len(sequences)), fill_value=0).tolist()

    identities = in_chunks(f"nearest-{joblib.hash(tests)}", nearest, frame["sequence"], 3000)
    return frame[np.array(identities) < 0.3]


def _pieces_unlike(frame: pd.DataFrame, tests: list[str]) -> pd.DataFrame:
    """Cut out of each chain whatever resembles a test sequence, and return the pieces left."""
    free = [bytearray(b"1" * len(sequence)) for sequence in frame["sequence"]]
    for hit in hits(tests, frame["sequence"]).query("identity >= @CLOSE").itertuples():
        free[hit.target][hit.tstart : hit.tend] = bytes(hit.tend - hit.tstart)
    pieces = [
        (row.sequence[slice(*run.span())], row.labels[slice(*run.span())])
        for row, marks in zip(frame.itertuples(), free, strict=True)
        for run in re.finditer(b"1{%d,}" % (SHORTEST if all(marks) else 2 * SHORTEST), marks)
    ]
    return pd.DataFrame(pieces, columns=["sequence", "labels"])


def _relatives(frame: pd.DataFrame, most: int) -> pd.DataFrame:
    """Carry labels to the aligned stretches of Swiss-Prot, each from the row that fits it best."""
    found = hits(frame["sequence"], proteins())
    found = found[(found["evalue"] < SURE) & (found["tend"] - found["tstart"] >= SHORTEST)]
    labels, rows = frame["labels"].tolist(), []
    taken: dict[int, np.ndarray] = {}
    for hit in found.itertuples():
        used = taken.setdefault(hit.target, np.zeros(hit.tlen, bool))[hit.tstart : hit.tend]
        if used.mean() < 0.3:
            used[:] = True
            carried = np.array([*labels[hit.query], "?"])[partners(hit.cigar, hit.qstart)]
            rows.append(
                (hit.query, proteins()[hit.target][hit.tstart : hit.tend], "".join(carried))
            )
    table = pd.DataFrame(rows, columns=["parent", "sequence", "labels"])
    return table.sample(frac=1, random_state=0).groupby("parent").head(most).sort_values("parent")


def _shared_weight(relatives: pd.DataFrame) -> pd.Series:
    """Let a large family count for more than a small one, but far less than in proportion."""
    return relatives.groupby("parent")["parent"].transform("size") ** -0.5


def _tidied(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    frame = pd.concat(parts, ignore_index=True)[["sequence", "labels", "weight"]]
    return frame.assign(sequence=frame["sequence"].map(mask_unknown))


def structure_lessons() -> pd.DataFrame:
    """Return secondary structure, outside every benchmark. ``solved`` marks the real structures."""
    benchmarks = load_benchmark_domains()
    tests = [*benchmarks["sequence"].drop_duplicates(), *_held_out_proteins()]
    traced = traced_domains()
    with_direction = [
        traced[~traced["sequence"].isin(tests)][["sequence", "labels"]],
        pd.DataFrame([chain[:2] for chain in dssp_chains()], columns=["sequence", "labels"]),
    ]
    chains = pd.concat([*with_direction, dssp_labelled_chains(), flip_chains()])
    chains = _pieces_unlike(_without_repeats(chains), tests).assign(weight=1.0)
    relatives = _relatives(chains, most=60)
    relatives["weight"] = _shared_weight(relatives)
    both = _tidied([chains, relatives]).assign(solved=lambda frame: frame.index < len(chains))
    kept = unlike(both, tests)
    # A relative goes with its parent, whose labels it carries.
    orphans = len(chains) + np.flatnonzero(~relatives["parent"].isin(kept.index))
    return kept.drop(orphans, errors="ignore").reset_index(drop=True)


def _domain_labels(length: int, name: str) -> str:
    letter = "abcd"[CLASSES.index(name)]
    return letter.upper() + letter * (length - 1)


def _proteins_with_domains(domains: pd.DataFrame, found: pd.DataFrame, most: int) -> pd.DataFrame:
    """Mark, in whole proteins, each stretch that matches most of a labelled domain."""
    found = found[
        (found["evalue"] < SURE) & (found["qend"] - found["qstart"] >= 0.75 * found["qlen"])
    ]
    labels: dict[int, np.ndarray] = {}
    parents: dict[int, int] = {}
    for hit in found.itertuples():
        marks = labels.setdefault(hit.target, np.full(hit.tlen, "?"))
        # An alignment stops short of a domain's ends, so it is stretched to meet them.
        start, stop = max(hit.tstart - hit.qstart, 0), hit.tend + hit.qlen - hit.qend
        free = start + np.flatnonzero(marks[start:stop] == "?")
        if len(free) >= 0.85 * len(marks[start:stop]) and np.ptp(free) < len(free):
            marks[free] = list(_domain_labels(len(free), domains["class"][hit.query]))
            parents[hit.target] = hit.query
    rows = [(parent, proteins()[n], "".join(labels[n])) for n, parent in parents.items()]
    table = pd.DataFrame(rows, columns=["parent", "sequence", "labels"])
    table = table[table["sequence"].str.len() <= 1000].sample(frac=1, random_state=0)
    return table.groupby("parent").head(most).sort_values("parent")


def _track_proteins() -> pd.DataFrame:
    """Return the training parts of TMbed and CAID. Short loops join the membrane's crossings."""
    tmbed, caid = tmbed_proteins("training"), caid_proteins("training")
    kinds = tmbed["labels"].str.translate(str.maketrans("HhBbS12U", "mmmmsww?"))
    kinds = kinds.str.replace("(?<=m)[w?]{1,50}(?=m)", lambda run: "m" * len(run[0]), regex=True)
    order = caid["labels"].str.translate(str.maketrans("10-", "xo?"))
    return pd.concat([tmbed.assign(labels=kinds), caid.assign(labels=order)], ignore_index=True)


def region_lessons() -> pd.DataFrame:
    """Return domains, membrane crossings, signal peptides and disorder in whole proteins.

    Only D8244 lends its classes. All is filtered against the blind domains, those set aside, the
    proteins that hold either, and the held-out proteins of TMbed and CAID.
    """
    domains, placed = load_benchmark_domains(), placed_domains()
    blind = domains["set"].isin(["D1185", "time split"])
    aside = (domains["set"] == "D8244") & set_aside(domains)
    holders = placed["sequence"][placed["id"].isin(domains["id"][blind | aside])]
    tests = [*domains["sequence"][blind | aside], *holders.unique(), *_held_out_proteins()]

    usable = (domains["set"] == "D8244") & ~aside & ~domains["sequence"].str.contains("X")
    found = hits(domains["sequence"], proteins())
    near = found["target"][(blind | aside).to_numpy()[found["query"]] & (found["identity"] >= 0.3)]
    found = found[usable.to_numpy()[found["query"]] & ~found["target"].isin(near)]
    whole = _proteins_with_domains(domains, found, most=25)
    cut = domains[usable].assign(weight=1.0)
    cut["labels"] = list(map(_domain_labels, cut["sequence"].str.len(), cut["class"]))

    tracks = _track_proteins()
    rare = tracks["labels"].str.contains("[msx]")
    tracks["weight"] = np.where(rare, 4.0, 0.5)
    relatives = _relatives(tracks[tracks["labels"].str.contains("[mx]")], most=15)
    shared = [part.assign(weight=_shared_weight(part)) for part in (whole, relatives)]
    return unlike(_tidied([cut, tracks, *shared]), tests).reset_index(drop=True)
