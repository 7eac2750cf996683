#!/bin/bash
# Installs what is missing, builds, traces a Python model through real HIP, and reports on it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

examples=$repository/tests/simgpu/examples
output=$repository/demo-output
rtl=$build/bin/rtl

# cmake_found VARIABLE WHAT: the path that the build found for it.
cmake_found() {
    local path
    path=$(sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt")
    [[ -e $path ]] || die "$2 was not found: install ROCm, or set ROCM_PATH"
    echo "$path"
}

# The driver writes the first GPU's target as decimal digits: 90010 is gfx90a.
gpu_target() {
    local node version
    for ((node = 0; ; node++)); do
        local properties=/sys/class/kfd/kfd/topology/nodes/$node/properties
        [[ -e $properties ]] || die "the driver lists no GPU that this user may open"
        version=$(sed -n 's/^gfx_target_version //p' "$properties" 2>/dev/null) || continue
        if ((${version:-0})); then
            printf 'gfx%d%x%x\n' $((version / 10000)) $((version / 100 % 100)) $((version % 100))
            return
        fi
    done
}

"$repository/scripts/setup.sh" demo
# shellcheck disable=SC2119
compile
hip=$(cmake_found HIP_LIBRARY "the HIP runtime")
mkdir -p "$output"
cd "$output"
rm -f trace.json.gz report.xlsx

if [[ -e /dev/kfd ]]; then
    target=$(gpu_target)
    clang=$(cmake_found AMDGPU_CLANG "a clang that compiles for AMD GPUs")
    say "Compiling the kernels for this machine's $target"
    code=$build/demo-kernels.hsaco
    "$clang" -target amdgcn-amd-amdhsa "-mcpu=$target" -nogpulib -O2 "$examples/kernels.cl" -o "$code"
    gpu=()
else
    say "There is no /dev/kfd, so the real HIP runtime runs on a SIMULATED GPU: its times are made up"
    code=$build/tests/simgpu/kernels.hsaco
    gpu=("LD_PRELOAD=$build/tests/simgpu/libsimgpu.so" SIMGPU_GPUS=2
        "SIMGPU_KERNELS=gemm=180000,softmax=45000,layer_norm=20000")
fi

say "rtl trace --stacks python3 model.py"
# The summary is what the demo is run for, so it goes to stdout.
env "${gpu[@]}" "$rtl" trace --stacks -- \
    "$python" "$examples/model.py" "$code" --hip "$hip" --graph --workers 2 --steps 20 2>&1
say "rtl report trace.db"
"$rtl" report trace.db -o report.xlsx

for file in trace.db trace.json.gz report.xlsx; do
    [[ -s $file ]] || die "$output/$file was not written"
done
cat <<END

In $output:
  trace.db        the database: try rtl summary, rtl info or sqlite3
  trace.json.gz   the timeline: open it in Perfetto
  report.xlsx     the workbook
END
