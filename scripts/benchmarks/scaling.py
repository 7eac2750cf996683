"""Each command on an input, and on ten times as much."""
import argparse
import gzip
import shutil
from functools import partial
from pathlib import Path
from typing import Callable

from .analyzer import make_database
from .frame import Bench, Figures, positive_number, print_table
from .pytorch import tile_profile

# {} stands for the input.
ON_A_DATABASE = [
    "summary {}", "info {}", "convert {} -o out/t.json.gz", "convert {} -o out/t.pftrace",
    "convert {} -o out/t.db", "convert {} -f rocprofv3 -o out/t.json", "convert {} -f csv -o out/t",
    "convert {} -f rocpd -o out/t.db", "convert {} -f otf2 -o out/t.otf2", "split {} -o out",
    "report {} -o out/t.xlsx", "report {} --output-csvs-dir out", "report {} -o out/t.html",
    "explain {}", "report critical {}", "whatif {} --faster compute=2",
    "compare {} {}", "merge {} {} -o out/t.db"]
ON_A_PROFILE = [
    "report pytorch {} -o out/t.xlsx", "report inference {} --output-csvs-dir out", "diff {} {}",
    "explain {}", "replay {} --all -o out"]


def measure(bench: Bench, command: str, path: Path) -> Figures:
    (bench.scratch / "out").mkdir()
    words = [word.format(path) for word in command.split()]
    usage = bench.measure([bench.rtl, *words])
    shutil.rmtree(bench.scratch / "out")
    return usage.figures()


def compare_sizes(bench: Bench, what: str, size: int, make: Callable[[int], Path],
                  commands: list[str]) -> None:
    inputs, rows = {"small": make(size), "large": make(10 * size)}, []
    for command in commands:
        small, large = bench.medians({name: partial(measure, bench, command, path)
                                      for name, path in inputs.items()}).values()
        rows.append([command.replace(" {}", ""), f"{small['wall_s']:.2f}", f"{large['wall_s']:.2f}",
                     f"{large['wall_s'] / small['wall_s']:.1f}", f"{large['peak_mb']:.0f}"])
    print_table(f"{size:,} {what}, and ten times as many",
                ["", "wall s", "wall s", "ratio", "peak MB"], rows)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scaling-kernels", type=positive_number, default=100_000, metavar="N",
                        help="in the smaller database (default: 100000)")


def run(bench: Bench) -> None:
    def database(kernels: int) -> Path:
        make_database(path := bench.scratch / f"{kernels}.db", kernels)
        return path

    def jax_profile(copies: int) -> Path:
        """Messages that follow each other add up, so each copy brings its own planes."""
        packed = bench.shared / "corpus/tracelens/jax_conv/trace.xplane.pb.gz"
        path = bench.scratch / f"{copies}.xplane.pb"
        path.write_bytes(gzip.decompress(packed.read_bytes()) * copies)
        return path

    compare_sizes(bench, "kernels", bench.options.scaling_kernels, database, ON_A_DATABASE)
    compare_sizes(bench, "copies of a PyTorch profile", 3, partial(tile_profile, bench),
                  ON_A_PROFILE)
    compare_sizes(bench, "copies of a JAX profile", 30, jax_profile,
                  ["report jax {} --output-csvs-dir out"])
