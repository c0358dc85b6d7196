"""Run the named benchmarks, or all, and rewrite their rows in ``benchmarks/*.csv``."""

import sys
from pathlib import Path

import pandas as pd

from benchmarks import peers, scale

for table, module in (("peers", peers), ("scale", scale)):
    path = Path(__file__).with_name(f"{table}.csv")
    for name, benchmark in module.BENCHMARKS.items():
        if name in sys.argv[1:] or len(sys.argv) == 1:
            rows = pd.DataFrame(benchmark(), columns=module.COLUMNS, dtype=str)
            print(rows.to_string(index=False), flush=True)
            if path.exists():
                rows = pd.concat([pd.read_csv(path, dtype=str, keep_default_na=False), rows])
            rows.groupby(module.COLUMNS[:2], sort=False).last().to_csv(path)
