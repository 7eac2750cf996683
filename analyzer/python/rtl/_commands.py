"""A function for each command. Keywords are the command's options."""
from __future__ import annotations

from typing import Any

from ._library import Where
from ._reports import Inputs, Report, report


def query(traces: Inputs, sql: str, **options: Any) -> Any:
    """The rows of one statement, as a data frame; without pandas, as a list of dicts."""
    return report("query", traces, sql=sql, **options)["result"]


def summary(trace: Inputs, **options: Any) -> Report:
    return report("summary", trace, **options)


def explain(trace: Inputs, **options: Any) -> Report:
    return report("explain", trace, **options)


def whatif(trace: Inputs, faster: dict[str, float] | None = None, **options: Any) -> Report:
    """`faster` maps a class, category or pattern to its factor: {"gemm": 2}."""
    changes = [f"--faster={name}={factor}" for name, factor in (faster or {}).items()]
    return report("whatif", trace, *changes, **options)


def compare(baseline: Inputs, other: Inputs, **options: Any) -> Report:
    """With `fail_over`, the result's `passed` is the verdict."""
    return report("compare", baseline, against=other, **options)


def convert(trace: Inputs, output: Where | None = None, **options: Any) -> list[str]:
    """Returns the files that it wrote."""
    files = report("convert", trace, output=output, pandas=False, **options)["files"]
    return [row["file"] for row in files]


def merge(traces: Inputs, output: Where | None = None, **options: Any) -> Report:
    """The result has the sheet `offsets`."""
    return report("merge", traces, output=output, **options)


def split(trace: Where, output_dir: Where, **options: Any) -> Report:
    """The result has the sheet `pieces`."""
    return report("split", trace, output_dir=output_dir, **options)
