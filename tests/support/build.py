"""The build under test: RTL_BUILD, or build/ in the repository."""
import json
import os
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]

# The caller's own settings must not reach the programs under test.
SCRUBBED_PREFIXES = ("RTL_", "SIMGPU_", "STANDIN_", "HSA_", "HIP_", "ROCR_", "ROCP", "LD_PRELOAD")

# Tells a sanitizer's report from the statuses that rtl itself returns.
SANITIZER_STATUS = 86


def version_of(release):
    return tuple(int(number) for number in release.split("."))


class Build:
    def __init__(self):
        self.path = Path(os.environ.get("RTL_BUILD", REPOSITORY / "build")).resolve()
        self.rtl = self.path / "bin/rtl"
        self.tracer = self.path / "lib/librtl.so"
        self.simgpu = self.path / "tests/simgpu"
        facts = json.loads((self.path / "tests/build.json").read_text())
        self.sanitize = facts["sanitize"]
        self.sanitizer_runtime = facts["sanitizer_runtime"]
        self.runtimes = sorted(facts["runtimes"], key=lambda one: version_of(one["release"]))
        # Set-up leaves the reason in rocm-RELEASE.missing.
        self.missing_releases = {
            Path(path).stem.removeprefix("rocm-"): Path(path).read_text().strip().split("\n")[-1]
            for path in os.environ.get("RTL_MISSING_ROCM", "").splitlines()}

    def compat(self, name):
        """rtl under the name of one of TraceLens's tools."""
        return self.path / f"libexec/rtl/compat/TraceLens_{name}"

    def environment(self, extra=None):
        """A value of None in `extra` removes that variable."""
        env = {k: v for k, v in os.environ.items() if not k.startswith(SCRUBBED_PREFIXES)}
        if self.sanitize:
            for name in "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS":
                env[name] = f"exitcode={SANITIZER_STATUS}:print_stacktrace=1"
        env.update(extra or {})
        return {name: str(value) for name, value in env.items() if value is not None}
