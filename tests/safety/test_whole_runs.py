"""A run that lacks a part says so in every form, and the gate does not judge it."""
import json

import pytest

from support.files import files_in

FORMS = [[], ["--json"], ["--markdown"], ["-o", "out.xlsx"], ["-o", "out.html"],
         ["--output-csvs-dir", "out"]]


def reach_max_size(made):
    made.lose(1, "disk", "max_size")


def assert_not_judged(rtl, *runs, reason, options=()):
    result = rtl("compare", *runs, "--fail-over", "5", *options, status=1)
    assert result.out == "" and "only whole runs" in result.err and reason in result.err


@pytest.mark.parametrize("options", FORMS)
def test_a_cut_off_run_is_not_judged(rtl, save_steps, tmp_path, options):
    save_steps("old.db", steps=300)
    save_steps("new.db", us=30, steps=300)
    rtl("convert", "new.db")
    rtl("compare", "old.db", "new.json", "--fail-over", "5", status=3)
    whole = (tmp_path / "new.json").read_bytes()
    (tmp_path / "new.json").write_bytes(whole[:len(whole) // 4])
    before = files_in(tmp_path)
    assert_not_judged(rtl, "old.db", "new.json", reason="cut off", options=options)
    assert_not_judged(rtl, "new.json", "old.db", reason="cut off", options=options)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("change, reason", [
    (reach_max_size, "size limit"),
    (lambda made: made.lose(900, "mode", "batch"), "were not timed"),
    (lambda made: made.lose(1, "disk", "database"), "disk was full"),
    (lambda made: made.lose(900, "filter", "keep_last"), "--keep-last"),
    (lambda made: [made.kernel("gemm", 9, 1) for _ in range(9)], "could not be read")])
def test_nor_is_one_with_losses(rtl, save_steps, change, reason):
    save_steps("old.db", steps=300)
    save_steps("new.db", steps=300, change=change)
    assert_not_judged(rtl, "old.db", "new.db", reason=reason)
    assert reason in rtl("compare", "old.db", "new.db").out


def test_a_pause_or_a_stray_loss_leaves_a_run_whole(rtl, save_steps):
    save_steps("old.db", steps=300)
    save_steps("new.db", steps=300,
               change=lambda made: (made.lose(900, "filter", "paused"), made.lose(1, "unfinished")))
    rtl("compare", "old.db", "new.db", "--fail-over", "5")


@pytest.mark.parametrize("command, name", [
    *(("convert -o", name) for name in ("a.json.gz", "a.pftrace", "a.db", "a.rocpd",
                                        "a_results.json")),
    ("merge -o", "a.json"), ("report kernels -o", "a.xlsx"),
    ("report kernels --output-csvs-dir", "a")])
def test_what_is_made_of_such_a_run_says_so_too(rtl, save_steps, command, name):
    save_steps("whole.db", steps=300)
    save_steps("part.db", steps=300, change=reach_max_size)
    *words, option = command.split()
    rtl(*words, "part.db", option, name)
    assert_not_judged(rtl, "whole.db", name, reason="size limit")
    rtl(*words, "whole.db", option, name)
    rtl("compare", "whole.db", name, "--fail-over", "5")


def test_nor_is_a_sheet_with_no_rows(rtl, save_steps, tmp_path):
    rtl("report", "kernels", save_steps(), "--output-csvs-dir", "a")
    sheet = tmp_path / "a/kernel_summary.csv"
    sheet.write_text(sheet.read_text().splitlines(keepends=True)[0])
    assert_not_judged(rtl, "trace.db", "a", reason="no GPU work")


def test_nor_is_a_bounded_timeline_judged(rtl, save_steps):
    save_steps(steps=300)
    rtl("convert", "trace.db", "--perfetto-buffer-size", "20")
    assert_not_judged(rtl, "trace.db", "trace.json", reason="--perfetto-buffer-size")


def packet_ends(data):
    at = 0
    while at < len(data):
        size, shift, at = 0, 0, at + 1
        while True:
            size, shift, at = size | (data[at] & 127) << shift, shift + 7, at + 1
            if data[at - 1] < 128:
                break
        at += size
        yield at


def assert_cuts_show(rtl, tmp_path, whole, ends):
    for end in [*ends, len(whole)]:
        (tmp_path / "cut.pftrace").write_bytes(whole[:end])
        result = rtl("summary", "cut.pftrace", "--json", status=None)
        assert ("is cut off" in result.err) == (end < len(whole)), end
        assert result.status or json.loads(result.out)["incomplete"] == (end < len(whole))


def test_our_pftrace_cut_between_packets(rtl, save_steps, tmp_path):
    save_steps(steps=10_000)
    rtl("convert", "trace.db", "-f", "pftrace")
    whole = (tmp_path / "trace.pftrace").read_bytes()
    ends = list(packet_ends(whole))[1:-1]
    assert len(ends) > 1
    assert_cuts_show(rtl, tmp_path, whole, ends)


def test_rocprofv3s_pftrace_cut_between_packets(rtl, corpus, tmp_path):
    whole = (corpus / "formats/pftrace/streams_results.pftrace").read_bytes()
    assert_cuts_show(rtl, tmp_path, whole, list(packet_ends(whole))[10:-3:200])


def test_a_folder_does_not_count_a_job_twice(rtl, save_steps, tmp_path):
    def date(made):
        for tag, value in ("boottime_ns", 5), ("realtime_ns", 10**18), ("hostname", "node"):
            made.insert("rocpd_metadata", tag=f"rtl::{tag}", value=value)
    save_steps(change=date)
    rtl("split", "trace.db", "-f", "rpd", "-o", "pieces")
    assert json.loads(rtl("info", "pieces", "--json").out)["kernels"] == 4
    save_steps("trace.dump.db", steps=2, change=date)
    assert "name one file" in rtl("summary", ".", status=1).err
