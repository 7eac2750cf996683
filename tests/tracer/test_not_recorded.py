"""What a trace was not asked to record is never shown as none."""
import gzip
import json

import pytest

from support.build import REPOSITORY

DEFAULT_DOMAINS = {"kernel", "marker", "memory_copy", "hip_work", "rccl_work"}


@pytest.fixture
def workload(newest_runtime):
    def trace(*options):
        run = newest_runtime.traced(newest_runtime.program("hip_workload"), options=options)
        assert run.status == 0, run.err
        return run.database
    return trace


def facts(rtl, command, trace):
    return json.loads(rtl(command, "--json", trace).out)


def test_lite_says_so_in_every_output(workload, rtl, report_on):
    trace = workload("-m", "lite")
    assert "Not recorded: copies, HIP calls and RCCL calls." in rtl("summary", trace).out
    assert "Copies: not recorded\n  API calls: not recorded" in rtl("info", trace).out
    summary, info = facts(rtl, "summary", trace), facts(rtl, "info", trace)
    assert summary["copies_and_fills"] is summary["gpu_use"][0]["copies_and_fills"] is None
    assert info["copies"] is info["copy_ns"] is info["api_calls"] is None
    assert DEFAULT_DOMAINS & set(info["not_recorded"]) == {"memory_copy", "hip_work", "rccl_work"}
    report = report_on(trace, command="report")
    assert dict(report.columns("gpu_timeline", "type", "time ms"))["memory"] is None
    assert "Not recorded: copies" in str(report["notes"])


def test_none_is_zero_where_it_was_looked_for(newest_runtime, rtl):
    trace = newest_runtime.traced(*newest_runtime.script("gemm")).database
    info = facts(rtl, "info", trace)
    assert (info["copies"], info["api_calls"], info["markers"]) == (0, 0, 0)
    assert not DEFAULT_DOMAINS & set(info["not_recorded"])
    assert "ot recorded" not in rtl("summary", trace).out


@pytest.mark.parametrize("domain, key", [
    ("kernel", "kernels"), ("marker", "markers"), ("memory-copy", "copies")])
def test_a_domain_that_was_turned_off(workload, rtl, domain, key):
    info = facts(rtl, "info", workload(f"--{domain}-trace", "off"))
    assert info[key] is None
    assert DEFAULT_DOMAINS & set(info["not_recorded"]) == {domain.replace("-", "_")}


def test_it_survives_a_conversion_and_a_merge(workload, rtl):
    lite = workload("-m", "lite")
    rtl("convert", lite, "-o", "again.db")
    assert facts(rtl, "info", "again.db")["copies"] is None
    rtl("merge", lite, workload(), "-o", "both.db")
    both = facts(rtl, "info", "both.db")
    assert both["copies"] == 2 and "memory_copy" in both["partly_recorded"]
    assert "Not recorded in some processes: copies" in rtl("summary", "both.db").out


def test_copies_that_one_run_did_not_record_are_no_regression(workload, rtl):
    compared = rtl("compare", workload("-m", "lite"), workload(), "--fail-over", "5", status=None)
    assert "CopyHostToDevice" not in compared.out and "copies" in compared.out + compared.err


def test_an_older_file_without_calls_of_a_library_is_not_known_to_have_had_none(rtl, tmp_path):
    released = tmp_path / "old.db"
    with gzip.open(REPOSITORY / "tests/released/format_1.db.gz") as packed:
        released.write_bytes(packed.read())
    assert "rccl_work" in facts(rtl, "info", released)["not_recorded"]
