"""--project: what the real project makes of the kit."""

import pytest
from sandbox import CPU, UNPROVED

SWITCH = ('option(MY_CUDA "" OFF)', "if(MY_CUDA)", "enable_language(CUDA)", "add_library(a a.cu)", "endif()")


@pytest.fixture(autouse=True)
def sources(box):
    box.write("a.cu", "")
    box.write("a.cpp", "")


def test_only_the_flag_tries_the_project_and_it_does_so_in_a_scratch_directory(box):
    box.cmake_lists("CXX", "add_library(a a.cpp)")
    assert "project-not-tried" in box.setup(*CPU).codes
    before = box.files()
    for command in ("setup", "validate"):
        report = box.kitprobe(command, "--project")
        assert report.checks["project"] == "passed" and "project-not-tried" not in report.codes
    assert box.files() == before and not list((box.directory / "tmp").iterdir())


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


def test_a_higher_standard_is_a_warning_and_any_other_an_error_if_one_was_pinned(box):
    box.cmake_lists("CXX", "set(CMAKE_CXX_STANDARD 20)", "add_library(a a.cpp)")
    assert "CMakeLists.txt:3" in box.validate(*CPU, "--project", "--no-infer").says("project-overrides-standard")
    box.cmake_lists("CXX", "set(CMAKE_CXX_STANDARD 14)", "add_library(a a.cpp)")
    assert "project-overrides-standard" not in box.validate(*CPU, "--project").codes
    assert box.validate(*CPU, "--project", "--std", "17", status=1).errors == {"project-overrides-standard"}


def test_a_project_with_cuda_switched_off_is_told_its_own_switch(box, old_kit):
    box.cmake_lists("NONE", *SWITCH)
    assert "-D MY_CUDA=ON" in box.refused("project-without-cuda", *old_kit, "--project", "--no-infer", status=1)
    box.setup(*old_kit, UNPROVED, "-D", "MY_CUDA=ON")
    assert box.validate("--gpu", "off", "--project").checks["project"] == "passed"


def hidden(*lines):
    """Code that only a real configure sees."""
    return f"cmake_language(EVAL CODE [[{chr(10).join(lines)}]])"


def test_a_switch_and_a_list_that_only_a_configure_shows_are_set_and_kept(box, old_kit):
    own = ('set(MY_GPU_ARCHS 7.5 CACHE STRING "")', 'string(REPLACE . "" CMAKE_CUDA_ARCHITECTURES ${MY_GPU_ARCHS})')
    box.cmake_lists("NONE", hidden(SWITCH[0], *own, *SWITCH[1:]))
    report = box.setup(*old_kit, "--project")
    assert [need["value"] for need in report["needs"]] == ["MY_CUDA=ON", "MY_GPU_ARCHS=${arch_dotted}"]
    box.setup("--gpu", "off", "--check")
    assert box.validate("--gpu", "off", "--project").checks["project"] == "passed"


def test_the_project_is_configured_first_and_a_failure_says_that_nothing_was_written(box):
    box.cmake_lists("NONE", 'message(FATAL_ERROR "needs a frobnicator")')
    done = box.text("setup", *CPU, "--project", status=1)
    assert "Nothing was written." in done.stdout and "Building" not in done.stderr
    assert done.stderr.count("Configuring the project") == 1


def test_a_new_option_of_the_projects_needs_no_new_proof(box):
    box.cmake_lists("CXX", "add_library(a a.cpp)")
    box.setup(*CPU, "--project")
    assert box.setup("--project", "-D", "MY_OPTION=ON").was_cached
    assert box.validate().was_cached
    assert "no-such-flag" in box.setup("-D", "CMAKE_CXX_FLAGS=--no-such-flag", status=1).says("build-failed")


def test_an_option_that_a_chained_toolchain_file_reads_is_proved(box):
    file = box.write("chained.cmake", "if(MY_OPTION)\nset(CMAKE_CXX_FLAGS --no-such-flag)\nendif()\n")
    box.setup(*CPU, "-D", f"CMAKE_TOOLCHAIN_FILE={file}")
    box.setup("-D", "MY_OPTION=ON", "--compiler", "c++", *CPU, status=1)
    box.validate()


def test_a_compiler_that_the_project_refuses_gives_way_to_another(box, gcc8):
    refusal = ("if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 9)", 'message(FATAL_ERROR "GCC 9 or newer")', "endif()")
    box.cmake_lists("CXX", hidden(*refusal))
    report = box.setup(*CPU, "--project", env={"CXX": gcc8})
    assert report.kit["compiler"] != str(gcc8)
    assert [kit["compiler"] for kit in report["kits"] if kit["verdict"] == "failed"] == [str(gcc8)]
    box.refused("project-configure-failed", *CPU, "--compiler", gcc8, "--project", status=1)


def test_an_architecture_made_exact_is_accepted(box, cuda12, gcc8):
    box.cmake_lists("CUDA", "list(TRANSFORM CMAKE_CUDA_ARCHITECTURES APPEND a)", "add_library(a a.cu)")
    box.setup("--cuda", cuda12, "--compiler", gcc8, "--arch", "90", "--gpu", "off", "--project", "--no-infer")


def test_cxx_sources_that_a_wrapper_gives_to_nvcc_count_as_cuda(box, old_kit):
    box.cmake_lists("CXX", "add_library(a a.cpp)", "target_compile_options(a PRIVATE -arch=sm_${NUMBER})")
    box.setup(*old_kit, "--project", "-D", "NUMBER=80")
    box.refused("project-overrides-arch", *old_kit, "--project", "-D", "NUMBER=75", status=1)
