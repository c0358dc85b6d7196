"""``astral-pairs.csv``: the similar pairs among the four classes of ASTRAL 1.75B."""

from pscpred.datasets import load_astral
from pscpred.identity import similar_pairs
from pscpred.stored import FOLDER

OUTPUTS = [FOLDER / "astral-pairs.csv"]


def main() -> None:
    astral = load_astral()
    pairs = similar_pairs(astral["sequence"], progress=True)
    for side in ("first", "second"):
        pairs[side] = astral["id"].to_numpy()[pairs[side]]
    pairs.drop(columns="evalue").round(5).to_csv(OUTPUTS[0], index=False)
