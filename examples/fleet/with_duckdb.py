"""Converts a folder of traces on all cores, and asks DuckDB. Usage: with_duckdb.py TRACES LAKE"""
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb  # type: ignore[import]

traces, lake = map(Path, sys.argv[1:])


def convert(trace: Path) -> None:
    """A trace that cannot be read gets its line on standard error, and the rest go on."""
    subprocess.run(["rtl", "convert", "-f", "parquet", "-o", lake, "--json", trace],
                   stdout=subprocess.DEVNULL)


with ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(convert, filter(Path.is_file, traces.rglob("*"))))

for table in ("kernels", "runs"):
    duckdb.read_parquet(str(lake / table / "*.parquet")).create_view(table)
for question in sorted(Path(__file__).parent.glob("*.sql")):
    for row in duckdb.sql(question.read_text()).fetchall():
        print(question.stem, *row, sep="\t")
