#!/bin/bash
# Installs what is missing, builds, and runs the tests.
# Usage: scripts/test.sh [-DCMAKE_VARIABLE=VALUE...] [PYTEST_ARGUMENT...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

cmake_options=()
while [[ ${1:-} == -D* ]]; do
    cmake_options+=("$1")
    shift
done

"$repository/scripts/setup.sh" test
compile "${cmake_options[@]}"

RTL_MISSING_ROCM=$(missing_rocm)
export RTL_BUILD=$build RTL_MISSING_ROCM RTL_PYTHONS=$cache
if has_perfetto; then
    export RTL_PERFETTO=$perfetto
fi
cd "$repository"
rm -f "$build"/results-*.xml
status=0

# run_pytest PART PYTEST_ARGUMENT... One part may well hold none of the chosen tests.
run_pytest() {
    local part=$1 no_tests=5
    shift
    say "Running the $part tests"
    "$python" -m pytest -q --part="$part" --junit-xml="$build/results-$part.xml" "$@" ||
        (($? == no_tests)) || status=1
}

run_pytest parallel --numprocesses="$(nproc)" --maxprocesses=8 "$@"
run_pytest serial "$@"
"$python" scripts/count_results.py "$build"/results-*.xml || status=1
exit "$status"
