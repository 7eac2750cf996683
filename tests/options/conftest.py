"""Fixtures for the tests of rocprofv3's options."""
import json
import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def rocprofv3(runtime, build):
    """rocprofv3(options, *command) runs rtl under that name."""
    def run(options, *command, status=0, **settings):
        words = options.split() if isinstance(options, str) else options
        result = runtime.untraced(build.path / "libexec/rtl/compat/rocprofv3", *words, "--",
                                  *command, **settings)
        assert result.status == status, result.err
        return result
    return run


class Machine:
    """Two ROCm installations, with our compat folder before them on PATH."""

    def __init__(self, folder, build, rtl):
        self.rtl, self.log = rtl, folder / "words.log"
        self.compat = build.path / "libexec/rtl/compat/rocprofv3"
        self.log.touch()
        self.roots = folder / "rocm6", folder / "rocm7"
        for root, version in zip(self.roots, ("0.6.0", "1.0.0")):
            (root / "bin").mkdir(parents=True)
            (root / "lib").mkdir()
            shutil.copy(Path(__file__).with_name("rocprofv3.py"), root / "bin/rocprofv3")
            for ending in version, version[0]:
                (root / f"lib/librocprofiler-sdk.so.{ending}").touch()
        folders = [self.compat.parent, *(root / "bin" for root in self.roots), os.environ["PATH"]]
        self.env = {"PATH": ":".join(map(str, folders)), "ROCPROFV3_LOG": self.log}

    def trace(self, options, **settings):
        return self.rtl("trace", *options.split(), "--", "echo", "ran", env=self.env, **settings)

    def as_rocprofv3(self, options, **settings):
        return self.rtl(*options.split(), "--", "echo", "ran", program=self.compat, env=self.env,
                        **settings)

    def of_release(self, release):
        self.env["ROCPROFV3_RELEASE"] = release
        return self

    @property
    def runs(self):
        """The words of each, with the text of a job file in place of its name."""
        return [" ".join(json.loads(line)) for line in self.log.read_text().splitlines()]


@pytest.fixture
def machine(tmp_path_factory, build, rtl):
    return Machine(tmp_path_factory.mktemp("machine"), build, rtl)
