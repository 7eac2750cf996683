#!/bin/bash
# Runs libFuzzer on each parser at once, under sanitizers. It needs clang, and a build for the seeds.
# Usage: scripts/fuzz.sh [SECONDS [TARGET...]]    (default: 600, and every target)
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

seconds=${1:-600}
folder=$build/fuzzer
cmake -S "$repository" -B "$folder" -G Ninja -DCMAKE_C_COMPILER="${CC:-clang-15}" -DRTL_TESTS=ON \
    -DHSA_INCLUDE_DIR=OFF -DRTL_SANITIZE=fuzzer-no-link,address,undefined \
    -DCMAKE_C_FLAGS_RELWITHDEBINFO='-O1 -g1' >/dev/null
ninja -C "$folder" --quiet fuzz
export RTL_FUZZ_DATABASES=$folder/databases
"$python" "$repository/tests/fuzz/seeds.py" "$build/bin/rtl" "$folder/inputs" "$RTL_FUZZ_DATABASES"

cd "$folder"
targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(ls inputs)
# With this much code, the entropic schedule takes longer than the runs that it chooses.
for target in "${targets[@]}"; do
    RTL_FUZZ_TARGET=$target tests/fuzz/fuzz "inputs/$target" -max_total_time="$seconds" \
        -max_len=16384 -entropic=0 -timeout=60 -rss_limit_mb=2048 -artifact_prefix="$target-" \
        >"$target.log" 2>&1 &
done
wait

status=0
for target in "${targets[@]}"; do
    if ! grep -H '^Done' "$target.log"; then
        say "$folder/$target.log has a finding; once it is fixed, keep its input in tests/fuzz/found/"
        status=1
    fi
done
exit "$status"
