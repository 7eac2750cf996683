"""What holds for all findings together."""
import json
import re
import shlex

import openpyxl
import pytest

from support.made_job import make_job, save_events, save_job


def test_no_time_is_claimed_twice(report, profile):
    profile.header["deviceProperties"] = [{"id": 0, "name": "AMD Instinct MI300X", "numSms": 304}]
    for _ in range(10):
        with profile.op("aten::mm", [64, 64], [64, 64]):
            profile.kernel("gemm", 900, grid=[1, 1, 1], block=[256, 1, 1])
    findings = report(command="explain")["findings"]
    assert findings[0]["rule"] == "small_grids"
    assert 95 < sum(row["percent"] for row in findings) <= 100


def test_the_profilers_start_up_is_no_finding(report, profile):
    profile.launching("aten::zero_", 3)
    for i in range(30):
        with profile.op("aten::mm"):
            profile.kernel(f"gemm{i}", 500, at=200_000 + 501 * i)
    assert report(command="explain")["findings"] == []


@pytest.mark.parametrize("settings", [
    {"idle_us": 900}, {"ranks": 2, "late": (1, 900)}, {"ranks": 2, "transfer_us": 900}])
def test_the_worst_case_can_be_looked_at_as_printed(rtl, tmp_path, settings):
    folder = save_job(tmp_path / "job", make_job(1, **settings))
    text = " ".join(rtl("explain", folder).out.split())
    cases = re.findall(r"Worst at:? ((?:--\S+ \S+ )+)(.*?)(?=Worst at|$)", text)
    assert cases
    for options, advice in cases:
        for command in {"summary", *re.findall(r"`rtl ([a-z ]+)`", advice)}:
            out = rtl(*command.split(), folder, *shlex.split(options), "--json").out
            assert command != "summary" or '"top_kernels":[]' not in "".join(out.split())


def test_a_report_goes_into_the_working_folder(rtl, tmp_path):
    (tmp_path / "traces").mkdir()
    trace = save_events(tmp_path / "traces/t.json", make_job(1)[0])
    rtl("report", trace)
    assert list(trace.parent.iterdir()) == [trace] and (tmp_path / "t_report.xlsx").exists()


def test_xlas_sheets_are_for_xla(report_on, tmp_path):
    assert "xla_top" not in report_on(save_events(tmp_path / "t.json", make_job(1)[0]),
                                      command="report")


def test_the_workbook_opens_on_the_answer_and_leads_to_each_sheet(rtl, tmp_path):
    save_events(tmp_path / "job.json", make_job(1, idle_us=900)[0])
    rtl("report", "job.json")
    explained = json.loads(rtl("explain", "job.json", "--json").out)["sheets"]
    book = openpyxl.load_workbook(tmp_path / "job_report.xlsx")
    rows = {what: (figure, words) for what, figure, words in book.active.values}
    assert book.active.title == book.sheetnames[0] == "summary"
    assert rows["What bounds it"][1] in " ".join(rtl("explain", "job.json").out.split())
    first = explained["findings"][0]
    assert rows[first["finding"]][0].endswith(f"({first['percent']:.1f}%)")
    assert [cell.hyperlink.location for cell in book.active["A"] if cell.hyperlink] == [
        f"'{name}'!A1" for name in book.sheetnames[1:]]
