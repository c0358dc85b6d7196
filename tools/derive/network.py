"""The two networks of ``pscpred.methods``, their scores, and the scaling of ``sequence``."""

import joblib
import numpy as np
import pandas as pd

from pscpred.alphabet import batches, encode
from pscpred.datasets import load_astral, load_benchmark_domains, load_d8244
from pscpred.labelled.kin import superfamilies
from pscpred.methods.base import BUNDLED
from pscpred.methods.network import CURRENT, STATES, Network, load_network, read_residues
from pscpred.methods.sequence import feature_blocks
from pscpred.profiles import BACKGROUND, BLOSUM62
from pscpred.stored import FOLDER
from tools.derive import WORK, fitting
from tools.derive.fitting import Plan
from tools.derive.homologues import hits
from tools.derive.lessons import SURE, region_lessons, structure_lessons, traced_domains
from tools.derive.scaling import fit_scaling

OUTPUTS = [
    BUNDLED / f"{CURRENT}.npz",
    BUNDLED / "regions.npz",
    FOLDER / "network-scores.csv",
    FOLDER / "network-relatives.csv",
]
DIRECTIONS = Plan(4, 96, 96, (1, 2, 4, 8, 16, 1), 450, 12_000, 0.1, 0.3, 4e-3)
STRUCTURE = Plan(4, 128, 128, (1, 2, 4, 1, 8, 2, 16, 1), 5000, 18_000, 0.0, 0.12, 3e-3)
REGIONS = Plan(2, 96, 96, (1, 2, 4, 8, 16, 1, 4, 1), 2000, 24_000, 0.0, 0.05, 3e-3)
SHARES = {  # of the variance, by block; chosen on the development half of D8244
    "length": 1,
    "composition": 0.3,
    "contents": 1,
    "order": 1,
    "position": 1,
    "composition by state": 0.5,
    "network mean": 2,
}
_remembered = joblib.Memory(WORK / "networks", verbose=0).cache


def packed(lessons: pd.DataFrame) -> dict[str, np.ndarray]:
    """Turn lessons into the plain arrays that training takes."""
    return {
        "codes": encode("".join(lessons["sequence"])).copy(),
        "labels": np.frombuffer("".join(lessons["labels"]).encode(), np.uint8).copy(),
        "lengths": lessons["sequence"].str.len().to_numpy(),
        "weights": lessons["weight"].to_numpy(np.float32),
        "swaps": (BACKGROUND * 2 ** (BLOSUM62 / 2)).astype(np.float32),
    }


def _halves(weights: fitting.Weights) -> dict[str, np.ndarray]:
    return {name: weights[name].cpu().numpy().astype(np.float16) for name in Network._fields}


def save_with_scaling(structure: fitting.Weights, solved: list[str]) -> None:
    """Store the first network, and with it the scaling that gives each block its share."""
    np.savez(OUTPUTS[0], allow_pickle=False, **_halves(structure))
    load_network.cache_clear()
    parts = [feature_blocks(read_residues(batch)) for batch in batches(solved[::3])]
    scaling = fit_scaling({name: np.vstack([p[name] for p in parts]) for name in SHARES}, SHARES)
    np.savez_compressed(OUTPUTS[0], allow_pickle=False, **_halves(structure), **scaling._asdict())


def score(chains: pd.DataFrame, network: str) -> dict[str, float]:
    """Give the percentage of residues called rightly as helix, strand or other."""
    readings = [r for b in batches(chains["sequence"].tolist()) for r in read_residues(b, network)]
    merged = np.array([0, 1, 1, 2])
    called = (np.concatenate([r.states for r in readings]) @ np.eye(3)[merged]).argmax(axis=1)
    right = called == merged[[STATES.index(state) for state in "".join(chains["labels"])]]
    return {"domains": len(chains), "residues right": round(100 * right.mean(), 1)}


def relatives(solved: list[str]) -> pd.DataFrame:
    """Say, for each benchmark domain with a SCOP code, if its superfamily has a training structure.

    Few of those structures have a code. So a superfamily counts if any of its domains, in either
    release of ASTRAL, aligns with one of them over half the length of the shorter.
    """
    benchmarks = load_benchmark_domains().query("sccs != ''")
    releases = [load_astral(four_classes=False), load_astral("2.07", four_classes=False)]
    coded = pd.concat(releases).drop_duplicates(["sequence", "sccs"])
    found = hits(solved, coded["sequence"])
    covered = (found["tend"] - found["tstart"]) / found[["qlen", "tlen"]].min(axis=1)
    seen = superfamilies(coded.iloc[found["target"][(found["evalue"] < SURE) & (covered >= 0.5)]])
    return benchmarks[["id"]].assign(related=np.isin(superfamilies(benchmarks), seen))


def store_scores(solved: pd.DataFrame) -> None:
    """Score the first network, on traced domains."""
    traced, related = traced_domains(), relatives(solved["sequence"].tolist())
    related.to_csv(OUTPUTS[3], index=False)
    tested = traced[traced["id"].isin(load_d8244()["id"])]
    parts = {
        "training": traced[traced["sequence"].isin(solved["sequence"])],
        "D8244": tested,
        "D8244, no relative": tested[tested["id"].isin(related["id"][~related["related"]])],
    }
    rows = [{"set": name, **score(part, CURRENT)} for name, part in parts.items()]
    pd.DataFrame(rows).to_csv(OUTPUTS[2], index=False)


def main() -> None:
    lessons = structure_lessons()
    parallel = _remembered(fitting.strand_directions)(packed(lessons), DIRECTIONS)
    structure = _remembered(fitting.structure_network)(packed(lessons), parallel, STRUCTURE)
    regions = _remembered(fitting.region_network)(packed(region_lessons()), structure, REGIONS)
    solved = lessons[lessons["solved"]]
    save_with_scaling(structure, solved["sequence"].tolist())
    np.savez_compressed(OUTPUTS[1], allow_pickle=False, **_halves(regions))
    store_scores(solved)
