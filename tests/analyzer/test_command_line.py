"""Options, help, exit statuses, and the installed tree with its C library."""
import json
import shutil

import pytest

from support import process

PROGRAM = r"""
#include <rtl/trace.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    struct rtl_totals totals, older = {.copies = -7};
    struct rtl_trace *trace = rtl_open(argv[argc - 1]);
    if (!trace || !rtl_read_totals(trace, &totals, sizeof totals) ||
        !rtl_read_totals(trace, &older, offsetof(struct rtl_totals, copies)))
        return puts(rtl_last_error()), 1;
    printf("%s %s %d %d %d %d\n", rtl_version(), rtl_format(trace), (int)totals.kernels,
           (int)totals.duration_ns, (int)older.untimed_kernels, (int)older.copies);
    rtl_close(trace);
}
"""


@pytest.mark.parametrize("words", [
    ["-n1"], ["-n", "1"], ["--limit=1"], ["--limit", "1"], ["-n", "5", "-n", "1"]])
def test_a_value_may_be_attached_or_follow(made, json_of, words):
    made.kernel("a", 10, 30)
    made.kernel("b", 10, 20)
    assert [row["name"] for row in json_of("summary", *words)["top_kernels"]] == ["a"]


@pytest.mark.parametrize("words, cause", [
    (["frobnicate"], "unknown command 'frobnicate'"),
    (["summary"], "missing operand"),
    (["summary", "a", "b"], "unexpected operand 'b'"),
    (["summary", "a", "--colour"], "unknown option --colour"),
    (["summary", "a", "-n"], "--limit needs a value"),
    (["summary", "a", "-n", "-3"], "not a whole number of 0 or more"),
    (["summary", "a", "--by", "node"], "choose gpu, process, step"),
    (["summary", "a", "--start", "soon"], "not a time"),
    (["summary", "a", "--start", "2", "--end", "1"], "later than --start"),
    (["summary", "a", "--gpu", "1,,2"], "not a list of numbers"),
    (["summary", "a", "--kernel", "("], "not a regular expression"),
    (["convert", "a", "-f", "png"], "choose from perfetto"),
    (["report", "a", "-o", "report.doc"], "does not end in .xlsx"),
    (["report", "kernels"], "name one trace"),
    (["report", "a", "--short_kernel_histogram_bins=0"], "from 1 to"),
])
def test_wrong_usage_gets_one_line_and_status_2(rtl, words, cause):
    result = rtl(*words, status=2)
    assert cause in result.err and result.err.count("\n") == 1


def test_a_file_may_be_named_like_an_option(rtl, made, tmp_path):
    made.save(tmp_path / "--json")
    assert json.loads(rtl("info", "--json", "--", "--json").out)["kernels"] == 0


@pytest.mark.parametrize("command, option", [
    ("summary", "--limit"), ("info", "--json"), ("convert", "--format"), ("report", "--top-xla"),
    ("report kernels", "--kernel-details"), ("report launches", "--include-nonlaunch-apis")])
def test_every_command_has_help(rtl, command, option):
    assert f"\n  {command} " in rtl("--help").out
    assert option in rtl(*command.split(), "--help").out


@pytest.mark.parametrize("command, output", [("convert", "no/t.json"), ("report", "no/t.xlsx")])
def test_an_unwritable_output_gets_one_line(made, on_made, command, output):
    made.kernel("k", 10, 20)
    assert on_made(command, "-o", output, status=1).err == \
        f"rtl: {output}: cannot write: No such file or directory\n"


def test_the_installed_tree_works_wherever_it_is_moved(rtl, build, made, tmp_path):
    if build.sanitize:
        pytest.skip("a plain program cannot load a sanitized library")
    installed = process.run(["cmake", "--install", build.path, "--prefix", tmp_path / "first"])
    assert installed.status == 0, installed.err
    tree = shutil.move(tmp_path / "first", tmp_path / "second")
    made.kernel("k", 10, 25)
    made.lose(3, "pool")
    made.save(tmp_path / "trace.db")

    version = rtl("--version", program=tree / "bin/rtl-legacy").out.split()[1]
    rtl("--profile_json_path", "trace.db",
        program=tree / "libexec/rtl/compat/TraceLens_generate_perf_report_rocprof")
    assert (tmp_path / "trace_perf_report.xlsx").exists()

    (tmp_path / "totals.c").write_text(PROGRAM)
    rtl("-std=c11", "-Wall", "-Wpedantic", "-Werror", "totals.c", f"-I{tree}/include",
        f"-L{tree}/lib", "-lrtl-analyzer", f"-Wl,-rpath,{tree}/lib", program="cc")
    assert rtl("trace.db", program=tmp_path / "a.out").out == f"{version} rtl 1 15 3 -7\n"
    assert rtl("absent.db", program=tmp_path / "a.out", status=1).out.startswith("absent.db: ")
