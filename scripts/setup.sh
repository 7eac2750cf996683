#!/bin/bash
# Installs what is missing, on Debian 12. Each level includes the one before it.
# Usage: scripts/setup.sh [build|demo|test|lint]    (default: lint, which is everything)
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

build_packages=(gcc libc6-dev cmake ninja-build pkgconf libsqlite3-dev zlib1g-dev libzstd-dev
    libisal-dev libcjson-dev libiberty-dev libopen-trace-format2-dev
    libzip-dev libexpat1-dev libyaml-dev libncurses-dev libpcre2-dev libdw-dev libmicrohttpd-dev)
demo_packages=(g++ python3 libdrm-dev libcmocka-dev)
test_packages=(python3-pytest python3-pytest-xdist python3-openpyxl binutils procps sqlite3
    otf2-tools git python3-pandas python3-pip python3-setuptools python3-venv python3-wheel
    openmpi-bin python3-torch libreoffice-calc-nogui libtrilinos-kokkos-dev tmux chromium
    dpkg-dev file groff-base zsh mmdebstrap patchelf golang-go prometheus iproute2)
pythons=(3.10 3.11 3.12 3.13 3.14) # whose stacks the tracer reads
lint_packages=(clang-15 clang-format clang-tidy flake8 mypy shellcheck)

# Debian's ROCm is left out where AMD's is installed: the two do not mix.
if [[ ! -e ${ROCM_PATH:-/opt/rocm}/include/hsa/hsa.h ]]; then
    build_packages+=(libhsa-runtime-dev)
    demo_packages+=(libamdhip64-dev hipcc clang-15 lld-15 rocm-device-libs)
fi
has node || test_packages+=(nodejs)
has npm || test_packages+=(npm)

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        die "neither root nor sudo is at hand; as root, run: $*"
    fi
}

install_packages() {
    if ! has apt-get; then
        say "No apt-get here. Going on in the hope that the likes of these are installed: $*"
        return
    fi
    local package missing=()
    for package; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]})); then
        say "Installing ${missing[*]}"
        as_root apt-get update -qq
        # The tests start a Prometheus of their own. Debian's would listen on every address.
        local has_server=false
        if [[ " ${missing[*]} " == *" prometheus "* && -d /run/systemd/system ]]; then
            has_server=true
            as_root systemctl mask --quiet --runtime prometheus
        fi
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
            -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
        if $has_server; then
            as_root systemctl unmask --quiet --runtime prometheus
            as_root systemctl disable --quiet prometheus
        fi
    fi
}

# from_conda_forge PREFIX PACKAGE...
from_conda_forge() {
    has micromamba || die "micromamba is not installed"
    micromamba create --quiet --yes --root-prefix "$cache/mamba" --prefix "$1" \
        --override-channels --channel conda-forge "${@:2}" >/dev/null
}

fetch_rocm() {
    case $2 in
    6.0) from_conda_forge "$1" hip-runtime-amd=6.0.2 rocr-runtime=6.0.2 ;;
    6.1) from_conda_forge "$1" hip-runtime-amd=6.1.0 rocr-runtime=6.1.0 ;;
    6.3) from_conda_forge "$1" hip-runtime-amd=6.3.3 rocr-runtime=6.3.3 ;;
    6.4) "$repository/scripts/rocm_root.sh" "$1" runtime ;;
    7.2) "$repository/scripts/rocm_root.sh" "$1" libraries ;;
    *) die "no source of ROCm $2 is known" ;;
    esac
}

# install_optional FOLDER WHAT COMMAND ARGUMENT... runs COMMAND FOLDER ARGUMENT..., again if that
# was cut short. If it fails, FOLDER.missing has the reason, with which the tests skip.
install_optional() {
    local folder=$1 what=$2
    if [[ -e $folder/.complete ]]; then
        return
    fi
    say "Installing $what into $folder"
    mkdir -p "$cache"
    rm -rf "$folder"
    if ("$3" "$folder" "${@:4}") 2>"$folder.missing"; then
        touch "$folder/.complete"
        rm "$folder.missing"
    else
        rm -rf "$folder"
        say "$what is not installed, and its tests will skip: $(tail -n 1 "$folder.missing")"
    fi
}

# A folder that the user named is theirs to fill.
install_optional_test_tools() {
    local release
    if [[ ! -v RTL_EXTRA_ROCM ]]; then
        # One that lacks a package is made again.
        [[ -e $cache/rocm-7.2/usr/include/aqlprofile-sdk ]] || rm -f "$cache/rocm-7.2/.complete"
        for release in "${releases[@]}"; do
            install_optional "$cache/rocm-$release" "ROCm $release" fetch_rocm "$release"
        done
    fi
    for release in "${pythons[@]}"; do
        install_optional "$cache/python-$release" "Python $release" from_conda_forge "python=$release"
    done
    "$repository/scripts/node_packages.sh" || say "axe-core is not installed, and its tests will skip"
    install_optional "$cache/duckdb" DuckDB from_conda_forge python=3.12 python-duckdb pyarrow numpy
    if [[ -v RTL_SPARK ]]; then
        install_packages default-jre-headless
        install_optional "$cache/spark" Spark from_conda_forge python=3.12 pyspark
    fi
    if [[ ! -v RTL_PERFETTO ]]; then
        install_optional "$perfetto" Perfetto from_conda_forge viztracer=0.17.1
    fi
}

level=${1:-lint}
packages=()
case $level in
lint) packages+=("${lint_packages[@]}") ;&
test) packages+=("${test_packages[@]}") ;&
demo) packages+=("${demo_packages[@]}") ;&
build) packages+=("${build_packages[@]}") ;;
*) die "unknown level '$level': choose build, demo, test or lint" ;;
esac
install_packages "${packages[@]}"
if [[ $level == test || $level == lint ]]; then
    install_optional_test_tools
fi
