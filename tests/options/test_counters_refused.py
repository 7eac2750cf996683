"""Where rtl cannot count, it says why before the program starts, and rocprofv3 takes over."""
import pytest

from support.process import wait_until

CASES = {
    "gpu": ("SQ_WAVES", {"SIMGPU_ARCH": "gfx908"}, "gfx950, and not of gfx908"),
    "name": ("SQ_WAVS", {}, "rtl knows no counter SQ_WAVS on gfx90a"),
    "newer name": ("SQ_INSTS_VALU_MFMA_MOPS_F8", {}, "no counter SQ_INSTS_VALU_MFMA_MOPS_F8"),
    "library": ("SQ_WAVES", {"RTL_AQLPROFILE": "/bin/sh"}, "is no aqlprofile of ROCm 6.2"),
    "busy": ("SQ_WAVES", {"SIMGPU_LOCK_ERRNO": 16}, "another profiler is using"),
}


def trace(runtime, *options, env=None):
    return runtime.traced("sh", "-c", f"echo ran; {runtime.program('hsa_script')} {runtime.code}",
                          options=options, env=env)


@pytest.mark.parametrize("case", CASES)
def test_one_line_and_then_the_hand_over(rocm_7, machine, case):
    counter, env, why = CASES[case]
    alone = trace(rocm_7, "--rocm-root=none", "--pmc", counter, env=env)
    assert (alone.status, alone.out) == (1, "")
    (line,) = alone.err.splitlines()
    assert why in line and "And AMD's rocprofv3 is not in" in line

    handed = rocm_7.traced("echo", rocm_7.program("hsa_script"), options=["--pmc", counter],
                           env={**env, **machine.env})
    assert why in handed.err.splitlines()[0] and f"--pmc {counter} " in machine.runs[0]

    insisted = trace(rocm_7, "--counters-by=rtl", "--pmc", counter, env={**env, **machine.env})
    assert insisted.status == 1 and why in insisted.err and len(machine.runs) == 1


def test_a_missing_library_is_named(rocm_7):
    run = rocm_7.traced("true", options=["--counters-by=rtl", "--pmc", "SQ_WAVES"])
    if run.status == 0:
        pytest.skip("this machine has an aqlprofile of its own")
    assert "libhsa-amd-aqlprofile64.so" in run.err and "RTL_AQLPROFILE" in run.err


@pytest.mark.parametrize("error", [1, 22], ids=["no CAP_PERFMON", "an old driver"])
def test_the_drivers_lock_is_not_needed(rocm_7, error):
    run = rocm_7.traced(*rocm_7.script("gemm"), options=["--pmc", "SQ_WAVES"],
                        env={"SIMGPU_LOCK_ERRNO": error})
    assert run.query("SELECT value FROM rocpd_counter") == [(4,)]


def test_a_second_job_finds_the_gpu_taken(rocm_7, tmp_path):
    settings = {"options": ["--counters-by=rtl", "--pmc", "SQ_WAVES"],
                "env": {"SIMGPU_DEVICE": tmp_path / "gpu"}}
    first = rocm_7.traced(*rocm_7.script("touch:in", "until:go", "gemm"), wait=False, **settings)
    wait_until((first.folder / "in").exists)
    assert "another profiler" in rocm_7.traced(*rocm_7.script("gemm"), **settings).err
    (first.folder / "go").touch()
    assert first.wait().query("SELECT value FROM rocpd_counter") == [(4,)]


def test_rocprofv3_can_be_asked_for(rocm_7, machine):
    rocm_7.traced("true", options=["--counters-by", "rocprofv3", "--pmc", "SQ_WAVES"],
                  env=machine.env)
    assert "--pmc SQ_WAVES" in machine.runs[0] and "counters-by" not in machine.runs[0]


@pytest.mark.parametrize("text, why", [
    ("", "it defines no counter"), ("A: [", "not valid YAML"),
    ("A: {architectures: {gfx90a: {expression: A + 1}}}", "A is defined by itself"),
    ("A: {architectures: {gfx90a: {expression: 'SQ_WAVES +'}}}", "expected"),
    ("A: {architectures: {gfx90a: {block: SQ}}}", "a block and an event"),
    ("A: {architectures: {gfx90a: {block: XY, event: 1}}}", "no block XY"),
    ("A: {architectures: {gfx90a: {expression: 'select(TCC_HIT,[DIMENSION_XCC=[0]])'}}}",
     "no select"),
    ("".join(f"{'A' * n}: {{architectures: {{gfx90a: {{expression: {'A' * n}A + {'A' * n}A}}}}}}\n"
             for n in range(1, 30)) + "A" * 30 + ": {architectures: {gfx90a: {expression: '1'}}}",
     "over 2000 characters")])
def test_a_bad_file_of_counters(rocm_7, tmp_path, text, why):
    (tmp_path / "more.yaml").write_text(text)
    run = trace(rocm_7, "--counters-by=rtl", "-E", tmp_path / "more.yaml", "--pmc", "A")
    (line,) = run.err.splitlines()
    assert (run.status, run.out) == (1, "") and why in line


def test_the_list_names_a_counter_of_the_users_that_cannot_be_counted(rocm_7, tmp_path):
    (tmp_path / "more.yaml").write_text("MINE: {architectures: {gfx90a: {block: tcc, event: 1}}}")
    run = rocm_7.untraced(rocm_7.build.rtl, "trace", "-L", "-E", tmp_path / "more.yaml")
    assert "MINE cannot be counted: rtl knows no block tcc" in run.err and "MINE" not in run.out


@pytest.mark.parametrize("options, why", [
    ("--why (", "--why"), ("--pmc-turns", "no effect without --pmc or --why"),
    ("--why a --counters-by rocprofv3", "--why is for rtl's own tracer"),
    ("--pmc A --keep-last 1s", "needs a whole trace"),
    ("--pmc A --att --counters-by rtl", "against --counters-by rtl")])
def test_options_that_do_not_go_together(rtl, options, why):
    assert why in rtl("trace", *options.split(), "--", "true", status=2).err
