"""One wheel, built from a git URL of the checkout's files, and installed in a new environment."""
import os
import shutil
import signal
import sys

import pytest

from support.build import REPOSITORY
from support.installed import check_binaries, check_commands, succeed

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
SOURCES = ["analyzer", "cli", "collector", "include", "tracer", "viewer", "CMakeLists.txt",
           "MANIFEST.in", "CHANGELOG.md", "docs", "packaging", "README.md", "pyproject.toml",
           "setup.py"]


def commit_sources(folder):
    folder.mkdir()
    for name in SOURCES:
        (shutil.copytree if (REPOSITORY / name).is_dir() else shutil.copy)(
            REPOSITORY / name, folder / name)
    succeed("git", "init", "-q", cwd=folder)
    succeed("git", "add", ".", cwd=folder)
    succeed("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm",
            "Sources", cwd=folder)


def ignore_broken_pipes():
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)


def test_pip_installs_the_package_command_and_tracer(build, tmp_path, trace_path, request):
    if build.sanitize:
        pytest.skip("the wheel is the same in every build")
    pytest.importorskip("wheel")
    commit_sources(tmp_path / "source")
    # Without optimisation, to save time.
    succeed(*PIP, "wheel", "--no-build-isolation", "--no-index", f"git+file://{tmp_path}/source",
            cwd=tmp_path, env=build.environment({"CMAKE_ARGS": "-DCMAKE_C_FLAGS_RELEASE=-O0"}),
            timeout=600)
    wheel, = tmp_path.glob("rtl-*-py3-none-linux_*.whl")
    prefix = tmp_path / "environment"
    succeed(sys.executable, "-m", "venv", "--without-pip", prefix)
    succeed(*PIP, "--python", prefix / "bin/python", "install", "--no-index", wheel)
    shutil.rmtree(tmp_path / "source")

    def installed(*command, **options):
        return succeed(*command, cwd=tmp_path, env={"PATH": os.environ["PATH"]}, **options).out

    # This environment has no pandas.
    assert installed(prefix / "bin/python", "-c", "import rtl; print(rtl.report('pytorch', "
                     "'trace.json')['GEMM'][0]['param: M'], rtl.__version__)").split() == [
        "100", installed(prefix / "bin/rtl-legacy", "--version").split()[1]]
    installed(prefix / "libexec/rtl/compat/TraceLens_generate_perf_report_pytorch",
              "--profile_json_path", trace_path, "--output_csvs_dir", "sheets")
    assert (tmp_path / "sheets/GEMM.csv").exists()
    assert (prefix / "include/rtl/report.h").exists()

    check_binaries(prefix, bundled=True)

    if build.tracer.exists():
        check_commands(prefix, request.getfixturevalue("newest_runtime"))
        traced = [prefix / "bin/rtl", "trace"]
        variables = dict(line.split("=", 1) for line in installed(*traced, "env").splitlines())
        assert variables["LD_PRELOAD"] == f"{prefix}/lib/librtl.so"
        assert not [name for name in variables if name.startswith(("LC_", "PYTHON"))]
        for prepare in None, ignore_broken_pipes:
            signals = ["grep", "^Sig[BI]", "/proc/self/status"]
            assert installed(*traced, *signals, preexec_fn=prepare) == \
                installed(*signals, preexec_fn=prepare)
