# shellcheck shell=bash
# Sourced by the other scripts: where things are, and how to build.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${RTL_BUILD:-$repository/build}")
cache=${RTL_CACHE:-${XDG_CACHE_HOME:-${HOME:-$repository/build}/.cache}/rtl}
# The releases to test on besides the machine's own. scripts/setup.sh knows where to get each.
read -ra releases <<<"${RTL_RELEASES-6.3 7.2}"
perfetto=${RTL_PERFETTO-$cache/perfetto}

# Debian's Python packages are visible to Debian's Python alone.
# shellcheck disable=SC2034
python=${RTL_PYTHON:-/usr/bin/python3}

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf '%s: %s\n' "$(basename "$0")" "$*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

# The folders of the further releases that are there, as a list for CMake.
extra_rocm() {
    local release folders=()
    for release in "${releases[@]}"; do
        [[ ! -e $cache/rocm-$release/.complete ]] || folders+=("$cache/rocm-$release")
    done
    (IFS=';' && echo "${RTL_EXTRA_ROCM-${folders[*]}}")
}

# The files that say why the others are not, one on a line.
missing_rocm() {
    local release
    for release in "${releases[@]}"; do
        [[ -v RTL_EXTRA_ROCM || ! -e $cache/rocm-$release.missing ]] || echo "$cache/rocm-$release.missing"
    done
}

has_perfetto() {
    [[ -n $perfetto && -e $perfetto/bin/viztracer ]]
}

# configure [CMAKE_OPTION...]. A folder that is already configured keeps its generator.
configure() {
    local options=(-DRTL_TESTS=ON "-DRTL_EXTRA_ROCM=$(extra_rocm)")
    if [[ ! -e $build/CMakeCache.txt ]] && has ninja; then
        options+=(-G Ninja)
    fi
    cmake -S "$repository" -B "$build" --log-level=WARNING "${options[@]}" "$@" >/dev/null
}

# compile [CMAKE_OPTION...]. The compiler's output is shown only if it fails.
compile() {
    say "Building in $build"
    configure "$@"
    if ! cmake --build "$build" --parallel "$(nproc)" >"$build/build.log" 2>&1; then
        cat "$build/build.log" >&2
        die "the build failed"
    fi
}
