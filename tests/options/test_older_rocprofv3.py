"""An installed rocprofv3 gets only what its release takes. A stand-in plays each."""
import pytest

from support.files import files_in


@pytest.mark.parametrize("release, options, words", [
    ("6.2", "--stats off --kernel-trace yes -S off --log-level env",
     "--log-level info --kernel-trace"),
    ("6.2", "-r", "--hip-runtime-trace --marker-trace --kernel-trace --memory-copy-trace "
                  "--scratch-memory-trace"),
    ("6.2", "--hip-trace --hip-compiler-trace off -f CSV,json",
     "--output-format csv json --hip-runtime-trace"),
    ("6.2", "--suppress-marker-preload --perfetto-backend inprocess --sdk-soversion 0", ""),
    ("6.3", "-r --marker-trace off --rocdecode-trace off",
     "--hip-runtime-trace --kernel-trace --memory-copy-trace --scratch-memory-trace --rccl-trace "
     "--marker-trace off"),
    ("6.3", "--suppress-marker-preload --sdk-version 0.6.0 --log-level config",
     "--log-level info --suppress-marker-preload"),
    ("7.0", "-s --kfd-trace off --replay-mode application --sdk-soversion 0",
     "--hip-trace --hsa-trace --marker-trace --kernel-trace --memory-copy-trace "
     "--memory-allocation-trace --scratch-memory-trace --rccl-trace --rocdecode-trace "
     "--rocjpeg-trace --sdk-soversion 0"),
])
def test_each_release_gets_its_own_spelling(machine, release, options, words):
    assert machine.of_release(release).as_rocprofv3(f"{options} --pmc A").out == "ran\n"
    counters = ["--input", "pmc:", "A"] if release == "6.2" else ["--pmc", "A"]
    assert machine.runs[0].split()[1:] == [*words.split(), *counters, "--", "echo", "ran"]


@pytest.mark.parametrize("release, options, lack", [
    ("6.2", "--pmc A --kernel-include-regex gemm", "--kernel-include-regex"),
    ("6.2", "--pmc A -f otf2", "--output-format otf2"),
    ("6.2", "--perfetto-backend system", "--perfetto-backend"),
    ("6.3", "--pmc A -f csv rocpd", "--output-format rocpd"),
    ("6.3", "--pmc A -A absolute", "--agent-index"),
    ("6.3", "--pmc-groups A --pmc-groups B", "--pmc-groups"),
    ("6.3", "--att", "--att"),
    ("7.0", "--pmc A --kfd-trace", "--kfd-trace"),
    ("7.0", "--att --att-no-detail", "--att-no-detail"),
])
def test_what_a_release_cannot_do_is_refused(machine, tmp_path, release, options, lack):
    options = options.replace("--pmc", "--counters-by rocprofv3 --pmc", 1)
    result = machine.of_release(release).as_rocprofv3(options, status=1)
    assert result.err.count("\n") == 1 and f"bin/rocprofv3 is too old for {lack};" in result.err
    assert not result.out and not files_in(tmp_path)


def test_no_job_starts_if_a_later_one_cannot(machine, tmp_path):
    (tmp_path / "jobs.yaml").write_text("jobs: [{pmc: [A]}, {advanced_thread_trace: true}]")
    assert not machine.of_release("6.3").trace("-i jobs.yaml", status=1).out


def test_rtl_itself_does_what_shapes_its_outputs(machine, tmp_path):
    machine.of_release("6.2").trace(f"--pmc A -S --group-by-queue -f csv rocpd -A type-relative "
                                    f"--rocm-root {machine.roots[1]}")
    assert '"GPU ' in (tmp_path / "trace_kernel_trace.csv").read_text()
    assert (tmp_path / "trace_results.db").exists()


def test_6_2_puts_its_passes_where_it_always_does(machine, tmp_path):
    (tmp_path / "in.txt").write_text("pmc: A B\npmc: C\n")
    assert machine.of_release("6.2").as_rocprofv3("-i in.txt -d out").out == "ran\n" * 2
    assert sorted(str(path.parent.relative_to(tmp_path))
                  for path in tmp_path.rglob("*counter*.csv")) == ["out/pmc_1", "out/pmc_2"]


@pytest.mark.parametrize("release, word", [("6.3", "--list-metrics"), ("7.0", "--list-avail")])
@pytest.mark.parametrize("option", ["--list-metrics", "--list-avail"])
def test_listing_in_either_spelling(machine, rtl, release, word, option):
    result = rtl(option, program=machine.compat, env=machine.of_release(release).env)
    assert result.out.endswith("SQ_WAVES\n") and machine.runs[0].endswith(f"rocprofv3 {word}")


def test_a_rocprofv3_that_is_broken(machine):
    (machine.roots[0] / "bin/rocprofv3").write_text("#!/usr/bin/python3\nimport no_such_module\n")
    result = machine.trace("--att", status=1)
    assert result.err.count("\n") == 1 and "No module named 'no_such_module'" in result.err
