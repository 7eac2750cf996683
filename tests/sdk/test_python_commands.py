"""Python's functions for the commands, its columns, and how it looks in a notebook."""
import json
import os
from pathlib import Path

import pytest

from support import process
from support.build import REPOSITORY
from support.made_job import make_job, save_job
from support.made_training import training_profile


@pytest.fixture
def path(tmp_path):
    return training_profile().save(tmp_path / "t.json")


def test_the_commands_that_answer(sdk, path, tmp_path):
    slow = training_profile(300).save(tmp_path / "slow.json")
    assert sdk.query([path, slow], "select count(*) as n from kernels")["n"][0] == 24
    with sdk.Trace(path, range="forward") as trace:
        assert sdk.query(trace, "select count(*) as n from kernels", pandas=False) == [{"n": 8}]
        assert sdk.summary(trace, by="category")["groups"]["name"][0] == "GEMM"
    assert "bound by" in sdk.explain(path).headlines[0]
    assert sdk.whatif(path, {"GEMM": 2})["prediction"]["predicted_step_ns"][0] == 115_000
    assert not sdk.compare(path, slow, fail_over=5).passed and sdk.compare(slow, path,
                                                                           fail_over=5).passed


def test_the_commands_that_write(sdk, path, tmp_path):
    assert sdk.convert(sdk.Trace(path), tmp_path / "t.db") == [str(tmp_path / "t.db")]
    assert sdk.Trace(tmp_path / "t.db").totals().kernels == 12
    with pytest.raises(sdk.Error, match="--force"):
        sdk.convert(tmp_path / "t.db", path, format="rpd")
    pieces = sdk.split(path, tmp_path / "steps", iterations="1:3")["pieces"]
    assert [sdk.Trace(file).totals().kernel_ns for file in pieces["file"]] == [155_000, 355_000]
    job = save_job(tmp_path / "job", make_job(1, ranks=2))
    assert len(sdk.merge(job, tmp_path / "all.db")["offsets"]) == 2
    assert sdk.Trace(tmp_path / "all.db").totals().gpus == 2


def test_columns(sdk, path):
    trace = sdk.Trace(path)
    frame = trace.to_pandas()
    assert frame.astype(object).where(frame.notna(), None).to_dict("records") == sdk.query(
        trace, "select * from kernels", pandas=False)
    assert [str(frame[name].dtype) for name in ("name", "start_ns", "stack")] == [
        "category", "int64", "Int64"]
    arrays = trace.to_numpy("kernels", ["operator", "duration_ns", "stack"])
    assert list(arrays["operator"][:3]) == ["aten::mm", "aten::relu", None]
    assert (arrays["duration_ns"].sum(), arrays["stack"].count()) == (820_000, 8)
    assert len(trace.to_pandas("counters")) == 0
    for table, columns in (("nothing", None), ("kernels", ["nothing"])):
        with pytest.raises(sdk.Error, match="'nothing'"):
            trace.to_pandas(table, columns)


def test_arrow(build, path):
    python = Path(os.environ.get("RTL_PYTHONS", "/nonexistent"), "duckdb/bin/python")
    if not python.exists() or build.sanitizer_runtime:
        pytest.skip("needs conda-forge's pyarrow, and a build without sanitizers")
    done = process.run([python, "-c", "import rtl, sys; print(rtl.Trace(sys.argv[1]).to_arrow("
                        "'kernels', ['operator', 'stack']).slice(1, 2).to_pydict())", path],
                       env=build.environment({
                           "PYTHONPATH": REPOSITORY / "analyzer/python",
                           "RTL_ANALYZER_LIBRARY": build.path / "lib/librtl-analyzer.so"}))
    assert done.out == "{'operator': ['aten::relu', None], 'stack': [4, None]}\n", done.err


def test_a_node_by_its_uid_and_a_modules_work(sdk, path):
    tree = sdk.Trace(path).tree()
    row = sdk.report("pytorch", path, pandas=False)["ops_unique_args"][0]
    node = tree.by_uid(row["ex_UID"])
    assert (node.name, node.dims) == ("aten::mm", ((64, 32), (32, 16)))
    assert (node.parent.kind, node.parent.flops, node.parent.gpu_ns) == ("module", 65_536, 100_000)
    assert [line.split(" (")[0] for line in node.subtree().splitlines()] == [
        "aten::mm", "  hipLaunchKernel", "    Cijk_gemm"]
    assert len(node.subtree(depth=1).splitlines()) == 2


def test_the_notebook(sdk, tmp_path, monkeypatch):
    made = training_profile()
    made.launching("aten::mm", 9000, kernel="<script>")
    monkeypatch.setenv("RTL_TRACE", str(made.save(tmp_path / "<b>.json")))
    names, shown = {}, []
    for cell in json.loads((REPOSITORY / "examples/first_look.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            last = max(i for i, line in enumerate(cell["source"]) if line[0].isalpha())
            exec("".join(cell["source"][:last]), names)
            shown.append(eval("".join(cell["source"][last:]), names)._repr_html_())
    assert all("<table" in page and "<script>" not in page for page in shown)
    assert "&lt;b&gt;.json" in shown[0] and "bound by" in shown[1] and "would take" in shown[2]
