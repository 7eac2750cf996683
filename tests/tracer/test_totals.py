"""The collector's running totals give the summary that the ops give, or are not used."""
import pytest

from support.database import assert_totals_hold, change, query


def summaries(rtl, database):
    return [rtl("summary", "--json", database, *options).out
            for options in ([], ["--by", "gpu"], ["--by", "process"], ["--kernel", "gemm"])]


def assert_as_without_totals(rtl, database):
    with_totals = summaries(rtl, database)
    change(database, "DELETE FROM rtl_total")
    assert summaries(rtl, database) == with_totals


@pytest.mark.parametrize("mode", ["lite", "full"])
def test_copies_graphs_and_streams(newest_runtime, rtl, mode):
    run = newest_runtime.traced(newest_runtime.program("hip_workload"), options=["-m", mode])
    assert_totals_hold(run.database)
    assert_as_without_totals(rtl, run.database)


def test_processes_that_share_gpus(newest_runtime, rtl):
    run = newest_runtime.traced(newest_runtime.program("hsa_scenarios"), newest_runtime.code,
                                "storm", "12000", "4", options=["--no-timeline"],
                                env={"SIMGPU_GPUS": 2, "SIMGPU_LOG": None})
    assert query(run.database, "SELECT sum(count) FROM rtl_total") == [(192000,)]
    assert_totals_hold(run.database)
    assert_as_without_totals(rtl, run.database)


def test_the_summary_reads_them(newest_runtime, rtl):
    database = newest_runtime.traced(*newest_runtime.script("gemm:5")).database
    change(database, "UPDATE rtl_total SET count = 77")
    assert ": 77 kernels" in rtl("summary", database).out


@pytest.mark.parametrize("script, kernels", [
    ("DELETE FROM rocpd_op WHERE id = (SELECT min(id) FROM rocpd_op)", 4),
    ("DELETE FROM rocpd_op", 0),
    ("UPDATE rocpd_op SET end = 0 WHERE id = (SELECT min(id) FROM rocpd_op)", 4),
    ("INSERT INTO rocpd_op (gpuId, start, end, description_id, opType_id)"
     " SELECT gpuId, start, end, description_id, opType_id FROM rocpd_op", 10),
    ("CREATE TABLE kept AS SELECT * FROM rocpd_op LIMIT 2; DROP TABLE rocpd_op;"
     " CREATE TABLE rocpd_op AS SELECT * FROM kept", 2),
    ("UPDATE rtl_total SET total = 'many'", 5)])
def test_a_changed_file_is_read_anew(newest_runtime, rtl, script, kernels):
    database = newest_runtime.traced(*newest_runtime.script("gemm:5")).database
    change(database, script)
    assert (f": {kernels} kernels" if kernels else "no GPU work") in rtl("summary", database).out
    assert_as_without_totals(rtl, database)
