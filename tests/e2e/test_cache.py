"""A build is reused while nothing under it has changed, and never after."""

import os
import shutil

import pytest
from sandbox import BINARY, CPU
from tools import logged, wrapped_gcc


def test_a_warm_run_starts_no_cmake_but_runs_the_checks_again(box):
    cmake, calls = logged(box, "cmake")
    assert not box.setup(*CPU, "--cmake", cmake).was_cached
    assert "--build --preset" in calls.read_text()
    calls.unlink()
    report = box.validate()
    assert report.was_cached and not calls.exists()
    assert report.checks["filesystem-cxx"] == "passed"
    assert [check["name"] for check in report.kit["checks"] if check.get("cached")] == ["configure", "build"]


def test_a_header_that_changed_is_noticed_though_its_size_and_time_are_kept(box):
    header = box.write(box.directory / "include/forced.h", "// harmless\n")
    box.env["CXXFLAGS"] = f"-include {header}"
    box.validate(*CPU)
    assert box.validate(*CPU).was_cached
    old = header.stat()
    header.write_text("#error stop\n")
    os.utime(header, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert "stop" in box.validate(*CPU, status=1).says("build-failed")


def test_a_new_header_that_hides_a_system_one_is_noticed(box):
    (box.directory / "include").mkdir()
    box.env["CPATH"] = box.directory / "include"
    box.validate(*CPU)
    box.write(box.directory / "include/filesystem", "#error hidden\n")
    assert "hidden" in box.validate(*CPU, status=1).says("build-failed")


@pytest.mark.parametrize("variable", ["CXXFLAGS", "LDFLAGS"])
def test_a_variable_that_decides_the_build_is_noticed(box, variable):
    good = box.validate(*CPU).kit
    bad = box.validate(*CPU, env={variable: "--no-such-flag"}, status=1).kit
    assert bad["id"] == good["id"] and bad["fingerprint"] != good["fingerprint"]
    assert box.validate(*CPU, env={"UNRELATED": "1"}).was_cached


def test_a_tool_that_changed_is_noticed(box):
    flags = (*CPU, "--compiler", wrapped_gcc(box, "own"))
    box.validate(*flags)
    assert box.validate(*flags).was_cached
    wrapped_gcc(box, "own", 'case "$*" in *" -c "*) exit 1;; esac')
    assert box.validate(*flags, status=1).errors == {"build-failed"}


def test_a_chained_toolchain_file_that_changed_is_noticed(box):
    box.write("own.cmake", "include(${CMAKE_CURRENT_LIST_DIR}/inner.cmake)\n")
    box.write("inner.cmake", "")
    box.setup(*CPU, "-D", "CMAKE_TOOLCHAIN_FILE=own.cmake")
    box.write("inner.cmake", 'message(FATAL_ERROR "changed since")\n')
    assert "changed since" in box.validate(status=1).says("build-failed")


def test_runs_at_once_share_one_build_and_a_damaged_cache_is_rebuilt(box, own_cache):
    runs = [box.start(BINARY, "validate", *CPU, "--json") for _ in range(3)]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0] * 3
    assert sum('"cached"' not in output for output in outputs) == 1

    for file in [*own_cache.glob("facts*/*"), *own_cache.rglob("host-checks")]:
        file.write_bytes(file.read_bytes()[:40])
    assert not box.validate(*CPU).was_cached


def test_no_cache_leaves_no_file_behind(box, own_cache):
    assert box.validate(*CPU, "--no-cache").kit["verdict"] == "built"
    assert not own_cache.exists() and not list((box.directory / "tmp").iterdir())


def test_the_cache_drops_old_builds_to_keep_its_limit_and_nothing_else(box, own_cache):
    box.validate(*CPU, env={"CXXFLAGS": "--no-such-flag"}, status=1)
    old = next(own_cache.rglob("build.log"))
    foreign = box.write(own_cache / "notes.txt", "mine")
    box.validate(*CPU, env={"CXXFLAGS": "--nor-this-one", "KITPROBE_CACHE_LIMIT_MB": 0}, status=1)
    assert not old.exists() and foreign.exists()


def test_deleting_the_cache_harms_no_preset(box, own_cache):
    box.cmake_lists("CXX")
    box.setup(*CPU)
    assert not any(str(own_cache).encode() in content for content in box.files().values() if content)
    shutil.rmtree(own_cache)
    assert box.configure().is_dir()
