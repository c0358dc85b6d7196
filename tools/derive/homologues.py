"""Quick searches with MMseqs2, and the residue-by-residue alignments that labels travel along."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd

from tools.derive import WORK

_FIELDS = "query,target,nident,evalue,qstart,qend,tstart,tend,qlen,tlen,cigar"
# Against Swiss-Prot, a pair's E-value of 1e-5 is one of about 3 for the whole search.
_OPTIONS = ("-a", "-e", "10", "--max-seqs", "1500", "--max-rejected", "40", "-v", "1")


def hits(queries: Iterable[str], targets: Iterable[str]) -> pd.DataFrame:
    """Search, or pick up a finished search. ``query`` and ``target`` are positions in the lists.

    ``identity`` is over the shorter sequence, as everywhere in the project. Starts count from 0.
    """
    texts = [
        "".join(f">{number}\n{sequence}\n" for number, sequence in enumerate(sequences))
        for sequences in (queries, targets)
    ]
    path = WORK / "homologues" / f"{joblib.hash(texts)}.tsv"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as folder:
            for name, text in zip(("queries", "targets"), texts, strict=True):
                Path(folder, name).write_text(text)
            command = ["mmseqs", "easy-search", "queries", "targets", "found", "tmp", *_OPTIONS]
            subprocess.run([*command, "--format-output", _FIELDS], cwd=folder, check=True)
            Path(folder, "found").replace(path)
    table = pd.read_csv(path, sep="\t", names=_FIELDS.split(","))
    table[["qstart", "tstart"]] -= 1
    table["identity"] = table["nident"] / table[["qlen", "tlen"]].min(axis=1)
    return table.sort_values(["evalue", "query", "target"], ignore_index=True)


def partners(cigar: str, query_start: int) -> np.ndarray:
    """For each aligned residue of a target, give its place in the query, or -1 if it has none.

    >>> partners("2M1I1M2D1M", 5).tolist()
    [5, 6, 8, -1, -1, 9]
    """
    steps = np.array(list("".join(k * int(n) for n, k in re.findall(r"(\d+)(\w)", cigar))))
    places = query_start + np.cumsum(steps != "D") - 1
    return np.where(steps == "M", places, -1)[steps != "I"]
