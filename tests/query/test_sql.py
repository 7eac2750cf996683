"""rtl query."""
import json
import os
import pty
import re
import sqlite3
import subprocess

import pytest

from support.build import REPOSITORY
from support.made_snapshot import MIB, training
from support.made_trace import MadeTrace
from support.made_training import training_profile

QUESTIONS = re.findall(r"```sql\n(.*?)```", (REPOSITORY / "docs/query.md").read_text(), re.DOTALL)
FIRST_ROWS = [["Cijk_gemm", 4, 600_000, 100_000, pytest.approx(294_000)],
              [0, pytest.approx(100 * 820 / 850)],
              [2, 365_000, 365_000], ["Cijk_gemm", 200_000], ["attention", "GEMM", 600_000],
              ["aten::mm", "[[64,32],[32,16]]", 4, 600_000], ["model.py:7 in forward", 4],
              ["hipMemcpy", None, 4000], [pytest.approx(10_250_000, rel=0.05)],
              ["ncclAllReduce", 315_000], ["d2h", 5], [64, 16, 32,
                                                       pytest.approx(0.00055, rel=0.01)]]


@pytest.mark.parametrize("number", range(12))
def test_a_question_of_the_manual(ask, trace, number):
    assert ask(trace, QUESTIONS[number])[0] == FIRST_ROWS[number]


def test_what_is_joined_to_an_event(ask, trace):
    columns = "name, gpu, stream, rank, step, category, range, operator"
    assert ask(trace, f"select {columns} from kernels where step = 1") == [
        ["Cijk_gemm", 0, 0, 3, 1, "GEMM", "attention", "aten::mm"],
        ["elementwise_relu", 0, 0, 3, 1, "Elementwise", "forward", "aten::relu"],
        ["ncclAllReduce", 0, 1, 3, 1, "COMM", "ProfilerStep#1", None]]
    assert ask(trace, f"select {columns} from calls limit 1") == [
        ["hipLaunchKernel", 0, 0, 3, 0, "cuda_runtime", "attention", "aten::mm"]]
    assert ask(trace, "select name, range from markers where step = 0") == [
        ["ProfilerStep#0", None], ["forward", "ProfilerStep#0"], ["attention", "forward"]]
    assert ask(trace, "select collective, bytes, number from collectives where step = 3") == [
        ["allreduce", 100_000, 3]]
    assert ask(trace, """
        with recursive up(frame) as (select min(stack) from kernels
                                     union select caller from stacks, up where stack = frame)
        select function from up cross join stacks on stack = frame""") == [
        ["aten::mm"], ["nn.Module: Net_0"], ["forward"]]


def test_counters_and_allocations(ask, profile, tmp_path):
    profile.kernel("gemm", 5, SQ_WAVES=12)
    assert ask(profile.save(tmp_path / "p.json"), "select name, value, kernel from counters") == [
        ["SQ_WAVES", 12, "gemm"]]
    assert ask(training().save(tmp_path / "s.pickle"),
               "select line, sum(bytes) from allocations where step >= 0 and bytes > 0 and "
               "freed_ns is null group by line") == [["/src/model.py:30 in forward", 10 * MIB]]


@pytest.mark.parametrize("sql", [
    "select name, count(*) from kernels group by name order by name",
    "select distinct range from kernels order by 1 desc",
    "select step, sum(duration_ns) from kernels group by step order by 2, 1",
    "select count(*), count(operator) from (select operator from kernels group by operator)",
    "select count(*) from kernels where name = 'cijk_GEMM' collate nocase",
    "select count(*) from (select 1 from kernels group by name collate nocase)",
    "select count(*) from kernels where name in ('Cijk_gemm', 'none', '', null, 5)",
    "select count(*) from kernels where duration_ns > 4999.5 and duration_ns <= '50000'",
    "select count(*) from kernels where duration_ns = 5000.0 or step < 1 or step = null",
    "select count(*) from kernels where duration_ns < 'text' and step > -1e300",
    "select m.name, count(k.name) from markers m left join kernels k "
    "on k.launch_ns between m.start_ns and m.end_ns group by 1 order by 1"])
def test_indexes_change_no_answer(rtl, ask, trace, sql):
    plain = sqlite3.connect(":memory:")
    for table in ("kernels", "markers"):
        found = json.loads(rtl("query", trace, f"select * from {table}", "--json").out)
        types = {row[1]: row[2] for row in ask("--schema") if row[0] == table}
        columns = ", ".join(f"{name} {types[name]}" for name in found["columns"])
        plain.execute(f"create table {table} ({columns})")
        plain.executemany(f"insert into {table} values ({','.join('?' * len(found['columns']))})",
                          found["rows"])
    assert ask(trace, sql) == list(map(list, plain.execute(sql)))


def test_several_traces_and_their_sheets(ask, trace, tmp_path):
    training_profile(200).save(tmp_path / "slow.json")
    for sql in ("select run, min(duration_ns) / 1000 from kernels "
                "where name = 'Cijk_gemm' group by run",
                "select run, \"Min Kernel Time (µs)\" from KERNEL_summary where name = 'Cijk_gemm'",
                "select run, min_ns / 1000 from top_kernels where name = 'Cijk_gemm'"):
        assert ask("t.json", "slow.json", sql + " order by 2") == [["t.json", 100],
                                                                   ["slow.json", 200]]


@pytest.mark.parametrize("sql", [
    "attach 'other.db' as other", "vacuum into 'other.db'", "create table t (x)",
    "create temp view v as select 1", "delete from kernels", "pragma writable_schema = 1",
    "update sqlite_master set sql = ''", "insert into kernel_summary (run) values (1)",
    "select load_extension('libm.so.6')", "select 1; attach 'other.db' as other",
    "select writefile('other.db', 'x')"])
def test_a_query_cannot_write_or_attach(rtl, trace, tmp_path, sql):
    assert len(rtl("query", trace, sql, status=1).err.splitlines()) == 1
    assert os.listdir(tmp_path) == ["t.json"]


@pytest.mark.parametrize("sql, words", [
    ("select nothing_ from kernels", "no such column: nothing_; --schema"),
    ('select sum("Time (ms)") from kernels', "no such column"),
    ("select * from nowhere", "no table 'nowhere'"), ("selec 1", "syntax error"),
    ("select percentile(duration_ns, 101) from kernels", "from 0 to 100"),
    ("select median(name) from kernels", "needs numbers"), ("select 'a' regexp '('", "(")])
def test_a_mistake_gets_one_line(rtl, trace, sql, words):
    assert [words in line for line in rtl("query", trace, sql, status=1).err.splitlines()] == [True]


def test_a_non_breaking_space_is_a_space_outside_quotes(rtl, trace):
    sql = ("select~'a''~b' as \"c~d\", -- it's~so\n~count(*) >~0 as~[n~'], /*/~\" */~1 as `e~f`"
           "from~kernels")
    assert rtl("query", trace, sql.replace("~", "\u00a0"), "--csv").out.splitlines() == [
        "c\u00a0d,n\u00a0',e\u00a0f", "a'\u00a0b,1,1"]


def test_outputs_keep_text_as_text(rtl, tmp_path):
    made = MadeTrace()
    made.kernel(b"=a|b\x1b\xff", 10, 25)
    words = ("query", made.save(tmp_path / "t.db"),
             "select name, duration_ns as ns, step from kernels")
    assert rtl(*words).out.split() == ["name", "ns", "step", r"=a|b\x1b\xff", "15", "-"]
    assert rtl(*words, "--csv").out == "name,ns,step\n\"'=a|b\x1b\\xff\",15,\n"
    assert r"=a\|b" in rtl(*words, "--markdown").out
    for _ in range(2):
        rtl(*words, "-o", "out.json")
        rtl(*words, "-o", "out.csv")
    assert json.loads((tmp_path / "out.json").read_text()) == {
        "columns": ["name", "ns", "step"], "rows": [["=a|b\x1b\\xff", 15, None]]}
    (tmp_path / "mine.csv").write_text("my,own\n1,2\n")
    assert "--force" in rtl(*words, "-o", "mine.csv", status=1).err


def test_a_query_on_standard_input(build, trace):
    done = subprocess.run([build.rtl, "query", trace, "--csv"], capture_output=True, check=True,
                          input="-- a\rselect count(*) n\r\nfrom kernels;\r\n".encode("utf-16"))
    assert done.stdout == b"n\n12\n"


def test_the_prompt(build, trace):
    ours, theirs = pty.openpty()
    os.write(ours, b"select count(*) n\nfrom kernels;\nselect oops;\n.schema\nselect 7 m;\n.quit\n")
    done = subprocess.run([build.rtl, "query", trace, "--csv"], stdin=theirs, text=True,
                          capture_output=True, check=True, timeout=60)
    os.close(ours)
    os.close(theirs)
    assert done.stdout.startswith("n\n12\ntable,column") and done.stdout.endswith("m\n7\n")
    assert "no such column: oops" in done.stderr
