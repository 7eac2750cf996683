#!/usr/bin/env python3
"""Checks that includes run one way between folders, and that no files call each other in a circle.

Usage: check_layers.py [BUILD]

Calls are read from the objects in the folder BUILD, if one is given.
"""
import graphlib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]

# A folder may use only those before it. docs/architecture*.md have the same order.
ANALYZER = ("base text io syntax sqlite options model analysis read targets export tables inputs "
            "rewrite sheets query reports view api").split()
ORDER = ["include", *(f"analyzer/{name}" for name in ANALYZER), "collector", "cli"]
OPEN_FILES = [f"analyzer/{name}" for name in "io sqlite read targets export tables inputs".split()]
OPEN_NO_FILE = ["analyzer/model", "analyzer/analysis", "analyzer/sheets"]
ROOTS = ["analyzer", "include", ".", "cli", "tracer"]


def layer_of(path: Path) -> str:
    return "/".join(path.parts[:2 if path.parts[0] == "analyzer" else 1])


def may_include(user: str, header: Path) -> bool:
    used = layer_of(header)
    if "tracer" in (user, used):
        return user == "tracer" and used in ("tracer", "include")
    if user in OPEN_NO_FILE and used in OPEN_FILES:
        return header.name == "progress.h"
    return ORDER.index(used) <= ORDER.index(user)


def wrong_includes() -> Iterator[str]:
    for folder in [*ORDER, "tracer"]:
        for path in sorted((REPOSITORY / folder).rglob("*.[ch]")):
            for name in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
                places = [Path(root, name) for root in (folder, *ROOTS)]
                header = next((each for each in places if (REPOSITORY / each).exists()), None)
                if header and not may_include(folder, header):
                    yield f"{path.relative_to(REPOSITORY)}: {folder} may not use {header}"
    for path in (REPOSITORY / "analyzer").iterdir():
        if path.is_dir() and path.name not in ANALYZER and any(path.rglob("*.[ch]")):
            yield f"analyzer/{path.name} has no place in the order of {Path(__file__).name}"


def circles(build: Path) -> Iterator[str]:
    """Of functions only: a list names its descriptors, whose files use the list's own."""
    homes: dict[str, str] = {}
    uses: dict[str, list[str]] = {}
    for top in "analyzer", "collector", "cli":
        for path in (build / top).rglob("*.c.o"):
            source = f"{top}/{str(path).split('.dir/')[-1].removesuffix('.o')}"
            if not (REPOSITORY / source).exists():
                continue
            listing = subprocess.run(["nm", "-gP", path], check=True, text=True,
                                     capture_output=True).stdout
            symbols = [line.split()[:2] for line in listing.splitlines()]
            homes.update((name, source) for name, kind in symbols if kind == "T")
            uses[source] = [name for name, kind in symbols if kind == "U"]
    if not uses:
        yield f"{build} has no objects; build first"
    try:
        graphlib.TopologicalSorter({source: {homes[name] for name in names if name in homes}
                                    for source, names in uses.items()}).prepare()
    except graphlib.CycleError as error:
        yield "these call each other in a circle: " + ", ".join(error.args[1][1:])


if __name__ == "__main__":
    findings = [*wrong_includes(), *(circles(Path(sys.argv[1])) if sys.argv[1:] else [])]
    sys.exit("\n".join(findings) or None)
