#!/bin/bash
# Checks the format, lint and types of every file, or of the files given.
# Usage: scripts/lint.sh [--deep] [FILE...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

"$repository/scripts/setup.sh" lint

# How many steps clang's analyzer may take in a function. The deep budget is five times as slow.
steps=8000
if [[ ${1:-} == --deep ]]; then
    steps=75000
    shift
fi

if (($#)); then
    listed=$(realpath -e --relative-to="$repository" -- "$@")
else
    listed=$(git -C "$repository" ls-files --cached --others --exclude-standard)
fi
cd "$repository"

formatted=() c_sources=() python_files=() typed_python=() shell_scripts=()
web_files=() javascript=()
while read -r file; do
    [[ -f $file ]] || continue
    kind=$file
    [[ ${file##*/} == *.* ]] || kind=$(head -c 40 "$file" | tr -d '\0' | head -n 1)
    case $kind in
    *.c) formatted+=("$file") c_sources+=("$file") ;;
    *.h | *.hip | *.cl) formatted+=("$file") ;;
    *.py | '#!'*python*)
        python_files+=("$file")
        [[ $file == tests/* ]] || typed_python+=("$file")
        ;;
    *.js) web_files+=("$file") javascript+=("$file") ;;
    *.css) web_files+=("$file") ;;
    *.sh | '#!'*sh) shell_scripts+=("$file") ;;
    esac
done <<<"$listed"

format() {
    clang-format --dry-run --Werror "$@"
}

# Each file's findings are printed together, without the count of those hidden in system headers.
tidy() {
    [[ -e $build/tests/build.json ]] || configure
    cmake --build "$build" --target build.ninja >/dev/null # files may have come or moved
    # shellcheck disable=SC2016
    printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" bash -c '
        findings=$(clang-tidy -p "$0" --quiet "$@" 2>&1) && exit
        grep -Ev "^[0-9]+ warnings? generated" <<<"$findings"
        exit 1' "$build" --extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=$steps} \
        --extra-arg=-Wno-ignored-optimization-argument # gcc's flags for link-time optimisation
}

flake() {
    "$python" -m flake8 "$@"
}

types() {
    MYPYPATH=scripts "$python" -m mypy --strict --scripts-are-modules --no-error-summary \
        --cache-dir="$build/mypy" "$@"
}

shell() {
    shellcheck --external-sources "$@"
}

from_npm() {
    scripts/node_packages.sh && "node_modules/.bin/$1" "${@:2}"
}

web_format() {
    from_npm prettier --check --log-level warn "$@"
}

web_lint() {
    from_npm eslint --max-warnings 0 "$@"
}

# The modules' types depend on each other, so all are checked.
web_types() {
    from_npm tsc --checkJs --project jsconfig.json
}

failed=()

# check NAME FUNCTION FILE...
check() {
    if (($# > 2)); then
        say "$1: $(($# - 2)) files"
        "${@:2}" || failed+=("$1")
    fi
}

check clang-format format "${formatted[@]}"
check flake8 flake "${python_files[@]}"
check mypy types "${typed_python[@]}"
check shellcheck shell "${shell_scripts[@]}"
check prettier web_format "${web_files[@]}"
check eslint web_lint "${javascript[@]}"
check tsc web_types "${javascript[@]}"
check clang-tidy tidy "${c_sources[@]}"
((${#failed[@]} == 0)) || die "findings from ${failed[*]}"
