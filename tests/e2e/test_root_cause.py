"""After a failure, experiments name the variable or the file. tests/breakages measures that on random faults."""

import json
import os
import shutil
import time

import pytest
from sandbox import CPU
from tools import gcc_that_cannot_build, wrapped_gcc

PATIENT = ("--gpu", "off", "--timeout", "120")  # so that a busy machine does not cut the experiments short
EXPERIMENTAL = {"variable-breaks-build", "tool-file-broken"}


def cause_in(report, code):
    assert report["findings"][0]["code"] == code and len(report.errors) > 1, report["findings"]
    return report["findings"][0]["message"]


@pytest.mark.parametrize(
    "name, value",
    [("GNUTARGET", "hunter2"), ("CMAKE_C_COMPILER_LAUNCHER", "hunter2"), ("CXXFLAGS", "-Dmutex=1 -Dstring=hunter2+")],
)
def test_a_variable_that_breaks_the_build_is_named_without_its_value(box, name, value):
    report = box.validate(*CPU, *PATIENT, env={name: value}, status=1)
    assert f"variable {name} " in cause_in(report, "variable-breaks-build")
    assert "hunter2" not in json.dumps(report["findings"][0])


def test_the_guilty_entry_of_path_is_named(box):
    directory = box.script("other/as", "exit 1").parent
    box.put_first_on_path(directory)
    report = box.validate(*CPU, *PATIENT, "--compiler", "gcc", status=1)
    assert f"entry {directory} of the environment variable PATH" in cause_in(report, "variable-breaks-build")


def test_a_variable_that_breaks_a_tool_in_the_search_keeps_the_status_and_is_not_cached_away(box, own_cache):
    for _ in range(2):
        report = box.validate(
            *CPU, *PATIENT, "--compiler", shutil.which("g++"), env={"GCC_EXEC_PREFIX": "/x/"}, status=3
        )
        assert "GCC_EXEC_PREFIX" in cause_in(report, "variable-breaks-build") and "tool-broken" in report.errors


def test_a_variable_that_crashes_the_suite_is_named(box):
    source = """\
        #include <signal.h>
        #include <string.h>
        __attribute__((constructor)) void crash(int count, char** words) { if (strstr(*words, "-checks")) raise(11); }
        """
    box.run("cc", "-shared", "-fPIC", box.write("crash.c", source), "-o", "crash.so")
    report = box.validate(*CPU, *PATIENT, env={"LD_PRELOAD": box.project / "crash.so"}, status=1)
    assert "LD_PRELOAD" in cause_in(report, "variable-breaks-build") and "check-crashed" in report.errors


def test_a_truncated_program_of_the_toolkit_is_named(box, cuda12, gcc8):
    toolkit = box.directory / "cuda"
    shutil.copytree(cuda12, toolkit, symlinks=True, copy_function=os.symlink, ignore=shutil.ignore_patterns("conda-*"))
    for name, length in (("nvcc", None), ("ptxas", 100_000)):
        (toolkit / "bin" / name).unlink()
        box.write(toolkit / "bin" / name, (cuda12 / "bin" / name).read_bytes()[:length]).chmod(0o755)
    report = box.validate("--cuda", toolkit, "--compiler", gcc8, "--arch", "80", *PATIENT, status=1)
    assert cause_in(report, "tool-file-broken") == f"The file {toolkit}/bin/ptxas is cut short."


def test_nothing_is_blamed_that_no_experiment_confirms(box):
    report = box.validate(*CPU, *PATIENT, "--compiler", gcc_that_cannot_build(box), env={"CFLAGS": "-O1"}, status=1)
    assert report.errors == {"build-failed"}


def test_a_presets_own_flags_are_not_held_against_the_compilers_files(box):
    box.project_presets({"name": "mine", "generator": "Ninja", "cacheVariables": {"CMAKE_CXX_FLAGS": "-nostdinc++"}})
    assert not box.validate("--preset", "mine", *CPU, *PATIENT, status=1).codes & EXPERIMENTAL


def test_experiments_end_at_their_deadline(box):
    cxx = wrapped_gcc(
        box, "slow", 'case "$*" in *sample.c*) date +%s >"$0.started"; sleep 100;; *CMake*) exit 1;; esac'
    )
    report = box.validate(*CPU, "--gpu", "off", "--timeout", "4", "--compiler", cxx, status=1)
    assert time.time() - int(cxx.with_name("gcc.started").read_text()) < 20 and not report.codes & EXPERIMENTAL
