"""HIP calls and copies are recorded, and each kernel and copy is tied to its call and stream."""
import collections
import re
import signal
import subprocess

import pytest

from support.build import REPOSITORY
from support.process import wait_until
from support.truth import assert_all_exact, lost, notes

EVERYTHING = ["--no-timeline", "--hip-trace"]
TIED = """
SELECT op.description AS name, call.apiName, call.args, call.start AS called, call.end AS returned,
       op.start, k.stream, k.gridX, k.workgroupX, link.api_id = call.id AS direct
FROM op JOIN rocpd_op o USING (id) JOIN api call ON call.id = o.correlation_id
JOIN rocpd_api_ops link ON link.op_id = op.id
LEFT JOIN rocpd_kernelapi k ON k.api_ptr_id = link.api_id ORDER BY op.start
"""


def trace(runtime, *command, options=EVERYTHING, **settings):
    run = runtime.traced(*command, options=options, **settings)
    assert run.status == 0, run.err
    return run


def calls(run, name):
    return [row.args for row in run.query("SELECT args FROM api WHERE apiName = ? ORDER BY start",
                                          name)]


@pytest.mark.parametrize("options", [[], EVERYTHING], ids=["default", "everything"])
def test_each_kernel_and_copy_of_a_workload_has_the_right_call(runtime, options):
    run = trace(runtime, runtime.program("hip_workload"), options=options)
    assert_all_exact(run, 111)
    ops = run.query(TIED)
    assert collections.Counter((op.name.split("(")[0], op.apiName, op.stream) for op in ops) == {
        ("__amd_rocclr_fillBufferAligned", "hipMemset", "0"): 1,
        ("CopyHostToDevice", "hipMemcpy", None): 1,
        ("CopyDeviceToHost", "hipMemcpyAsync", None): 1,
        ("void model::gemm<float, 128>", "hipLaunchKernel", "1"): 15,
        ("void model::gemm<double, 64>", "hipLaunchKernel", "2"): 15,
        ("void model::elementwise<model::Relu>", "hipLaunchKernel", "3"): 15,
        ("softmax", "hipLaunchKernel", "3"): 15,
        ("graph_step", "hipGraphLaunch", "1"): 50}
    assert all(op.called < op.start and op.direct == (op.name != "graph_step") for op in ops)

    launched = [op for op in ops if op.apiName == "hipLaunchKernel"]
    assert len({op.called for op in launched}) == 60
    assert all(f"numBlocks={op.gridX // op.workgroupX}," in op.args for op in launched)
    replays = collections.defaultdict(list)
    for op in ops:
        if op.name == "graph_step":
            replays[op.called].append(op.gridX)
    assert list(replays.values()) == [[64 * step for step in range(1, 11)]] * 5


def test_copies_have_their_bytes_devices_and_times(runtime):
    run = trace(runtime, runtime.program("hip_workload"), env={"SIMGPU_GPUS": 2})
    copies = run.query("SELECT * FROM copyop ORDER BY start")
    assert [(c.gpuId, c.size, c.kind, c.srcDevice, c.dstDevice) for c in copies] == [
        (0, 1 << 22, 1, -1, 0), (0, 1 << 22, 2, 0, -1),
        (1, 1 << 22, 1, -1, 1), (1, 1 << 22, 2, 1, -1)]
    assert [copy.stream for copy in copies] == ["0", "1", "0", "4"]
    for copy in copies:
        packets = [p for p in run.log if p.type == "sdma_copy" and copy.start <= p.start < copy.end]
        assert (packets[0].start, packets[-1].end) == (copy.start, copy.end)
        assert sum(packet.grid[0] for packet in packets) == copy.size
    assert lost(run, "copy") == {}


@pytest.mark.parametrize("engines", [1, 0])
def test_every_kind_of_copy_has_its_size(runtime, scenario, engines):
    if not engines:
        command = [runtime.program("hsa_basic"), runtime.code]
        expected = [(1 << 20, 1, 0, 0), (1 << 20, 2, 0, 0)]
    else:
        command = scenario("copies")
        expected = [(300000, 1, 0, 0), (256 * 16 * 2, 2, 256, 16)]
        expected += [(70000, 2, 0, 0)] if runtime.version >= (5, 6) else []
    run = trace(runtime, *command, env={"HSA_ENABLE_SDMA": engines})
    copies = run.query("SELECT * FROM copyop ORDER BY start")
    assert [(copy.size, copy.kind, copy.width, copy.height) for copy in copies] == expected
    assert {(copy.start, copy.end) for copy in copies} <= {(p.start, p.end) for p in run.log}
    assert lost(run, "copy") == {}


def test_calls_through_ctypes_are_tied_to_their_kernels(runtime):
    run = trace(runtime, *runtime.model)
    assert_all_exact(run, 60)
    kernels = [op for op in run.query(TIED) if op.gridX]
    assert len({kernel.called for kernel in kernels}) == 60
    for kernel in kernels:
        assert (kernel.apiName, kernel.stream) == ("hipModuleLaunchKernel", "1")
        assert f"gridDimX={kernel.gridX // 256} " in kernel.args


def test_calls_through_hipGetProcAddress_are_seen(runtime):
    if runtime.version < (6, 2):
        pytest.skip("this release has no hipGetProcAddress")
    # HIP opens itself by name, and a sanitizer's dlopen would find another release first.
    env = {"LD_LIBRARY_PATH": None if runtime.root else runtime.hip_library.parent}
    run = trace(runtime, runtime.python, "-c", """
import ctypes, sys
hip, found, count = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p(), ctypes.c_int()
assert not hip.hipGetProcAddress(b"hipGetDeviceCount", ctypes.byref(found), 603,
                                 ctypes.c_uint64(), None)
assert not ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(found.value)(ctypes.byref(count))
print(count.value)
""", runtime.hip_library, env=env)
    assert run.out == "1\n"
    assert run.query("SELECT apiName FROM api ORDER BY start") == [
        ("hipGetProcAddress",), ("hipGetDeviceCount",)]


def test_arguments_and_results_pass_through_and_are_recorded(runtime):
    run = trace(runtime, runtime.program("hip_calls"))
    assert run.out == runtime.untraced(runtime.program("hip_calls")).out
    assert run.out.startswith("format 8 16 32 0 2\nname hipErrorNotReady\n")
    address = re.search(r"memory (\w+)", run.err)[1]
    assert calls(run, "hipMalloc") == [f"ptr={address} size=12345"]
    assert calls(run, "hipFree") == [f"ptr={address}"]
    assert calls(run, "hipSetDevice") == ["deviceId=-7"]
    assert calls(run, "hipMemset3DAsync") == ["value=7 stream=1", "value=7 stream=2"]
    assert calls(run, "hipLaunchKernel")[0].endswith(
        " numBlocks=2,3,4 dimBlocks=5,6,7 sharedMemBytes=128 stream=1")
    assert run.query("SELECT stream, lds FROM rtl_kernel WHERE name = 'work' ORDER BY launch") == [
        ("1", 128), ("2", 128), ("3", 0), ("0", 0)]


LAUNCH, OTHER, COMPILER = "hipLaunchKernel", "hipSetDevice", "__hipPushCallConfiguration"


@pytest.mark.parametrize("options, env, names", [
    ([], {}, {LAUNCH}), (["-m", "standard"], {}, {LAUNCH}), (["-m", "lite"], {}, set()),
    (["--hip-trace", "off"], {}, set()), (["--hip-trace"], {}, {LAUNCH, OTHER, COMPILER}),
    (["-m", "lite", "--hip-runtime-trace"], {}, {LAUNCH, OTHER}),
    (["--hip-compiler-trace"], {}, {LAUNCH, COMPILER}), (["-m", "hip"], {}, {LAUNCH, OTHER}),
    (None, {}, {LAUNCH}), (None, {"RTL_MODE": "hip"}, {LAUNCH, OTHER}),
    (None, {"RTL_MODE": "lite", "RTL_TRACE": "hip_compiler"}, {COMPILER}),
    (None, {"RTL_TRACE": "no_hip_work"}, set())])
def test_each_switch_records_its_own_calls(runtime, options, env, names):
    program = runtime.program("hip_calls")
    run = (runtime.preloaded(program, env=env) if options is None
           else runtime.traced(program, options=options))
    assert {name for name in (LAUNCH, OTHER, COMPILER) if calls(run, name)} == names


@pytest.mark.parametrize("options", [[], ["--hip-trace"]])
def test_a_lookup_finds_only_what_hip_has(runtime, options):
    run = trace(runtime, runtime.python, "-c", """
import ctypes, sys
hip = ctypes.CDLL(sys.argv[1])
print(hasattr(ctypes.CDLL(None), "hipMalloc"), hasattr(hip, "hipGreenCtxCreate"))
ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
print(hasattr(ctypes.CDLL(None), "hipMalloc"), hasattr(ctypes.CDLL(None), "hipGreenCtxCreate"))
""", runtime.hip_library, options=options)
    assert run.out == "False False\nTrue False\n"


def test_a_child_that_replaces_ld_preload_is_reported(runtime):
    run = trace(runtime, "sh", "-c", 'LD_PRELOAD=${LD_PRELOAD%:*} "$@"', "sh",
                runtime.program("hip_calls"))
    assert run.kernels and calls(run, "hipMalloc") == []
    assert "LD_PRELOAD" in notes(run)


def test_a_call_that_never_returned_is_marked(runtime):
    job = runtime.traced(runtime.program("hip_cases"), "hang", wait=False)
    wait_until(lambda: any(packet.type == "hang" for packet in job.log))
    job.signal(signal.SIGTERM)
    run = job.wait()
    (unclosed,) = run.query("SELECT * FROM api WHERE id IN (SELECT api_id FROM rtl_unclosed)")
    assert unclosed.end >= unclosed.start == run.query("SELECT max(start) FROM api"
                                                       " WHERE domain = 'hip'")[0][0]


def test_the_table_has_the_whole_runtime_api(runtime):
    listing = subprocess.run(["nm", "-D", "--defined-only", runtime.hip_library],
                             capture_output=True, text=True, check=True).stdout
    exported = set(re.findall(r" T ((?:_Z\d+|__)?hip[A-Z]\w+)", listing))
    for_tools = re.compile(r"Callback$|^hipGetCmdName$|^__hipGetPCH$")
    table = (REPOSITORY / "include/spool/hip_functions.def").read_text()
    known = set(re.findall(r"^CALL_\w+\((\w+),", table, re.MULTILINE))
    assert len(exported) > 300
    assert {name for name in exported - known if not for_tools.search(name)} == set()


def test_no_hsa_function_is_exported(runtime, build):
    """A program that looks one up to learn its runtime's release would be misled."""
    listing = subprocess.run(["nm", "-D", "--defined-only", build.tracer],
                             capture_output=True, text=True, check=True).stdout
    assert " T hipMalloc" in listing and " T hsa_" not in listing
