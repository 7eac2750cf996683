"""Parquet, as DuckDB, pyarrow and Spark read it."""
import json
import os
import random
import shutil
from pathlib import Path

import pytest

from support import process
from support.build import REPOSITORY
from support.made_trace import MadeTrace
from support.made_training import training_profile

TOTALS = "select count(*), coalesce(sum(duration_ns), 0) from kernels"
READ_ALL = """
import duckdb, json, pathlib, pyarrow.parquet
tables = {}
for folder in pathlib.Path("lake").iterdir():
    rows = [list(row.values()) for row in pyarrow.parquet.read_table(folder).to_pylist()]
    assert rows == list(map(list, duckdb.sql(f"from '{folder}/*.parquet'").fetchall()))
    tables[folder.name] = rows
print(json.dumps(tables))
"""
READ_TOTALS = """
import duckdb, json, pyarrow.parquet
sums = pyarrow.parquet.read_table("lake/kernels").group_by("run").aggregate(
    [("duration_ns", "count"), ("duration_ns", "sum")]).to_pylist()
ducks = duckdb.sql("select run, count(*), sum(duration_ns) from 'lake/kernels/*.parquet' "
                   "group by run")
print(json.dumps([{row["run"]: [row["duration_ns_count"], row["duration_ns_sum"]] for row in sums},
                  {run: rest for run, *rest in ducks.fetchall()}]))
"""
SPARK_TOTALS = """
import json, pyspark.sql
rows = pyspark.sql.SparkSession.builder.getOrCreate().sql(
    "select run, count(*), sum(duration_ns) from parquet.`lake/kernels` group by run").collect()
print(json.dumps([{run: rest for run, *rest in rows}]))
"""


@pytest.fixture
def python_of(build, tmp_path):
    def run(engine, *words):
        prefix = Path(os.environ.get("RTL_PYTHONS", "/nonexistent"), engine)
        if engine == "spark" and "RTL_SPARK" not in os.environ:
            pytest.skip("Spark is slow; RTL_SPARK=1 installs and tests it")
        if not (prefix / ".complete").exists():
            pytest.skip(f"needs {engine}, which scripts/setup.sh installs from conda-forge")
        done = process.run([prefix / "bin/python", *words], cwd=tmp_path, timeout=600,
                           env=build.environment({
                               "PATH": f"{build.rtl.parent}:{prefix}/bin:{os.environ['PATH']}",
                               "SPARK_LOCAL_IP": "127.0.0.1"}))
        assert done.status == 0, done.err
        return done.out
    return run


def test_every_table_is_the_querys(rtl, ask, python_of, tmp_path):
    made, chance = training_profile(), random.Random(1)
    for number in range(3000):
        made.kernel(f"k{number % 700}", chance.randrange(1, 10**chance.randrange(1, 9)),
                    stream=number % 3, SQ_WAVES=chance.uniform(-1, 1))
    made.kernel("ünï \x1b", 1)
    made.save(tmp_path / "t.json")
    run = Path(json.loads(rtl("convert", "t.json", "-f", "parquet", "-o", "lake",
                              "--json").out)["output"]).stem
    tables = json.loads(python_of("duckdb", "-c", READ_ALL))
    assert len(tables) == 12
    for name, rows in tables.items():
        assert [["t.json" if cell == run else cell for cell in row] for row in rows] == ask(
            "t.json", f"select * from {name}"), name


def test_row_groups_and_their_statistics(rtl, python_of, tmp_path):
    made = MadeTrace()
    made.kernel(b"not \xff utf-8", 5, 10)
    made.execute("""WITH RECURSIVE i(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM i LIMIT 139999)
        INSERT INTO rocpd_op (id, gpuId, queueId, start, end, description_id, opType_id)
        SELECT i, 0, 0, 200 * i, 200 * i + 7, description_id, opType_id FROM i, rocpd_op""")
    rtl("convert", made.save(tmp_path / "t.db"), "-o", "lake.parquet")
    found = python_of("duckdb", "-c", """import duckdb, json; print(json.dumps(duckdb.sql('''
        select stats_min_value, stats_max_value, compression, encodings like '%DICTIONARY%'
        from parquet_metadata('lake.parquet/kernels/*') where column_id < 2''').fetchall()))""")
    names = [r"not \xff utf-8", r"not \xff utf-8", "ZSTD", True]
    assert json.loads(found) == [names, ["5", "26214400", "ZSTD", False],
                                 names, ["26214600", "28000000", "ZSTD", False]]


def test_runs_share_a_folder_and_none_counts_twice(rtl, trace, tmp_path):
    shutil.copy(trace, tmp_path / "again.json")
    training_profile(200).save(tmp_path / "other.json")
    for name in ("t.json", "again.json", "other.json"):
        rtl("convert", name, "-f", "parquet", "-o", "lake")
    assert len(os.listdir(tmp_path / "lake/kernels")) == 2
    assert "--force" in rtl("convert", trace, "-f", "parquet", "-o", "again.json", status=1).err


@pytest.mark.parametrize("engine, script", [("duckdb", READ_TOTALS), ("spark", SPARK_TOTALS)],
                         ids=["duckdb", "spark"])
def test_every_corpus_trace_has_the_totals_of_info(rtl, ask, python_of, corpus, engine, script):
    python_of(engine, "-c", "")
    expected = {}
    for path in sorted([*corpus.glob("formats/*/*"), *corpus.glob("formats/*/*/*"),
                        *corpus.glob("tracelens/*/*"), *corpus.glob("field/*/*")]):
        converted = rtl("convert", path, "-f", "parquet", "-o", "lake", "--json", status=None)
        info = rtl("info", path, "--json", status=None)
        assert info.status or not converted.status or "holds totals" in converted.err, path
        if not converted.status:
            totals = [json.loads(info.out)[key] for key in ("kernels", "kernel_ns")]
            assert ask(path, TOTALS) == [totals], path
            expected.update({Path(json.loads(converted.out)["output"]).stem: totals} if totals[0]
                            else {})
    assert len(expected) > 60
    for found in json.loads(python_of(engine, "-c", script)):
        assert found == expected


@pytest.mark.parametrize("engine", ["duckdb", "spark"])
def test_the_questions_of_a_fleet(python_of, tmp_path, engine):
    """The gemm is a fifth slower in the last week, and everything is a tenth slower on node2."""
    for day in (1, 5, 9, 13):
        for node in range(4):
            made, scale = MadeTrace(), 11 if node == 2 else 10
            for tag, value in (("hostname", f"node{node}"), ("boottime_ns", 0),
                               ("realtime_ns", (20_000 + day) * 86_400 * 10**9)):
                made.insert("rocpd_metadata", tag=f"rtl::{tag}", value=value)
            for start in range(10**6, 11 * 10**6, 10**6):
                made.kernel("gemm", start, start + scale * (12_000 if day > 7 else 10_000))
                made.kernel("norm", start + 500_000, start + 500_000 + scale * 2000)
            (tmp_path / f"traces/{day}/{node}").mkdir(parents=True)
            made.save(tmp_path / f"traces/{day}/{node}/trace.db")
    out = python_of(engine, REPOSITORY / f"examples/fleet/with_{engine}.py", "traces", "lake")
    assert out.splitlines()[:3] == ["regressed\tgemm\t1.2\t1.6", "slow_hosts\tnode2\t1.1",
                                    "slow_hosts\tnode0\t1.0"]
