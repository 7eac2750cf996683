"""GPU time by call stack, from PyTorch's traces and RPD's."""
import json
import re
import shutil
import subprocess

import pytest

from support.stacks import folded

MAIN, MODULE = "train.py(3): main", "torch/nn/modules/module.py(1500): _call_impl"
ODD = "net.py(20): a;b\n<é>"


def span(category, name, start, end, tid=1, **args):
    return {"ph": "X", "cat": category, "name": name, "pid": 7, "tid": tid, "ts": start,
            "dur": end - start, "args": args}


def launch(number, at, kernel, duration, tid=1):
    return [span("cuda_runtime", "hipLaunchKernel", at, at + 1, tid, correlation=number),
            {**span("kernel", kernel, 1000 + 100 * number, 1000 + 100 * number + duration,
                    correlation=number, device=0, stream=0), "pid": 0, "tid": 0}]


def save(path, events):
    path.write_text(json.dumps({"schemaVersion": 1, "traceEvents": events}))
    return path


@pytest.fixture
def trace(tmp_path):
    return save(tmp_path / "profile.json", [
        span("python_function", MAIN, 0, 100), span("python_function", MODULE, 5, 60),
        span("python_function", "net.py(8): forward", 6, 40), span("cpu_op", "aten::mm", 10, 30),
        *launch(1, 12, "gemm", 30), *launch(2, 20, "gemm", 20), *launch(3, 50, "norm", 7),
        span("python_function", ODD, 70, 80), *launch(4, 72, "fill", 2),
        *launch(5, 15, "stray", 1, tid=2)])


def test_folded(rtl, trace):
    assert folded(rtl, trace) == {
        (MAIN, MODULE, "net.py(8): forward", "aten::mm", "gemm"): 50_000,
        (MAIN, MODULE, "norm"): 7000, (MAIN, r"net.py(20): a,b\n<é>", "fill"): 2000,
        ("stray",): 1000}


@pytest.mark.parametrize("options, second", [
    ([], "train.py:3 in main"),
    (["--with-packages"], "torch/nn/modules/module.py:1500 in _call_impl")])
def test_by_line(rtl, trace, options, second):
    groups = json.loads(rtl("summary", trace, "--by", "line", "--json", *options).out)["groups"]
    assert [(group["name"], group["kernel_ns"]) for group in groups] == [
        ("net.py:8 in forward", 50_000), (second, 7000), ("net.py:20 in a;b\n<é>", 2000),
        ("", 1000)]


def test_with_packages_alone_is_refused(rtl, trace):
    assert "needs --by line" in rtl("summary", trace, "--with-packages", status=2).err


def test_old_releases_keep_the_stack_in_an_operators_text(rtl, tmp_path):
    stack = {"Call stack": "/env/site-packages/torch/f.py(9): linear;train.py(54): <module>"}
    trace = save(tmp_path / "old.json", [
        span("cpu_op", "aten::linear", 0, 20, **stack), span("cpu_op", "aten::mm", 1, 9, **stack),
        *launch(1, 2, "gemm", 5)])
    assert folded(rtl, trace) == {
        ("train.py(54): <module>", "/env/site-packages/torch/f.py(9): linear", "aten::linear",
         "aten::mm", "gemm"): 5000}


@pytest.mark.skipif(not shutil.which("go"), reason="needs go")
def test_go_opens_the_pprof(rtl, trace, tmp_path):
    rtl("convert", trace, "-f", "pprof")
    top = subprocess.run(["go", "tool", "pprof", "-top", "-lines", "-unit=us", "profile.pb.gz"],
                         cwd=tmp_path, capture_output=True, text=True, check=True)
    assert top.stderr == "" and "Type: gpu_time" in top.stdout
    rows = {name: (own, all_of_it) for own, all_of_it, name in re.findall(
        r"^ *(\d+)\S* +\S+ +\S+ +(\d+)us +\S+ +(.*?) *$", top.stdout, re.MULTILINE)}
    assert rows["gemm"] == ("50", "50") and rows["main train.py:3"] == ("0", "59")


@pytest.mark.parametrize("name, output", [("folded", "profile.gpu.folded"),
                                          ("pprof", "profile.pb.gz")])
def test_only_our_own_file_is_replaced(rtl, trace, tmp_path, name, output):
    for _ in range(2):
        rtl("convert", trace, "-f", name)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(["profile.json", output])
    (tmp_path / output).write_text("my notes\n")
    rtl("convert", trace, "-f", name)
    assert (tmp_path / output).read_text() == "my notes\n"


@pytest.mark.parametrize("name", ["tracelens/mi300_qwen/trace.json.gz",
                                  "formats/kineto/resnet50_2021.json.gz"])
def test_the_corpus_adds_up(rtl, corpus, name):
    summary = json.loads(rtl("summary", corpus / name, "--json").out)
    stacks = folded(rtl, corpus / name)
    assert sum(stacks.values()) == summary["kernel_ns"] + summary["copy_and_fill_ns"]
    assert sum(ns for stack, ns in stacks.items() if ".py(" in "".join(stack)) > 0.25 * sum(
        stacks.values())
