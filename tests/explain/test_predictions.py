"""Predictions against a second run on the real runtime, in which the change is really made.

`pytest -rP` shows the errors that docs/critical-path.md states.
"""
import json

import pytest

KERNELS = "gemm=arg,norm=arg,AllReduce=arg,AllGather=wait"
SIDE = "follow:1:0 gemm:0:{} norm:1:{} follow:0:1 gemm:0:{} sync"
HIDDEN = "gemm:0:8000 follow:1:0 reduce:1:{} norm:0:12000 follow:0:1 norm:0:2000 sync"
RANKS = "host:6000 meet gemm:0:10000 sync and host:{} meet gemm:0:10000 sync"

# The program, the options of `rtl whatif`, the program with that change, and whether it matters.
CASES = {
    "host": ("host:24000 gemm:0:6000 sync", "--faster host=2", "host:12000 gemm:0:6000 sync", True),
    "host, until the GPU is the bound": (
        "gemm:0:16000 host:24000 norm:0:2000 sync", "--faster host=4",
        "gemm:0:16000 host:6000 norm:0:2000 sync", True),
    "kernel behind the host": (
        "gemm:0:8000 host:20000 norm:0:2000 sync", "--faster gemm=2",
        "gemm:0:4000 host:20000 norm:0:2000 sync", False),
    "launches": ("many:200:100:150 sync", "--graph", "graph:200:100 sync", True),
    "launches behind kernels": ("many:50:400:20 sync", "--graph", "graph:50:400 sync", False),
    "kernel": ("gemm:0:24000 norm:0:6000 sync", "--faster gemm=2",
               "gemm:0:12000 norm:0:6000 sync", True),
    "side stream, which becomes the path": (
        SIDE.format(20000, 14000, 4000), "--faster gemm=2", SIDE.format(10000, 14000, 2000), True),
    "side stream, off the path": (
        SIDE.format(20000, 14000, 4000), "--faster norm=2", SIDE.format(20000, 7000, 4000), False),
    "hidden collective": (HIDDEN.format(8000), "--faster communication=2", HIDDEN.format(4000),
                          False),
    "hidden collective, which comes out": (
        HIDDEN.format(8000), "--faster communication=0.4", HIDDEN.format(20000), True),
    "exposed collective": ("reduce:0:8000 gemm:0:20000 sync", "--overlap",
                           "reduce:1:8000 gemm:0:20000 sync", True),
    "wait": ("gemm:0:12000 wait:0 host:8000 norm:0:8000 sync", "--no-wait hipStreamSynchronize",
             "gemm:0:12000 host:8000 norm:0:8000 sync", True),
    "straggler": (RANKS.format(20000), "--no-straggler", RANKS.format(6000), True),
    "two changes": ("host:16000 gemm:0:16000 sync", "--faster host=2 --faster gemm=2",
                    "host:8000 gemm:0:8000 sync", True)}


def whatif(runtime, rtl, words, changes="", **settings):
    ranks = 1 + words.count(" and ")
    run = runtime.traced(runtime.program("hip_steps"), *words.split(), **settings,
                         env={"SIMGPU_KERNELS": KERNELS, "SIMGPU_GPUS": ranks,
                              "SIMGPU_POLL_NS": 0 if ranks == 1 else 1000})
    return json.loads(rtl("whatif", run.database, *changes.split(), "--json").out)


def check(runtime, rtl, case, **settings):
    before, changes, after, matters = CASES[case]
    for _ in range(3):  # other work on the machine spoils a run
        found = whatif(runtime, rtl, before, changes, **settings)
        real = whatif(runtime, rtl, after, **settings)["measured_step_ns"]
        error = found["predicted_step_ns"] / real - 1
        if abs(error) < 0.03:
            break
    print(f"{case}: {found['measured_step_ns'] / 1e6:.2f} ms, predicted "
          f"{found['predicted_step_ns'] / 1e6:.2f}, real {real / 1e6:.2f}, {error:+.2%}")
    assert abs(error) < 0.03
    assert found["replayed_step_ns"] == found["measured_step_ns"]
    assert (abs(found["predicted_step_ns"] / found["measured_step_ns"] - 1) > 0.1) == matters


@pytest.mark.serial
@pytest.mark.parametrize("case", CASES)
def test_a_prediction_comes_true(rocm_7, rtl, case):
    check(rocm_7, rtl, case)


@pytest.mark.serial
@pytest.mark.parametrize("case", ["host", "kernel", "straggler"])
def test_waits_that_are_not_on_record(rocm_7, rtl, case):
    check(rocm_7, rtl, case, options=["-m", "lite"])
