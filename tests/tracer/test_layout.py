"""The collector's layout answers as RPD's four tables do, also to tools that change them."""
import contextlib
import shutil
import sqlite3

import pytest

from support.database import change, query

KERNELS = "SELECT * FROM rtl_kernel ORDER BY start, gpuId"
# As RPD's tools have it, on the tables alone.
THROUGH_RPD = """
SELECT o.start, o.end, name.string, a.pid, a.tid, a.start, call.string, k.stream, gridX, workgroupX
FROM rocpd_op o JOIN rocpd_api_ops link ON op_id = o.id JOIN rocpd_api a ON a.id = api_id
JOIN rocpd_string call ON call.id = apiName_id LEFT JOIN rocpd_kernelapi k ON api_ptr_id = api_id
LEFT JOIN rocpd_string name ON name.id = kernelName_id ORDER BY o.start"""


@pytest.fixture
def trace(newest_runtime):
    return newest_runtime.traced(newest_runtime.program("hip_workload")).database


def timeline(rtl, database):
    return rtl("convert", database, "-o", "-").out


def test_it_has_the_rows_of_an_export(trace, rtl, tmp_path):
    rtl("convert", trace, "-o", "plain.db")
    types = "SELECT type FROM sqlite_master WHERE name LIKE 'rocpd_%api%'"
    assert query(tmp_path / "plain.db", types) == [("table",)] * 4
    assert len(query(trace, THROUGH_RPD)) == 113
    assert query(trace, THROUGH_RPD) == query(tmp_path / "plain.db", THROUGH_RPD)


@pytest.mark.parametrize("script", [
    "UPDATE rocpd_api SET args_id = args_id", "UPDATE rocpd_kernelapi SET gridX = gridX",
    "INSERT INTO rocpd_api_ops (api_id, op_id) VALUES (-1, -1);"
    " DELETE FROM rocpd_api_ops WHERE op_id = -1"])
def test_a_write_that_changes_nothing_changes_no_answer(trace, rtl, tmp_path, script):
    before = query(trace, KERNELS), query(trace, THROUGH_RPD), timeline(rtl, trace)
    change(trace, script)
    assert query(trace, "SELECT count(*) FROM rtl_launch") == [(0,)]
    assert (query(trace, KERNELS), query(trace, THROUGH_RPD), timeline(rtl, trace)) == before


def test_a_change_to_one_launch_leaves_those_like_it(trace):
    softmaxes = "SELECT * FROM rtl_kernel WHERE name LIKE 'softmax%' ORDER BY start"
    first, *others = query(trace, softmaxes)
    change(trace, f"UPDATE rocpd_kernelapi SET gridX = 7 WHERE api_ptr_id = {first.correlation_id}")
    assert query(trace, softmaxes) == [first._replace(gridX=7), *others]


def test_a_trim_by_the_time_of_the_launch(trace, rtl, tmp_path):
    kernels = query(trace, KERNELS)
    cut = sorted(kernel.launch for kernel in kernels)[80]
    trimmed = shutil.copy(trace, tmp_path / "trimmed.db")
    change(trimmed, f"""DELETE FROM rocpd_api WHERE start < {cut};
        DELETE FROM rocpd_api_ops WHERE api_id NOT IN (SELECT id FROM rocpd_api);
        DELETE FROM rocpd_op WHERE id NOT IN (SELECT op_id FROM rocpd_api_ops)""")
    kept = [kernel.id for kernel in kernels if kernel.launch >= cut]
    assert [kernel.id for kernel in query(trimmed, KERNELS)] == kept
    assert f": {len(kept)} kernels" in rtl("summary", trimmed).out


def test_joins_of_the_views_take_steps_in_proportion_to_the_rows(newest_runtime):
    run = newest_runtime.traced(*newest_runtime.script("gemm:5000"))
    with contextlib.closing(sqlite3.connect(run.database)) as connection:
        steps = []
        connection.set_progress_handler(lambda: steps.append(1), 5000)
        for sql in THROUGH_RPD, KERNELS, "SELECT * FROM kernel", "SELECT * FROM api":
            assert len(connection.execute(sql).fetchall()) == 5000
    assert len(steps) < 1000


def test_a_kernel_takes_under_80_bytes(newest_runtime):
    run = newest_runtime.traced(*newest_runtime.script("gemm:50000"), options=["--no-timeline"],
                                env={"SIMGPU_KERNEL_NS": 0})
    assert run.database.stat().st_size < 80 * 50000


def test_an_unfinished_file_of_format_1_is_left_to_its_release(trace, rtl, tmp_path):
    rtl("convert", trace, "-o", "old.db")
    partial = (tmp_path / "old.db").rename(tmp_path / "old.db.partial")
    before = partial.read_bytes()
    assert "older release" in rtl("recover", "old.db", status=1).err
    assert partial.read_bytes() == before
