"""The functions that librtl.so exports do not mislead a program that looks for the real ones."""
import subprocess

import pytest

PROBE = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
const char *hipGetErrorString(int) __attribute__((weak));
int ncclGetVersion(int *) __attribute__((weak));
int probe(void)
{
    Dl_info found = {0};
    if (hipGetErrorString)
        dladdr(hipGetErrorString, &found);
    return !printf("%s %s %d\\n", hipGetErrorString ? hipGetErrorString(0) : "absent",
                   found.dli_fname ? found.dli_fname : "nowhere", !!ncclGetVersion);
}
int main(void) { return probe(); }
"""


def compiled(path, *options):
    subprocess.run(["cc", "-xc", "-", "-xnone", "-o", path, *options], input=PROBE, text=True,
                   check=True)
    return path


@pytest.mark.parametrize("options", [[], ["-Wl,-z,now,-z,relro"]])
def test_a_weak_reference_to_an_absent_function_stays_null(newest_runtime, tmp_path, options):
    run = newest_runtime.traced(compiled(tmp_path / "program", *options))
    assert (run.status, run.out) == (0, "absent nowhere 0\n")


def test_also_in_a_library_that_is_opened_later(runtime, tmp_path):
    library = compiled(tmp_path / "libprobe.so", "-shared", "-fPIC")
    run = runtime.traced(runtime.python, "-c",
                         "import ctypes, sys; ctypes.CDLL(sys.argv[1]).probe()", library)
    assert (run.status, run.out) == (0, "absent nowhere 0\n")


def test_a_function_that_is_there_is_called_and_lies_in_its_own_library(runtime, tmp_path):
    library = compiled(tmp_path / "libprobe.so", "-shared", "-fPIC")
    script = ("import ctypes, sys; ctypes.CDLL(sys.argv[2], ctypes.RTLD_GLOBAL);"
              " ctypes.CDLL(sys.argv[1]).probe()")
    command = runtime.python, "-c", script, library, runtime.hip_library
    run = runtime.traced(*command)
    assert "libamdhip64" in run.out and run.out == runtime.untraced(*command).out
