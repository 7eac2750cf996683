"""The .deb and the tarball, each unpacked away from the build."""
import os
import shutil

import pytest

from support.build import REPOSITORY
from support.installed import check_binaries, check_commands, succeed

USER_PROJECT = f"""cmake_minimum_required(VERSION 3.18)
project(user C)
find_package(rtl 0.1 REQUIRED)
add_executable(operators {REPOSITORY}/examples/operators.c)
target_link_libraries(operators PRIVATE rtl::analyzer rtl::tracer)
"""


@pytest.fixture
def pack(build, tmp_path):
    if build.sanitize or not shutil.which("dpkg-shlibdeps"):
        pytest.skip("needs a build without sanitizers, and dpkg-dev")

    def make(generator, pattern):
        succeed("cpack", "-G", generator, "--config", build.path / "CPackConfig.cmake", "-B",
                tmp_path / "packed", timeout=300)
        return next((tmp_path / "packed").glob(pattern))
    return make


def test_the_deb(pack, newest_runtime, tmp_path):
    package = pack("DEB", "rtl_*.deb")
    assert "libsqlite3-0" in succeed("dpkg-deb", "--field", package, "Depends").out
    succeed("dpkg-deb", "--extract", package, tmp_path / "root")
    assert not (tmp_path / "root/usr/lib/rtl").exists()
    check_binaries(tmp_path / "root/usr", bundled=False)
    check_commands(tmp_path / "root/usr", newest_runtime)


def test_the_tarball(pack, newest_runtime, tmp_path, trace_path):
    prefix = tmp_path / "moved"
    prefix.mkdir()
    succeed("tar", "-xf", pack("TGZ", "rtl-*.tar.gz"), "--strip-components=1", "-C", prefix)
    check_binaries(prefix, bundled=True)
    check_commands(prefix, newest_runtime)

    flags = succeed("pkg-config", "--cflags", "--libs", prefix / "lib/pkgconfig/rtl.pc").out.split()
    succeed("cc", REPOSITORY / "examples/operators.c", *flags, f"-Wl,-rpath,{prefix}/lib", "-o",
            tmp_path / "by_flags")
    (tmp_path / "CMakeLists.txt").write_text(USER_PROJECT)
    succeed("cmake", "-S", tmp_path, "-B", tmp_path / "user", "-G", "Ninja",
            f"-DCMAKE_PREFIX_PATH={prefix}")
    succeed("cmake", "--build", tmp_path / "user")
    for program in "by_flags", "user/operators":
        assert "aten::" in succeed(tmp_path / program, trace_path).out


@pytest.mark.skipif(not shutil.which("groff"), reason="needs groff")
def test_man_pages(build):
    pages = sorted((build.path / "share/man/man1").iterdir())
    result = succeed("groff", "-k", "-man", "-Tutf8", "-P-cbou", "-rHY=0", "-wall", *pages)
    assert not result.err and "rtl-report-pytorch(1)" in result.out
    assert "-m, --mode MODE" in result.out.replace("\u2212", "-")


@pytest.mark.parametrize("line, offers", [
    ("rtl su", ["summary"]), ("rtl report pyt", ["pytorch"]), ("rtl top --so", ["--sort"]),
    ("rtl summary --by ", "gpu process step stream rank range category line function".split()),
    ("rtl report jax --kernel-m", ["--kernel-metadata-keyword-filters"])])
def test_completions(build, tmp_path, line, offers):
    script = (f"source {build.path}/share/bash-completion/completions/rtl; COMP_WORDS=(\"$@\"); "
              'COMP_CWORD=$(($# - 1)); _rtl rtl "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
    assert succeed("bash", "-c", script, "-", *line.split(" "), cwd=tmp_path).out.split() == offers
    if not shutil.which("zsh"):
        return
    (tmp_path / ".zshrc").write_text(
        f"fpath=({build.path}/share/zsh/vendor-completions $fpath); autoload compinit; "
        "compinit -uD; PS1='ready> '")
    typist = ('zmodload zsh/zpty; zpty z zsh -i; zpty -r z out "*ready> *"; '
              'zpty -w -n z "$1"$\'\\t\';'
              'zpty -r z out "*$2*"; zpty -d z; print -r -- $out')
    rest = offers[-1].removeprefix(line.split(" ")[-1])
    assert rest in succeed("zsh", "-fc", typist, "-", line, rest, cwd=tmp_path, timeout=30,
                           env={**os.environ, "ZDOTDIR": str(tmp_path), "TERM": "vt100"}).out
