"""``hits.csv.gz``: alignment hits among the benchmark domains, for the best-hit baseline."""

import numpy as np
import pandas as pd

from pscpred.datasets import load_benchmark_domains
from pscpred.identity import similar_pairs
from pscpred.stored import FOLDER

OUTPUTS = [FOLDER / "hits.csv.gz"]
MAX_EVALUE = 1e-3  # for one pair; against thousands of domains, several pass it by chance


def main() -> None:
    domains, tables = load_benchmark_domains(), []
    for _, part in domains.groupby(domains["set"] == "25PDB"):  # 25PDB is tested within itself
        pairs = similar_pairs(part["sequence"], progress=True, max_evalue=MAX_EVALUE)
        ids = {side: part["id"].to_numpy()[pairs[side]] for side in ("first", "second")}
        strength = -np.log10(pairs["evalue"].clip(lower=1e-300))
        tables.append(pd.DataFrame({**ids, "strength": strength.round(2)}))
    pd.concat(tables).to_csv(OUTPUTS[0], index=False, compression={"method": "gzip", "mtime": 0})
