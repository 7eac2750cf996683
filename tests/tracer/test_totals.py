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
    change(database, "UPDATE rtl_total SET count = 777777")
    assert ": 777777 kernels" in rtl("summary", database).out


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


def test_a_time_range_has_the_same_events_with_the_index_and_without(newest_runtime, rtl):
    run = newest_runtime.traced(newest_runtime.program("hip_steps"), "many:2000:1:0", "sync",
                                env={"SIMGPU_KERNELS": "norm=arg"})
    third = run.query("SELECT (max(end) - min(start)) / 3 AS ns FROM rocpd_op")[0].ns
    window = "--start", f"{2 * third}ns", "--end", f"{2 * third + third // 9}ns"

    def events():
        return [rtl(*command.split(), run.database, *window, "--json").out
                for command in ("report events", "summary", "report kernels --kernel-details")]

    indexed = events()
    assert run.query("SELECT count(*) AS n FROM rtl_span WHERE start > 0")[0].n > 10
    change(run.database, "UPDATE rtl_span SET start = start / 2, end = start / 2")
    assert '"kernels":0' in "".join(rtl("summary", run.database, *window, "--json").out.split())
    change(run.database, "UPDATE rtl_api SET end = end WHERE id = (SELECT min(id) FROM rtl_api)")
    assert run.query("SELECT * FROM rtl_span") == [] and events() == indexed
