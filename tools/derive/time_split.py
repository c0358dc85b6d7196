"""``time-split.csv``: the SCOPe 2.07 domains under 30% identity to everything earlier."""

import pandas as pd

from pscpred.datasets import load_astral, load_d1185, load_d8244
from pscpred.identity import similar_pairs
from pscpred.stored import FOLDER

OUTPUTS = [FOLDER / "time-split.csv"]


def main() -> None:
    sets = [load_astral(four_classes=False), load_d8244(), load_d1185()]
    earlier = pd.concat(sets)["sequence"].drop_duplicates()
    later = load_astral("2.07")
    later = later[~later["sequence"].isin(earlier)].reset_index(drop=True)
    pairs = similar_pairs(later["sequence"], earlier, progress=True)
    nearest = pairs.groupby("first")["identity"].max().reindex(later.index, fill_value=0.0)
    table = later[["id"]].assign(nearest_identity=nearest.round(4))
    table[nearest < 0.3].to_csv(OUTPUTS[0], index=False)
