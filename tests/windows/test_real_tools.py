"""With the makers' own cmake.exe, ninja.exe and CUDA toolkit. Visual Studio is still a stand-in."""

import pytest
from machine import NEW, USUAL, cl_of, runs_of
from sandbox import CPU, UNPROVED

# No language is enabled, since no compiler here compiles.
TELL = """
    cmake_minimum_required(VERSION 3.21)
    project(tell NONE)
    file(WRITE "${CMAKE_BINARY_DIR}/configured.txt" "${CMAKE_CXX_COMPILER}\\n${CUDA_TOOLKIT_ROOT_DIR}")
    file(WRITE "${CMAKE_BINARY_DIR}/tell.cmake" [[file(WRITE ${TO} "$ENV{INCLUDE}\\n$ENV{PATH}")]])
    add_custom_target(tell ALL COMMAND "${CMAKE_COMMAND}" -DTO=built.txt -P tell.cmake VERBATIM)
    enable_testing()
    add_test(NAME tell COMMAND "${CMAKE_COMMAND}" -DTO=tested.txt -P tell.cmake)
"""
SUB_BUILD = """
    include(ExternalProject)
    ExternalProject_Add(sub SOURCE_DIR "${CMAKE_SOURCE_DIR}/sub" BINARY_DIR sub INSTALL_COMMAND "")
"""


def superbuild(pc, cmake):
    """Sets up and configures a project with a sub-build, and gives its build directory."""
    pc.write("CMakeLists.txt", TELL + SUB_BUILD)
    pc.write("sub/CMakeLists.txt", TELL)
    pc.setup("--arch", "80", UNPROVED)
    pc.run(cmake, "--preset", "kitprobe")
    (directory,) = (pc.project / "build").iterdir()
    return directory


def lines(file):
    return file.read_text(encoding="utf-8").splitlines()


def test_the_real_toolkit_is_recognised_with_its_dll_directory_and_its_limit(pc, cuda):
    (toolkit,) = pc.scan()["toolkits"]
    assert (toolkit["root"], toolkit["version"], toolkit["usable"]) == (pc.name(cuda), "13.0.88", True)
    assert (toolkit["dll_dir"], toolkit["library_dir"]) == (pc.name(cuda / "bin/x86_64"), pc.name(cuda / "lib/x64"))
    assert toolkit["newest_msc_ver"] == 1949
    assert {"75", "90a", "120"} <= set(toolkit["architectures"])
    assert 20 in toolkit["standards"]


@pytest.mark.parametrize(("toolset", "code"), [(NEW, "msvc-too-new"), ("14.16.27023", "host-compiler-too-old")])
def test_the_real_toolkit_refuses_a_toolset_outside_its_limits(pc, cuda, toolset, code):
    pc.studio(toolsets=(toolset,))
    assert "host_config.h" in pc.refused(code, "--cuda", "13.0", "--arch", "80", UNPROVED, status=3)


def test_cmake_passes_the_environment_to_a_build_a_sub_build_and_a_test(pc, cmake, cuda):
    root = pc.studio("t/VS (für) 工具")
    pc.vswhere(pc.instance(root))
    pc.use_project("my project (1)")
    directory = superbuild(pc, cmake)
    pc.run(cmake, "--build", "--preset", "kitprobe")
    pc.run(cmake.with_name("ctest.exe"), "--preset", "kitprobe")
    assert lines(directory / "sub/configured.txt") == [pc.name(cl_of(root)), pc.name(cuda)]
    for name in ("built.txt", "sub/built.txt", "tested.txt"):
        include, path = lines(directory / name)
        assert include.split(";")[0] == pc.native(root / "VC/Tools/MSVC" / USUAL / "include")
        assert path.split(";")[:3] == list(map(pc.native, (cuda / "bin", cuda / "bin/x86_64", cl_of(root).parent)))


def test_a_sub_build_takes_the_kit_in_a_build_without_the_preset(pc, cmake, cuda):
    root = pc.studio()
    directory = superbuild(pc, cmake)
    pc.run(cmake, "--build", directory, env={"CUDA_PATH": r"C:\t\v11.7"})
    assert lines(directory / "sub/configured.txt") == [pc.name(cl_of(root)), pc.name(cuda)]


def test_cmake_accepts_the_visual_studio_presets(pc, cmake):
    root = pc.studio()
    pc.setup(*CPU, "-G", "Visual Studio", UNPROVED)
    assert {"kitprobe", "kitprobe-debug"} <= set(pc.listed("build", cmake))
    assert pc.resolved(cmake=cmake)[0]["CMAKE_GENERATOR_INSTANCE"] == pc.name(root)


def test_a_cl_that_exits_0_and_compiles_nothing_fails_the_proof(pc, cmake):
    cl = cl_of(pc.studio())
    before = pc.files()
    report = pc.setup(*CPU, status=1)
    assert (report.kit["verdict"], report.checks["configure"]) == ("failed", "failed")
    assert any("CMakeCCompilerId" in run for run in runs_of(cl))
    assert pc.files() == before
