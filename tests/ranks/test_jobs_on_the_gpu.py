"""Jobs of four ranks under a real launcher, on the simulated GPU."""
import json
import shlex
import shutil
import sqlite3

import pytest

from support.build import REPOSITORY


def test_ranks_that_name_no_output_each_have_their_own(newest_runtime, build, rtl):
    one = shlex.join(map(str, [build.rtl, "trace", "--", *newest_runtime.script(
        "gemm", "wait", "touch:ran@", "until:ran0", "until:ran1")]))
    run = newest_runtime.untraced("sh", "-c", " ".join(
        f"SLURM_PROCID={rank} SLURM_STEP_NUM_TASKS=2 {one.replace('@', rank)} &"
        for rank in "01") + " wait")
    assert [json.loads(rtl("info", "--json", run.folder / name).out)["metadata"]["rank"]
            for name in ("trace.db", "trace.rank1.db")] == ["0", "1"]


@pytest.mark.serial
def test_mpirun_a_late_rank_and_shifted_clocks(runtime, build, rtl, report_on):
    if not shutil.which("mpirun") or build.sanitize:
        pytest.skip("needs Open MPI, and a build without sanitizers")
    run = runtime.untraced(
        "mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "4",
        build.rtl, "trace", "-o", "run/%rank%.db", "--", runtime.python,
        REPOSITORY / "tests/simgpu/examples/ranks.py", runtime.code, "--hip", runtime.hip_library,
        "--late=2", env={"SIMGPU_KERNELS": "nccl=wait"})
    assert run.status == 0, run.err
    folder = run.folder / "run"
    assert json.loads(rtl("info", "--json", folder / "3.db").out)["metadata"]["rank"] == "3"
    late = report_on(folder, command="report collectives")["straggler_summary"][0]
    assert (late["rank"], late["times_arrived_last"]) == (2, 6)
    assert late["mean_delay_us"] == pytest.approx(100_000, rel=0.25)
    assert "Rank 2" in rtl("report", "collectives", folder, "-o", "-").out

    shifts = {1: 7_000_000_000, 3: -250_000_000}
    for rank, shift in shifts.items():
        with sqlite3.connect(folder / f"{rank}.db") as database:
            for table in "rocpd_op", "rocpd_api":
                database.execute(f"UPDATE {table} SET start = start + {shift}, end = end + {shift}")
        database.close()
    offsets = json.loads(rtl("merge", folder, "-o", "all.db", "--json").out)["sheets"]["offsets"]
    assert [row["offset_ns"] for row in offsets] == [
        pytest.approx(-shifts.get(rank, 0), abs=5_000_000) for rank in range(4)]
    assert report_on("all.db", command="report collectives")["straggler_summary"][0]["rank"] == 2
