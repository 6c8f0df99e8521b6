"""--project: what the real project makes of the kit."""

import pytest
from sandbox import CPU, UNPROVED


@pytest.fixture(autouse=True)
def sources(box):
    box.write("a.cu", "")
    box.write("a.cpp", "")


def test_only_the_flag_tries_the_project_and_it_does_so_in_a_scratch_folder(box):
    box.cmake_lists("CXX", "add_library(a a.cpp)")
    assert "project-not-tried" in box.setup(*CPU).codes
    before = box.files()
    for command in ("setup", "validate"):
        report = box.kitprobe(command, "--project")
        assert report.checks["project"] == "passed" and "project-not-tried" not in report.codes
    assert box.files() == before and not list((box.folder / "tmp").iterdir())


def test_a_project_that_does_not_configure_shows_cmakes_error(box):
    box.cmake_lists("NONE", 'message(FATAL_ERROR "needs a frobnicator")')
    assert "needs a frobnicator" in box.refused("project-configure-failed", *CPU, "--project", status=1)


@pytest.mark.parametrize(
    "lines",
    [
        ("set(CMAKE_CUDA_ARCHITECTURES 75)", "add_library(a a.cu)"),
        ("add_compile_options(-gencode=arch=compute_75,code=sm_75)", "add_library(a a.cu)"),
    ],
    ids=["variable", "flag"],
)
def test_other_architectures_are_reported_with_their_line(box, old_kit, lines):
    box.cmake_lists("CUDA", *lines)
    said = box.refused("project-overrides-arch", *old_kit, "--project", status=1)
    assert "75" in said and "CMakeLists.txt:3" in said


def test_another_compiler_is_reported_with_its_line(box, gcc15):
    box.cmake_lists("NONE", f"set(CMAKE_CXX_COMPILER {gcc15})", "enable_language(CXX)", "add_library(a a.cpp)")
    said = box.validate(*CPU, "--project", status=1).says("project-overrides-compiler")
    assert str(gcc15) in said and "CMakeLists.txt:3" in said


def test_a_toolkit_that_is_not_the_kits_is_reported_with_its_line(box, cuda12, gcc8):
    lines = (f"set(CMAKE_CUDA_COMPILER {cuda12}/bin/nvcc)", f"set(CMAKE_CUDA_HOST_COMPILER {gcc8})")
    box.cmake_lists("NONE", *lines, "enable_language(CUDA)", "add_library(a a.cu)")
    assert "CMakeLists.txt:3" in box.validate(*CPU, "--project", status=1).says("project-overrides-toolkit")


def test_another_standard_is_a_warning_unless_the_standard_was_pinned(box):
    box.cmake_lists("CXX", "set(CMAKE_CXX_STANDARD 14)", "add_library(a a.cpp)")
    assert "CMakeLists.txt:3" in box.validate(*CPU, "--project").says("project-overrides-standard")
    assert box.validate(*CPU, "--project", "--std", "17", status=1).errors == {"project-overrides-standard"}


def test_a_project_with_cuda_switched_off_is_told_its_own_switch(box, old_kit):
    box.cmake_lists(
        "NONE", 'option(MY_CUDA "" OFF)', "if(MY_CUDA)", "enable_language(CUDA)", "add_library(a a.cu)", "endif()"
    )
    assert "-D MY_CUDA=ON" in box.refused("project-without-cuda", *old_kit, "--project", status=1)
    box.setup(*old_kit, UNPROVED, "-D", "MY_CUDA=ON")
    assert box.validate("--gpu", "off", "--project").checks["project"] == "passed"
