"""Presets and environments that build well and are wrong. None of them may pass."""

import pytest
from sandbox import CPU, UNPROVED
from tools import all_ended, nccl, wrapped_gcc


def hand_written(box, **cache):
    variables = {name: str(value) for name, value in cache.items()}
    if "CMAKE_CXX_COMPILER" in variables:
        variables.setdefault("CMAKE_C_COMPILER", variables["CMAKE_CXX_COMPILER"].removesuffix("g++") + "gcc")
    box.project_presets({"name": "mine", "generator": "Ninja", "binaryDir": "build", "cacheVariables": variables})
    return ("--preset", "mine", "--gpu", "off")


def with_forced_header(box, text):
    header = box.write("forced.h", "#include <filesystem>\n#include <csignal>\n#include <cstdlib>\n" + text + "\n")
    return (*hand_written(box, CMAKE_CXX_FLAGS=f"-include {header}"), *CPU)


def test_a_sound_hand_written_preset_passes_and_is_held_against_the_requirements(box, gcc15):
    flags = (*hand_written(box, CMAKE_CXX_COMPILER=gcc15), *CPU)
    before = box.files()
    report = box.validate(*flags)
    assert (report.kit["verdict"], report.kit["compiler"]) == ("built", str(gcc15))
    assert box.validate(*flags, "--compiler", "gcc@8", status=3).errors == {"requirement-unmet"}
    assert box.validate(*flags, "--std", "23", status=3).errors == {"requirement-unmet"}
    assert box.files() == before


def test_a_wrong_answer_fails_its_check(box):
    report = box.validate(*with_forced_header(box, "#define extension stem"), status=1)
    assert (report.errors, report.kit["verdict"]) == ({"wrong-result"}, "failed")
    assert (report.checks["start-cxx"], report.checks["filesystem-cxx"]) == ("passed", "failed")


@pytest.mark.parametrize("action", ["std::raise(SIGSEGV)", "std::exit(0)"])
def test_a_check_that_never_reports_has_crashed(box, action):
    report = box.validate(*with_forced_header(box, f'#define current_path() path(({action}, "."))'), status=1)
    assert (report.errors, report.checks["filesystem-cxx"]) == ({"check-crashed"}, "crashed")


def test_a_check_that_hangs_times_out_and_leaves_no_process(box):
    hang = box.script("hang", f"echo $$ $PPID >{box.directory}/pids; exec sleep 300")
    flags = with_forced_header(box, f'#define current_path() path((std::system("exec {hang}") ? "." : "."))')
    report = box.validate(*flags, "--timeout", "3", status=1)
    assert (report.errors, report.checks["filesystem-cxx"]) == ({"check-timeout"}, "timeout")
    assert all_ended(box.directory / "pids")


def test_a_hand_written_preset_for_gcc_8_without_stdcxxfs_fails(box, gcc8):
    report = box.validate(*hand_written(box, CMAKE_CXX_COMPILER=gcc8), *CPU, status=1)
    assert report.errors == {"stdc++fs-missing"}
    assert "CMAKE_CXX_STANDARD_LIBRARIES" in report.finding("stdc++fs-missing")["fix"]


def test_a_c_compiler_that_brings_its_own_libstdcxx_into_the_link_is_named(box, gcc8):
    report = box.validate(*hand_written(box, CMAKE_CXX_COMPILER=gcc8, CMAKE_C_COMPILER="gcc"), *CPU, status=1)
    assert "CMAKE_C_COMPILER" in report.says("host-compiler-mixed")


def test_stdcxxfs_for_cxx_sources_only_is_not_enough(box, cuda12, gcc8):
    flags = hand_written(
        box,
        CMAKE_CXX_COMPILER=gcc8,
        CMAKE_CUDA_HOST_COMPILER=gcc8,
        CMAKE_CUDA_COMPILER=cuda12 / "bin/nvcc",
        CMAKE_CUDA_ARCHITECTURES="80-real",
        CMAKE_CXX_STANDARD_LIBRARIES="-lstdc++fs",
    )
    assert "stdc++fs-missing" in box.validate(*flags, status=1).errors


def test_a_preset_that_gives_nvcc_another_host_compiler_fails(box, cuda12, gcc8, gcc15):
    flags = hand_written(
        box,
        CMAKE_CXX_COMPILER=gcc15,
        CMAKE_CUDA_HOST_COMPILER=gcc8,
        CMAKE_CUDA_COMPILER=cuda12 / "bin/nvcc",
        CMAKE_CUDA_ARCHITECTURES="80-real",
        CMAKE_CUDA_STANDARD_LIBRARIES=f"-lstdc++fs -L{gcc15.parents[1]}/lib",
    )
    report = box.validate(*flags, status=1)
    assert report.kit["verdict"] == "failed"
    assert "host-compiler-mixed" in report.errors


def test_another_toolkits_header_on_cpath_fails_the_kit(box, old_kit, cuda12):
    own = next(cuda12.glob("targets/*/include/cuda_runtime_api.h"))
    foreign = box.write(box.directory / "other/include/cuda_runtime_api.h", own.read_bytes())
    report = box.validate(*old_kit, env={"CPATH": foreign.parent}, status=1)
    assert str(foreign) in report.says("header-version-mismatch")
    assert report.checks["identity"] == "failed"


def test_a_generated_preset_is_proved_as_it_now_stands(box):
    other = wrapped_gcc(box, "other")
    box.setup(*CPU, UNPROVED)
    toolchain = next(box.project.glob(".kitprobe/*.cmake"))
    toolchain.write_text(toolchain.read_text() + f'set(CMAKE_CXX_COMPILER "{other}" CACHE STRING "" FORCE)\n')
    assert "identity-mismatch" in box.validate(status=1).errors


def test_a_library_is_linked_and_loaded_and_another_copy_at_run_time_fails(box, old_kit):
    linked, other = nccl(box, "linked", "12.4"), nccl(box, "other", "12.4", patch=2)
    assert box.setup(*old_kit, "--with", "nccl", "--search", linked).checks["load-nccl"] == "passed"
    content = box.user_file()
    for preset in content["testPresets"]:
        preset["environment"] = {"LD_PRELOAD": str(other / "lib/libnccl.so.2")}
    box.write("CMakeUserPresets.json", content)
    assert str(other) in box.validate("--gpu", "off", status=1).says("library-version-mix")


def test_a_cpu_kit_is_never_proven(box):
    box.setup(*CPU, UNPROVED)
    assert box.validate("--gpu", "require", status=2).errors == {"usage"}
