"""The real ROCr 7.2 on a simulated GPU whose driver samples."""
import os
import re
import subprocess
from collections import namedtuple

import pytest

SOURCE = """\
__attribute__((always_inline)) static float twice(float value) {
    return value * 2.5f;
}
kernel void gemm(global float *out) {
    out[1] = twice(out[0]) + out[7];
}
kernel void softmax(global int *out) {
    out[2] = out[3] ^ 0x12345;
}
kernel void sim_hang(global int *out) {
    out[0] += 1;
}
"""
MEGAHERTZ = {"gfx90a": 1700, "gfx942": 2100, "gfx950": 2400}

Instruction = namedtuple("Instruction", "address text source")
Sample = namedtuple("Sample", "time kernel start number instruction")


class Sampling:
    def __init__(self, runtime, folder):
        self.runtime, self.folder = runtime, folder
        self.tools, = (path.parent for path in runtime.root.glob("usr/lib/llvm-*/bin/clang"))
        # The system's knows no gfx942, and the root's needs the root's C library.
        self.objdump, libraries = folder / "bin/llvm-objdump", runtime.hsa_library.parent
        self.objdump.parent.mkdir()
        self.objdump.write_text(f'#!/bin/sh\nexec {libraries}/ld-linux-x86-64.so.2 --library-path '
                                f'{libraries} {self.tools}/llvm-objdump "$@"\n')
        self.objdump.chmod(0o755)

    def code(self, gpu="gfx90a", source=SOURCE, name="kernels"):
        (self.folder / f"{name}.cl").write_text(source)
        subprocess.run([self.tools / "clang", "-target", "amdgcn-amd-amdhsa", f"-mcpu={gpu}",
                        "-nogpulib", "-O2", "-g", self.folder / f"{name}.cl", "-o",
                        self.folder / f"{name}.hsaco"], check=True)
        return self.folder / f"{name}.hsaco"

    def listing(self, code):
        """Each kernel's instructions up to its end, as LLVM lists them with their lines."""
        text = subprocess.run([self.objdump, "-d", "-l", code], check=True,
                              capture_output=True, text=True).stdout
        kernels = {}
        for name, body in re.findall(r"^\w+ <(\w+)>:\n((?:.+\n)*?.*s_endpgm.*)", text, re.M):
            source = ""
            for line in body.splitlines():
                if place := re.fullmatch(r"; (.*):(\d+)", line):
                    source = f"{place[1]}:{place[2]}" if int(place[2]) else ""
                elif found := re.match(r"\t(.*?)\s*// (\w+):", line):
                    kernels.setdefault(name, []).append(
                        Instruction(int(found[2], 16), found[1], source))
        return kernels

    def script(self, code, words):
        return [self.runtime.program("hsa_script"), code, *words.split()]

    def environment(self, gpu="gfx90a", **more):
        return {"SIMGPU_KFD_MINOR": 17, "SIMGPU_ARCH": gpu, "SIMGPU_KERNEL_NS": 2_000_000,
                "PATH": f"{self.objdump.parent}:{os.environ['PATH']}", **more}

    def trace(self, options, command, gpu="gfx90a", env=None, **settings):
        return self.runtime.traced(*command, options=options.split(),
                                   env=self.environment(gpu, **(env or {})), **settings)

    @staticmethod
    def period(gpu, cycles):
        return -(-(cycles * 1000 // MEGAHERTZ[gpu]) // 10) * 10

    @staticmethod
    def by_the_rule(kernels, period, listing=None):
        """The samples that the simulator's README promises."""
        return sorted(
            Sample(time, kernel.name, kernel.start, number,
                   listing and listing[kernel.name][number % len(listing[kernel.name])])
            for kernel in kernels
            for number, time in enumerate(range(kernel.start + period, kernel.end, period)))


@pytest.fixture
def sampling(rocm_7, tmp_path):
    return Sampling(rocm_7, tmp_path)
