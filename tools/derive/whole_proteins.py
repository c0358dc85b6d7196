"""Chapter 17's results: the regions that both methods find in the proteins of each test.

No kernel has seen the domains that it is tested on, except for the named examples, which show the
bundled models as a user meets them. ESM-2 is slow, so ``esm`` gets a random sample of most tests.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from pscpred import CLASSES
from pscpred.datasets import load_astral, load_benchmark_domains
from pscpred.downloads import fetch
from pscpred.fasta import read_fasta
from pscpred.methods import fit_model, frame_features, method_named
from pscpred.methods.esm import combine, pool
from pscpred.methods.esm.windows import OVERLAP, joined
from pscpred.methods.kernel import KernelMethod, KernelModel
from pscpred.methods.regions import Region, verdict
from pscpred.model_files import Model, bundled_model
from pscpred.profiles.esm import WINDOW, windows
from pscpred.stored import FOLDER, load_matrix
from tools.derive.chains import blind_chains, matches, shuffled
from tools.derive.residue_sets import caid_proteins, tmbed_proteins
from tools.derive.windows import CachedEsm

OUTPUTS = [
    FOLDER / name
    for name in ("regions.csv.gz", "placed-domains.csv", "disordered.csv", "src-contacts.npz")
]
METHODS: dict[str, Any] = {"sequence": method_named("sequence"), "esm": CachedEsm()}
LONGEST = 2500  # of the chains that hold a blind domain
ESM_SAMPLES = {"ready-cut": 900, "shuffled": 200, "E. coli": 300, "membrane": 0}  # the rest whole
COLUMNS = ["start", "end", "class", "probability"]


def _frame(path: Any) -> pd.DataFrame:
    return pd.DataFrame(read_fasta(path))[["id", "sequence"]]


def _in_random_order(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.sample(frac=1, random_state=0)


def blind_domains() -> pd.DataFrame:
    """Return D1185 and the time split, in a random order."""
    return _in_random_order(load_benchmark_domains().query("set in ['D1185', 'time split']"))


@cache
def ecoli() -> pd.DataFrame:
    """Return the proteome, by accession, in a random order."""
    proteome = _frame(fetch("ecoli-k12.fasta"))
    return _in_random_order(proteome.assign(id=proteome["id"].str.split("|").str[1]))


def ecoli_domains() -> pd.DataFrame:
    """Place ASTRAL 2.07 in the proteome. A discontinuous domain has a row for each fragment."""
    astral = load_astral("2.07", four_classes=False)
    parts: dict[str, str] = {}
    for name, sequence, description in astral[["id", "sequence", "description"]].to_numpy():
        fragments = sequence.split("X") if "," in description.split()[0] else [sequence]
        parts |= {f"{name}/{len(fragments)}/{n}": part for n, part in enumerate(fragments) if part}
    placed = matches(parts, fetch("ecoli-k12.fasta")).drop_duplicates("id").drop(columns="bits")
    name, needed, _ = placed["id"].str.split("/", expand=True).T.to_numpy()
    placed = placed.assign(id=name)
    whole = placed.groupby(["id", "chain"])["start"].transform("size") == needed.astype(int)
    return placed[whole].sort_values(["chain", "start"])


@cache
def model(method: str, test: str) -> Model:
    """Return a model that has seen no domain of a test."""
    if test == "examples":
        return bundled_model(method)
    frame = load_benchmark_domains()
    if test == "E. coli":
        own = matches(dict(frame[["id", "sequence"]].to_numpy()), fetch("ecoli-k12.fasta"))
        frame = frame[~frame["id"].isin(own["id"]) & (frame["set"] != "25PDB")]
    elif test == "blind chains":
        frame = frame[frame["set"] == "D8244"]
    else:
        return model(method, "blind chains")
    if method == "esm":
        return fit_model(frame, method, load_matrix("embedding", frame["id"]))
    return fit_model(frame, method, frame_features(frame, method)[0])


@cache
def tests() -> dict[str, pd.DataFrame]:
    """Return each test's ``id`` and ``sequence``, in the order from which samples are taken."""
    chains = blind_chains()[["chain", "sequence"]].drop_duplicates().rename(columns={"chain": "id"})
    disordered = caid_proteins("test")
    disordered = disordered[disordered["labels"].str.contains("1{50}")]
    broken = ecoli_domains().pipe(lambda placed: placed["chain"][placed["id"].duplicated()])
    return {
        "blind chains": chains[chains["sequence"].str.len() <= LONGEST],
        "ready-cut": blind_domains(),
        "shuffled": shuffled(blind_domains()),
        "membrane": tmbed_proteins("test"),
        "disordered": disordered[disordered["sequence"].str.len() <= WINDOW],
        "E. coli": ecoli(),
        "discontinuous": ecoli()[ecoli()["id"].isin(broken)],
        "examples": _frame(FOLDER / "whole-proteins.fasta"),
    }


def _slice_features(sequence: str, start: int, stop: int) -> np.ndarray:
    """Describe part of a chain from the reading of all of it; a long part, window by window."""
    cover, method = windows(sequence, OVERLAP), METHODS["esm"]
    readings = dict(zip(cover, method.read([*cover.values()]), strict=True))
    parts = windows(sequence[start:stop], OVERLAP).items()
    read = [joined(readings, start + at, start + at + len(part)) for at, part in parts]
    return method.scaling(np.mean([combine([*map(pool, s)], contacts) for s, contacts in read], 0))


def _as_one_domain(method: str, fitted: Model, spans: Sequence[tuple]) -> list[tuple]:
    if method == "esm":
        features = np.array([_slice_features(s, start - 1, end) for s, start, end in spans])
    else:
        features = METHODS[method].features([s[start - 1 : end] for s, start, end in spans])
    chances = KernelModel(**fitted.arrays).probabilities(features)
    return [
        (*span[1:], fitted.classes[row.argmax()], row.max())
        for span, row in zip(spans, chances, strict=True)
    ]


def results(method: str, test: str, proteins: pd.DataFrame) -> Iterator[tuple]:
    """Yield rows of a ``way``, an id and a region.

    The ways are each chain's ``verdict`` and its ``regions``; the ``whole`` chain taken as one
    domain; and each known domain classified between its ``true ends``.
    """
    finder: KernelMethod = METHODS[method]
    fitted = model(method, "E. coli" if test == "discontinuous" else test)
    for at in range(0, len(proteins), 50):
        ids, sequences = (proteins[column][at : at + 50].tolist() for column in ("id", "sequence"))
        found = finder.regions(fitted, sequences)
        for name, sequence, regions in zip(ids, sequences, found, strict=True):
            overall = Region(1, len(sequence), *verdict(regions))
            for way, (*place, chances) in [("verdict", overall), *zip(repeat("regions"), regions)]:
                yield way, name, *place, max(chances, default=np.nan)
        if test not in ("E. coli", "discontinuous", "disordered"):
            whole = _as_one_domain(method, fitted, [(s, 1, len(s)) for s in sequences])
            yield from (("whole", name, *row) for name, row in zip(ids, whole, strict=True))
    if test == "blind chains":
        placed = blind_chains().loc[lambda frame: frame["chain"].isin(proteins["id"])]
        given = _as_one_domain(method, fitted, placed[["sequence", "start", "end"]].to_numpy())
        yield from (("true ends", c, *row) for c, row in zip(placed["chain"], given, strict=True))


def _disordered_stretches(regions: pd.DataFrame) -> pd.DataFrame:
    """Give the share of each disordered stretch of 50 or more that lies in a predicted domain."""
    rows = []
    for method, found in regions.query("test == 'disordered' and way == 'regions'").groupby(
        "method"
    ):
        domains = found[found["class"].isin(CLASSES)]
        for name, labels in tests()["disordered"][["id", "labels"]].to_numpy():
            covered = np.zeros(len(labels))
            for start, end in domains.loc[domains["id"] == name, ["start", "end"]].to_numpy():
                covered[start - 1 : end] = 1
            runs = re.finditer("1{50,}", labels)
            rows += [(method, name, covered[slice(*run.span())].mean()) for run in runs]
    return pd.DataFrame(rows, columns=["method", "id", "share in domains"])


def main() -> None:
    rows = []
    for test, proteins in tests().items():
        for method, chosen in (("sequence", proteins), ("esm", proteins[: ESM_SAMPLES.get(test)])):
            rows += [(test, method, *row) for row in results(method, test, chosen) if len(chosen)]
    regions = pd.DataFrame(rows, columns=["test", "method", "way", "id", *COLUMNS])
    regions.round(3).to_csv(OUTPUTS[0], index=False, compression={"method": "gzip", "mtime": 0})
    blind = blind_chains()[["id", "chain", "start", "end"]]
    placed = {"blind chains": blind, "E. coli": ecoli_domains()}
    pd.concat(placed, names=["test"]).reset_index(0).to_csv(OUTPUTS[1], index=False)
    _disordered_stretches(regions).round(3).to_csv(OUTPUTS[2], index=False)
    [(_, contacts)] = METHODS["esm"].read([tests()["examples"]["sequence"][0]])
    np.savez_compressed(OUTPUTS[3], contacts=contacts * (contacts > 0.02))
