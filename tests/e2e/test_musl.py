"""musl, with zig's real toolchain for it, and an image that is laid out as Alpine's packages are."""

import os
import platform

import pytest
from sandbox import REPOSITORY, UNPROVED, cmake_cache
from seeds import ROUNDS
from test_image import Tree

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the toolchain is for x86_64")

MUSL = ("--target", "x86_64-linux-musl")


@pytest.mark.skipif(ROUNDS == 1, reason="zig first compiles its C++ library, which takes minutes")
def test_a_musl_toolchain_gives_a_cpu_kit_that_builds_the_example(box, musl, cuda12):
    box.copy_project(REPOSITORY / "docs/example")
    report = box.setup(*MUSL, "--search", musl, "--search", cuda12, "--timeout", "60")
    assert (report.kit["verdict"], report.kit["toolkit"], report.kit["target"]) == ("built", None, None)
    assert report.finding("system-without-toolkit")["severity"] == "note"
    libcs = {compiler["cxx"]: compiler["libc"] for compiler in report["compilers"]}
    assert libcs.pop(report.kit["compiler"]) == "musl" and set(libcs.values()) == {"glibc"}

    program = box.build() / "histogram"
    assert b"GLIBC_" not in program.read_bytes()
    assert "Counted on the CPU only" in box.run(program, REPOSITORY / "docs/example", status=None).stdout


def test_a_musl_kit_has_no_toolkit_and_does_not_find_the_libraries_of_glibc(box, musl, cuda12):
    box.cmake_lists("NONE", "find_library(MATH m PATHS /usr/lib/x86_64-linux-gnu)")
    report = box.setup(*MUSL, "--search", musl, "--search", cuda12, UNPROVED)
    assert report.kit["toolkit"] is None and report.finding("system-without-toolkit")["severity"] == "note"
    assert cmake_cache(box.configure())["MATH"] == "MATH-NOTFOUND"


def test_cuda_is_refused_with_a_musl_compiler(box, musl, cuda12):
    compiler = musl / "bin/x86_64-linux-musl-c++"
    assert "musl" in box.refused("system-without-toolkit", "--compiler", compiler, "--cuda", cuda12, status=3)
    kits = box.kitprobe("kits", "--search", musl, "--cuda", cuda12)["kits"]
    assert kits[0]["compiler"] != str(compiler)
    assert {kit["verdict"] for kit in kits if kit["compiler"] == str(compiler)} == {"rejected"}


def test_a_machine_with_only_musl_compilers_is_not_told_to_install_a_toolkit(mounts, musl):
    mounts.hide_toolkits()
    for compiler in mounts.kitprobe("scan")["compilers"]:
        mounts.run("mount", "--bind", os.devnull, compiler["cxx"])
    codes = mounts.kitprobe("scan", "--search", musl).codes
    assert "system-without-toolkit" in codes and "toolkit-missing" not in codes


def test_an_image_of_alpine_has_musl_compilers_and_says_why_it_has_no_cuda(box):
    tree, triple = Tree(box), "x86_64-alpine-linux-musl"
    tree.file("etc/os-release", 'NAME="Alpine Linux"\nID=alpine\nVERSION_ID=3.21.3\n')
    tree.program("bin/busybox", "/lib/ld-musl-x86_64.so.1")
    tree.link("bin/sh", "/bin/busybox")
    for driver in ("gcc", "g++", "c++", f"{triple}-gcc", f"{triple}-g++"):
        tree.program(f"usr/bin/{driver}")
    tree.program(f"usr/libexec/gcc/{triple}/14.2.0/cc1plus")
    tree.file("usr/include/c++/14.2.0/vector")
    tree.program("usr/lib/llvm20/bin/clang-20", "20.1.8")
    tree.file("usr/lib/llvm20/lib/clang/20/include/stddef.h")
    for name in ("clang-20", "clang++-20"):
        tree.link(f"usr/bin/{name}", "../lib/llvm20/bin/clang-20")

    report = tree.scan()
    found = [(one["family"], one["version"], one["libc"], one["usable"]) for one in report["compilers"]]
    assert found == [("gcc", "14.2.0", "musl", True), ("clang", "20.1.8", "musl", True)]
    assert report["system"]["libc"] == "musl" and "system-without-toolkit" in report.codes
    assert "apk add cmake" in tree.scan("--config", box.write("asked.json", {}), status=3).says("cmake-missing")
