"""Whole proofs, with the real cmake.exe, ninja.exe and nvcc.exe, and the compilers of compilers.py."""

import re

import pytest
from compilers import install_llvm, install_mingw, install_msvc
from machine import USUAL
from sandbox import CPU, REPOSITORY

pytestmark = pytest.mark.usefixtures("relay")

HOST_CHECKS = dict.fromkeys(("configure", "build", "start-cxx", "filesystem-cxx", "identity"), "passed")
NO_GPU = ("--arch", "80", "--gpu", "off")
# The example needs more of a C++ library than the stand-in for MSVC's has.
HELLO = '#include <cstdio>\n{}\nint main() {{ std::printf("%d", {}); }}\n'


def build_and_run(pc, cmake, name, *words):
    """Builds the project as its user would, and runs its program in the kit's environment."""
    pc.run(cmake, "--preset", "kitprobe")
    pc.run(cmake, "--build", "--preset", "kitprobe")
    (program,) = pc.project.glob(f"build/*/{name}.exe")
    return pc.text("exec", "--quiet", "--", program, *words).stdout


def test_mingw_builds_the_example_and_it_runs(pc, cmake):
    install_mingw(pc)
    pc.copy_project(REPOSITORY / "docs/example")
    report = pc.setup()
    assert (report.kit["name"], report.kit["verdict"], report.checks) == ("cpu-gcc12", "built", HOST_CHECKS)
    pc.write("letters/text", "abb")
    assert "3 bytes; byte 98 occurs most, 2 times" in build_and_run(pc, cmake, "histogram", "letters")
    assert pc.validate("--gpu", "off").was_cached


def test_clang_cl_builds_with_the_headers_and_libraries_of_msvc(pc, cmake):
    install_msvc(pc)
    install_llvm(pc)
    pc.cmake_lists("CXX", "add_executable(hello hello.cpp)")
    pc.write("hello.cpp", HELLO.format("", "__clang_major__"))
    report = pc.setup("--compiler", "clang-cl")
    assert (report.kit["verdict"], report.checks) == ("built", HOST_CHECKS)
    assert report.kit["name"] == "cpu-clang-cl" + build_and_run(pc, cmake, "hello")
    assert pc.validate("--gpu", "off").was_cached


def test_a_cpu_kit_of_msvc_is_cached_until_a_header_under_program_files_changes(pc, cmake):
    header = install_msvc(pc) / "VC/Tools/MSVC" / USUAL / "include/library.h"
    assert pc.setup(*CPU).checks == HOST_CHECKS
    (log,) = pc.drive.glob("users/*/AppData/Local/kitprobe/builds-*/*/build.log")
    assert re.search(r"Searching C:.*msvcrt\.lib:", log.read_text()), "CMake must pass the linker's list on"
    assert pc.validate("--gpu", "off").was_cached
    with header.open("a") as file:
        file.write("#error damaged\n")
    assert pc.validate(status=1).checks["build"] == "failed"


def test_the_real_nvcc_builds_the_suite_and_a_users_program(pc, cmake3, cuda):
    install_msvc(pc)
    pc.env["KITPROBE_CACHE_DIR"] = r"C:\t\Jane Doe\kitprobe"
    pc.cmake_lists("CUDA", "add_executable(hello hello.cu)")
    pc.write("hello.cu", HELLO.format("__global__ void kernel() {}", "__CUDACC_VER_BUILD__"))
    report = pc.setup(*NO_GPU)
    assert (report.kit["name"], report.kit["verdict"]) == ("cuda13.0-msvc14.44", "built")
    assert [report.checks[name] for name in ("start-cuda", "filesystem-cuda", "identity")] == ["passed"] * 3
    assert build_and_run(pc, cmake3, "hello") == "88"
    assert pc.validate("--gpu", "off").was_cached


def test_another_toolkits_runtime_fails_the_identity_though_the_linker_names_no_library(pc, cmake, cuda):
    install_msvc(pc)
    linker = install_llvm(pc).with_name("lld-link.exe")
    for library in cuda.glob("lib/x64/cudart*.lib"):
        pc.write(pc.directory / "other cuda" / library.name, library.read_bytes())
    options = ("-D", f"CMAKE_LINKER={pc.name(linker)}", "-D", 'CMAKE_EXE_LINKER_FLAGS=/LIBPATH:"C:/t/other cuda"')
    report = pc.setup(*NO_GPU, *options, status=1)
    assert report.errors == {"identity-mismatch"}
    assert "shows C:/t/other cuda/cudart" in report.says("identity-mismatch")


def test_another_compiler_behind_cl_builds_and_runs_the_suite_and_fails_on_identity(pc, cmake, relay):
    install_msvc(pc)
    relay.programs["cl"] = relay.programs["clang-cl"]
    report = pc.validate(*CPU, status=1)
    assert (report.kit["verdict"], report.checks) == ("failed", {**HOST_CHECKS, "identity": "failed"})
    assert re.search("shows clang-cl .* has msvc 194435207", report.says("identity-mismatch"))
    assert "/AppData/Local/kitprobe/builds-" in report.kit["log"]
