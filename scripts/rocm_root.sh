#!/bin/bash
# Unpacks a ROCm that Debian 12 lacks into a folder, from Debian's later suites. Nothing is
# installed, and nothing enters the folder as its root: the tests' programs are linked with its
# loader, and so are the programs of its own that the tests run.
# Usage: scripts/rocm_root.sh FOLDER runtime|libraries
#   runtime     ROCr and HIP from unstable (6.4), about 1 GB
#   libraries   from experimental (7.2), also AMD's compiler, RCCL, the BLAS libraries, MIOpen,
#               roctx, rocprofiler-register, aqlprofile and llama.cpp; 6 GB, and twice that while
#               it is made
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

(($# == 2)) || die "usage: scripts/rocm_root.sh FOLDER runtime|libraries"
root=$(realpath -m "$1")
lib=$root/usr/lib/x86_64-linux-gnu
packages=(libamdhip64-dev libhsa-runtime-dev python3)
case $2 in
runtime) suites=(unstable) room_gb=2 ;;
libraries)
    suites=(unstable experimental) room_gb=12
    packages+=(hipcc libroctx-dev librocprofiler-register-0-dev librccl-dev librocblas-dev
        libhipblaslt-dev libhipblas-dev libmiopen-dev llama.cpp-tools libggml0-backend-hip
        python3-gguf libhsa-amd-aqlprofile64-1-dev)
    ;;
*) die "unknown contents '$2': choose runtime or libraries" ;;
esac

has mmdebstrap || die "mmdebstrap is not installed"
has patchelf || die "patchelf is not installed"
[[ $(uname -m) == x86_64 ]] || die "this machine is not x86-64"
[[ ! -e $root ]] || die "$root exists"
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u | head -n 1)
[[ -n $mirror ]] || die "apt knows no mirror of Debian; run apt-get update"
mkdir -p "$(dirname "$root")"
free_gb=$(df --block-size=1G --output=avail "$(dirname "$root")" | tail -n 1)
((free_gb >= room_gb)) || die "it takes $room_gb GB, and $(dirname "$root") has $((free_gb))"

sources=()
for suite in "${suites[@]}"; do
    sources+=("deb $mirror $suite main")
done
# A mirror may be a snapshot, whose dates are long past.
mmdebstrap --quiet --mode=chrootless --variant=extract --include="${packages[*]}" \
    --aptopt='Acquire::Check-Valid-Until "false"' --aptopt='Acquire::Check-Date "false"' \
    --aptopt="APT::Default-Release \"${suites[-1]}\"" unstable "$root" "${sources[@]}" ||
    die "its packages could not be fetched"

find "$root" -type l -lname '/*' -printf '%p\0%l\0' | while read -rd '' link && read -rd '' target; do
    ln -sfnr "$root$target" "$link"
done

# A program gets the folder as its DT_RPATH, which serves its libraries too unless they have their
# own path.
find "$lib" -maxdepth 2 -type f -name 'lib*.so*' -print0 | while read -rd '' library; do
    if [[ $(readelf --dynamic "$library" 2>/dev/null) == *'(RUNPATH)'* ]]; then
        patchelf --remove-rpath "$library"
    fi
done
relink() {
    patchelf --set-interpreter "$lib/ld-linux-x86-64.so.2" "$1"
    patchelf --force-rpath --set-rpath "$lib:$lib/blas:$lib/lapack:$lib/llama" "$1"
}

relink "$(realpath "$root/usr/bin/python3")"
if [[ $2 == libraries ]]; then
    for program in "$root"/usr/lib/llvm-*/bin/{clang,lld,clang-offload-bundler} "$root/usr/bin/llama-bench"; do
        relink "$(realpath "$program")"
    done
    # llama.cpp looks for its back ends under /usr, and beside its program.
    ln -sr "$lib"/ggml/backends*/libggml-{cpu-x64,hip}.so "$root/usr/bin"
    # Debian builds llama.cpp against unstable's ROCm. Its names for HIP and rocBLAS are made to
    # lead to the newer ones, which have all that it calls.
    for library in libamdhip64.so librocblas.so; do
        newest=$(realpath "$lib/$library")
        for file in "$lib/$library".*; do
            [[ $file == "$newest" || -L $file ]] || ln -sfnr "$newest" "$file"
        done
    done
    find "$lib/rocblas" -mindepth 1 -maxdepth 1 | sort -V | head -n -1 | xargs -r rm -r
fi
