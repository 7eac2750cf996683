"""The stand-in runtime of tests/standin."""
import pytest

from .launcher import Launcher

RELEASES = ["5.5", "5.7", "7.0", "7.1", "7.13", "10"]
BATCHING_RELEASES = ["7.1", "7.13", "10"]
UNKNOWN_RELEASES = ["future", "future-core", "future-ext"]


def on(*releases):
    """Runs a test once for each release. Without this, `standin` is the newest one."""
    return pytest.mark.parametrize("standin", releases, indirect=True)


class Standin(Launcher):
    log_variable = "STANDIN_LOG"

    def __init__(self, build, scratch, release):
        super().__init__(build, scratch)
        self.release = release
        self.folder = build.path / "tests/standin"
        self.library = self.folder / "libhsa-runtime64.so"

    def gpu_environment(self):
        return {"STANDIN_RELEASE": self.release}

    def tool(self, name):
        return self.folder / f"lib{name}.so"

    def case(self, *words):
        """The client's command line."""
        return [self.folder / "client", self.library, *words]

    def plain(self, *words, status=0, **settings):
        return _ended_with(status, self.untraced(*self.case(*words), **settings))

    def trace(self, *words, mode="full", options=(), status=0, **settings):
        options = ["--no-timeline", "-m", mode, *options]
        return _ended_with(status, self.traced(*self.case(*words), options=options, **settings))


def _ended_with(status, run):
    assert run.status == status, run.err
    return run


def assert_ran_once_in_order(run):
    """The client gives each kernel one workgroup more than the one before."""
    groups = [kernel.grid[0] // kernel.workgroup[0] for kernel in run.kernels]
    assert groups == list(range(1, len(groups) + 1))
