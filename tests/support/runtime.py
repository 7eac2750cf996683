"""A real ROCm runtime on the simulated GPU."""
import shutil
import subprocess
import sys
from pathlib import Path

from .build import REPOSITORY, version_of
from .launcher import Launcher


class Runtime(Launcher):
    log_variable = "SIMGPU_LOG"

    # The LLVM inside HIP replaces a thread's signal stack. ThreadSanitizer cannot see the atomics
    # that order the runtimes' own calls of memcpy and the like; on the stand-in it sees everything.
    sanitizer_options = {
        "ASAN_OPTIONS": Launcher.sanitizer_options["ASAN_OPTIONS"] + ":use_sigaltstack=0",
        "TSAN_OPTIONS": Launcher.sanitizer_options["TSAN_OPTIONS"] +
        ":ignore_interceptors_accesses=1"}

    def __init__(self, build, scratch, facts):
        super().__init__(build, scratch)
        self.release = facts["release"]  # such as "5.2"
        self.version = version_of(self.release)
        self.hsa_library, self.hip_library = Path(facts["hsa"]), Path(facts["hip"])
        self.root = Path(facts["root"]) if facts["root"] else None
        # A root's libraries need its own C library, which only its own programs load.
        self.python = self.root / "usr/bin/python3" if self.root else sys.executable
        # From 7.0 HIP takes a GPU's memory fault for an error of its next call, and does not abort.
        self.hip_survives_faults = self.version >= (7, 0)
        self.code = build.simgpu / "kernels.hsaco"
        self.model = [self.python, REPOSITORY / "tests/simgpu/examples/model.py", self.code,
                      "--hip", self.hip_library]

    def program(self, name):
        return self.build.simgpu / self.release / name

    def script(self, *words):
        """The command for these words of hsa_script."""
        return [self.program("hsa_script"), self.code, *words]

    def tool(self, name):
        return self.build.simgpu / f"lib{name}.so"

    def able_to_load_hip(self, program):
        """One of this machine's programs; for a root, a copy of it that uses the root's loader."""
        if not self.root:
            return program
        prefix, libraries = self._scratch / "relinked", self.hip_library.parent
        copy = prefix / "bin" / program.name
        if not copy.exists():
            copy.parent.mkdir(parents=True)
            (prefix / "lib").symlink_to(self.build.tracer.parent)
            shutil.copy(program, copy)
            for change in (["--set-interpreter", libraries / "ld-linux-x86-64.so.2"],
                           ["--force-rpath", "--set-rpath", libraries]):
                subprocess.run(["patchelf", *change, copy], check=True)
        return copy

    def gpu_preloads(self):
        # A sanitizer would load the system's C++ library, too old for a ROCm that brings its own.
        needs_own = self.build.sanitize and not self.root
        own_cxx = self.hip_library.parent.glob("libstdc++.so.6") if needs_own else []
        return [self.build.simgpu / "libsimgpu.so", *own_cxx]
