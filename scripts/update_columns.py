#!/usr/bin/env python3
"""Writes docs/columns.md from the sheets' own descriptors, by running every report on the corpus.

Usage, with the Python that runs the tests: update_columns.py RTL CORPUS [OUTPUT]
"""
import contextlib
import gzip
import importlib
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
PAGE = REPOSITORY / "docs/columns.md"
INTRODUCTION = """# Columns

`scripts/update_columns.py` writes this page from the descriptors of the sheets, which also give the
meanings on [the HTML page](viewer.md) and in `rtl_read_column`. A sheet has some of its
columns only with an option, or when the trace has the data. `param: NAME` columns hold an
[operator model's](operators.md) parameters, and differ by family, each of which has a sheet like
`GEMM`. Endings such as `_mean` name a statistic of the calls in a row; `_std` is over n - 1.
A `rank_N_` column is there for each rank. The sheets that [`rtl compare`](comparing.md) joins
repeat their columns for each run.
"""
OPERATORS = ("--enable-kernel-summary --short-kernel-study --include-overlap-info "
             "--detect-recompute --include-first-occurrence-time --include-call-stack "
             "--enable-origami --gpu-arch-platform MI300X")
RUNS = [
    "report kernels tracelens/rocprof_908/908_results.json.gz --end 20s --kernel-details "
    "--short-kernel-study",
    "report tracelens/synthetic_pftrace/trace.json.gz",
    "report formats/rocprofv3-csv/counters",
    "report SAMPLED",
    "report events SAMPLED",
    "summary SAMPLED",
    "info SAMPLED",
    "compare tracelens/bert_mi300_vs_h100/mi300.json.gz tracelens/bert_mi300_vs_h100/h100.json.gz",
    f"report pytorch tracelens/mi300_qwen/trace.json.gz {OPERATORS}",
    f"report pytorch tracelens/a100_ddp/trace.json.gz {OPERATORS}",
    "report tracelens/mi300_resnet_train/trace.json.gz",
    "report inference tracelens/vllm_decode_moe/trace.json.gz --group-by-parent-module",
    "report critical tracelens/mi300_qwen/trace.json.gz --list-path",
    "explain tracelens/sglang_prefill/trace.json.gz",
    "whatif tracelens/a100_ddp/trace.json.gz --graph",
    "report memory SNAPSHOT",
    "report jax tracelens/jax_conv/trace.xplane.pb.gz",
    "report jax XPLANE",
    "report collectives tracelens/synthetic_4rank --detailed-analysis --all2allv-heatmap",
    "report pytorch tracelens/bert_mi300_vs_h100/mi300.json.gz --comparison-json-path "
    "tracelens/bert_mi300_vs_h100/h100.json.gz",
    "diff tracelens/bert_mi300_vs_h100/mi300.json.gz tracelens/bert_mi300_vs_h100/h100.json.gz",
]
OF_ONE_RUN = re.compile("^(mi300|h100)::|_h100(_diff|_pct)?$")  # as `compare` names them

Columns = dict[str, str]


def make_what_the_corpus_lacks(folder: Path) -> dict[str, Path]:
    """Allocations with sampled instructions, XLA's collectives, and an out-of-memory."""
    sampled, xplane, tests = folder / "sampled.db", folder / "made.xplane.pb", REPOSITORY / "tests"
    sampled.write_bytes(gzip.decompress((tests / "released/format_1.db.gz").read_bytes()))
    with contextlib.closing(sqlite3.connect(sampled)) as database, database:
        database.execute("INSERT INTO rtl_pc_sample (instruction, count) VALUES ('s_nop', 1)")
    sys.path.insert(0, str(tests))
    importlib.import_module("support.xla").conv_net(xplane)
    made = importlib.import_module("support.made_snapshot").training()
    made.event("oom", size=1)
    return {"SAMPLED": sampled, "XPLANE": xplane, "SNAPSHOT": made.save(folder / "made.pickle")}


def read_sheets(rtl: Path, corpus: Path) -> dict[str, Columns]:
    sheets: dict[str, Columns] = defaultdict(dict)
    with tempfile.TemporaryDirectory() as scratch:
        page, made = Path(scratch) / "page.html", make_what_the_corpus_lacks(Path(scratch))
        for run in RUNS:
            words = [str(made.get(word, word)) for word in run.split()]
            done = subprocess.run([str(rtl), *words, "-o", str(page)], cwd=corpus, text=True,
                                  capture_output=True)
            if done.returncode:
                sys.exit(done.stderr)
            contents = page.read_text().split('id="contents">')[1].split("</script>")[0]
            for table in json.loads(contents)["tables"]:
                for column in [] if table["hidden"] else table["columns"]:
                    name = re.sub("^param: .*", "param: NAME", column["name"])
                    name = re.sub(r"^rank_\d+_", "rank_N_", name)
                    if not (OF_ONE_RUN.search(table["name"]) or OF_ONE_RUN.search(name)):
                        sheets[table["name"]].setdefault(name, column["about"])
    return sheets


def section(names: list[str], columns: Columns, described: set[tuple[str, str]]) -> str:
    """A value's statistics share a row, and a column is described where it first occurs."""
    rows: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, about in columns.items():
        statistic = re.fullmatch("(.*)(_(?:mean|median|std|min|max|sum))", name)
        if statistic:
            rows[statistic[1], about.rsplit(": the ", 1)[0]].append(statistic[2])
        else:
            rows[name, about] = [""]
    lines, repeated = [], []
    for (name, about), endings in rows.items():
        spelled = f"`{name}{'`, `'.join(endings)}`"
        if (name, about) in described:
            repeated.append(spelled)
        else:
            lines.append(f"| {spelled} | {about} |\n")
    described.update(rows)
    return "".join([f"\n## {', '.join(names)}\n",
                    "\n| Column | Meaning |\n|---|---|\n" if lines else "", *lines,
                    f"\nAs above: {'; '.join(repeated)}.\n" if repeated else ""])


def main(rtl: str, corpus: str, output: str = str(PAGE)) -> None:
    alike: dict[str, list[str]] = defaultdict(list)
    sheets = read_sheets(Path(rtl).resolve(), Path(corpus))
    described: set[tuple[str, str]] = set()
    for name in sheets:
        alike[json.dumps(sheets[name])].append(name)
    Path(output).write_text(INTRODUCTION + "".join(section(names, sheets[names[0]], described)
                                                   for names in alike.values()))


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
