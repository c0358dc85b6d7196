"""Timings. Run them on a quiet machine: `python -m benchmarks [NAME ...]`."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tools.derive import WORK

SWISSPROT = WORK / "swissprot.fasta"
PSCPRED = [sys.executable, "-m", "pscpred"]


def seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    """Return the best wall-clock time of some runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def process_seconds(*words: Any, repeats: int = 1) -> float:
    """Time a whole process, from its start to its exit."""
    command = [str(word) for word in words]
    quiet: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return seconds(lambda: subprocess.run(command, check=True, **quiet), repeats)


def swissprot(count: int) -> Path:
    """Return a file of ``count`` sequences spread evenly over Swiss-Prot, repeated if need be."""
    path = WORK / f"swissprot-{count}.fasta"
    if not path.exists():
        entries = SWISSPROT.read_text().split("\n>")
        bodies = (entries[n * len(entries) // count].partition("\n")[2] for n in range(count))
        with path.open("w") as file:
            file.writelines(f">s{number}\n{body}\n" for number, body in enumerate(bodies))
    return path
