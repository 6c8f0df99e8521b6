"""The line that `setup` prints works, or the command fails. The judge is real CMake, run in each test."""

import os
import shutil
from pathlib import Path

import projects
import pytest
from conftest import toolchain
from projects import HARMLESS, NARROWING, assert_line_does_everything, write_project
from sandbox import CPU, IS_ROOT, UNPROVED

QUICK = (*CPU, UNPROVED)
CMAKE = Path(shutil.which("cmake") or "cmake")


def companion(name="base", **fields):
    return {"name": name, "configurePreset": "base", **fields}


@pytest.mark.parametrize(("kind", "case"), [(kind, case) for kind in NARROWING for case in NARROWING[kind]])
def test_nothing_that_narrows_or_disables_is_inherited(box, kind, case):
    write_project(box, compiles=False)
    box.project_presets({"name": "base"}, **{f"{kind}Presets": [companion(**NARROWING[kind][case])]})
    assert_line_does_everything(box, box.setup(*QUICK, "--inherit", "base")["next"], CMAKE)


def test_the_first_harmless_presets_are_inherited_and_followed(box):
    def write_presets(data):
        builds = [companion("docs", targets="docs"), companion("whole", **HARMLESS["build"][1])]
        tests = [companion(**NARROWING["test"]["for-windows"]), companion("all", environment={"DATA": data})]
        box.project_presets({"name": "base"}, buildPresets=builds, testPresets=tests)

    box.cmake_lists("NONE", "enable_testing()", "add_test(NAME tell COMMAND printenv DATA)")
    write_presets("earlier")
    box.setup(*QUICK, "--inherit", "base")
    assert box.presets("build")["kitprobe"]["inherits"] == ["whole"]
    write_presets("later")
    box.build()
    assert "1: later" in box.run("ctest", "--preset", "kitprobe", "--verbose").stdout


def test_a_test_preset_that_filters_still_gives_its_environment_and_the_failing_test_runs(box):
    tests = ("add_test(NAME first COMMAND printenv DATA CXX)", "add_test(NAME second COMMAND false)")
    box.cmake_lists("NONE", "enable_testing()", *tests)
    environment = {"DATA": "${sourceDir}/data", "CXX": "other"}
    filtering = companion(environment=environment, **NARROWING["test"]["includes"])
    box.project_presets({"name": "base"}, testPresets=[filtering])
    compiler = box.setup(*QUICK, "--inherit", "base").kit["compiler"]
    box.build()
    out = box.run("ctest", "--preset", "kitprobe", "--verbose", status=8).stdout
    assert f"1: {box.project}/data\n1: {compiler}\n" in out and "second (Failed)" in out


@pytest.mark.parametrize("fields", [{}, {"targets": "docs"}], ids=["inherited", "repeated"])
def test_the_proof_builds_with_the_environment_of_the_build_preset_that_is_written(box, fields):
    breaking = companion(environment={"GCC_EXEC_PREFIX": "/no/such/"}, **fields)
    box.project_presets({"name": "base"}, buildPresets=[breaking])
    box.refused("build-failed", *CPU, "--compiler", shutil.which("g++"), "--inherit", "base", status=1)


@pytest.mark.parametrize(("kind", "case"), [("build", "only-docs"), ("build", "for-windows"), ("test", "excludes")])
def test_a_parent_that_comes_to_narrow_fails_validate_until_setup_runs(box, kind, case):
    write_project(box, compiles=False)
    box.project_presets({"name": "base"}, **{f"{kind}Presets": [companion()]})
    box.setup(*QUICK, "--inherit", "base")
    box.project_presets({"name": "base"}, **{f"{kind}Presets": [companion(**NARROWING[kind][case])]})
    assert f"The {kind} preset" in box.validate("--gpu", "off", status=1).says("presets-outdated")
    assert_line_does_everything(box, box.setup(UNPROVED)["next"], CMAKE)
    box.validate("--gpu", "off")


@pytest.mark.parametrize("obstacle", [projects.build_is_a_file, projects.build_is_a_dangling_link])
def test_a_build_directory_that_cannot_be_made_fails_setup_and_validate(box, obstacle):
    box.setup(*QUICK)
    obstacle(box)
    box.run("cmake", "--preset", "kitprobe", status=1)
    assert f"{box.project}/build " in box.refused("file-unwritable", *QUICK)
    assert box.validate("--gpu", "off", status=2).errors == {"file-unwritable"}
    box.run("sh", "-c", box.setup(UNPROVED, "--build-dir", "out")["next"])


def test_a_link_to_a_directory_serves_as_the_build_directory(box):
    (box.project / "build").symlink_to(box.home)
    box.run("sh", "-c", box.setup(*QUICK)["next"])


def test_a_script_named_build_is_no_obstacle_to_another_build_system(box):
    (box.project / "CMakeLists.txt").rename(box.project / "Makefile")
    projects.build_is_a_file(box)
    assert box.setup(*QUICK)["next"] == "kitprobe exec -- make"


@pytest.mark.skipif(not IS_ROOT, reason="only root can play two users")
@pytest.mark.parametrize("roots", ["build", "build/own", "build/own/CMakeFiles"])
def test_a_build_directory_of_roots_fails_setup_and_is_a_warning_in_validate(user, roots):
    user.setup(*QUICK, "--build-dir", "build/own")
    (user.project / roots).mkdir(parents=True, mode=0o755)
    user.hand_over()
    os.chown(user.project / roots, 0, 0)
    user.run("cmake", "--preset", "kitprobe", status=1)
    assert f"{user.project / roots} is not writable" in user.refused("file-unwritable", UNPROVED)
    assert user.validate("--gpu", "off").finding("file-unwritable")["severity"] == "warning"


@pytest.mark.parametrize(
    ("change", "build_dir"),
    [
        (projects.project_is_copied, "build"),
        (projects.project_is_moved, "build"),
        (projects.project_is_moved, "../out"),
    ],
)
def test_a_cache_from_another_place_fails_validate_until_setup_runs(box, change, build_dir):
    write_project(box, compiles=False)
    box.setup(*QUICK, "--build-dir", build_dir)
    box.configure()
    box.validate("--gpu", "off")
    change(box)
    box.run("cmake", "--preset", "kitprobe", status=1)
    assert "kitprobe setup" in box.validate("--gpu", "off", status=1).says("stale-cmake-cache")
    box.setup(UNPROVED, "--check", status=1)
    box.run("sh", "-c", box.setup(UNPROVED)["next"])
    box.validate("--gpu", "off")


def test_a_copied_cache_fails_a_hand_written_preset_too(box):
    box.project_presets({"name": "mine", "binaryDir": "build"})
    box.configure("mine")
    projects.project_is_copied(box)
    box.run("cmake", "--preset", "mine", status=1)
    assert "CMakeCache.txt" in box.validate(*CPU, "--preset", "mine", status=1).says("stale-cmake-cache")


def test_validate_tells_a_directory_that_was_configured_by_hand_from_one_whose_configure_stopped_early(box):
    box.setup(*QUICK, "--build-dir", "out", "--generator", "Ninja")
    box.write("CMakeLists.txt", "syntax error\n")
    box.run("cmake", "--preset", "kitprobe", status=1)
    box.cmake_lists("NONE")
    box.validate("--gpu", "off")
    shutil.rmtree(box.project / "out")
    box.run("cmake", "-B", "out", "-G", "Unix Makefiles")
    box.run("cmake", "--preset", "kitprobe", status=1)
    assert box.validate("--gpu", "off", status=1).errors == {"stale-cmake-cache"}


@pytest.mark.parametrize("flag", ["--check", "--dry-run"])
def test_invalid_presets_that_came_after_setup_are_found_with_nothing_written(box, flag):
    box.setup(*QUICK)
    box.setup(UNPROVED, flag)
    projects.invalid_presets_arrive(box)
    box.run("cmake", "--preset", "kitprobe", status=1)
    assert "CMake refuses" in box.refused("file-invalid", UNPROVED, flag)


@pytest.mark.parametrize(
    ("name", "version", "generator", "build_dir", "works"),
    [
        ("a${x}b", "4.4", "Ninja", "../out", False),
        ("a$ENV{x}", "4.4", "Ninja", "build", False),
        ("a$(x)b", "3.21", "Ninja", "../out", False),
        ("a#b", "3.21", "Ninja", "build", False),
        ("a#b", "3.21", "Ninja", "../out", True),
        ("a#b", "4.4", "Ninja", "build", True),
        ("a#b", "4.4", "Unix Makefiles", "../out", False),
        ("a<b", "4.4", "Ninja", "build", False),
        ("a<b", "4.4", "Ninja", "../out", True),
        ("a$b {x} (y) @z@", "3.21", "Unix Makefiles", "build", True),
    ],
)
def test_a_path_is_refused_exactly_where_the_line_would_fail(box, name, version, generator, build_dir, works):
    cmake = toolchain(f"cmake-{version}") / "bin/cmake"
    write_project(box, compiles="$" in name)
    line = box.setup(*QUICK, "--cmake", cmake, "--generator", generator, "--build-dir", build_dir)["next"]
    box.project = box.project.rename(box.directory / name)
    assert (box.run("sh", "-c", line, status=None).returncode == 0) == works
    if works:
        box.setup(UNPROVED)
    else:
        assert name in box.refused("path-unsupported", UNPROVED, status=3)


def test_validate_refuses_such_a_path_too(box):
    box.setup(*QUICK)
    box.project = box.project.rename(box.directory / "a$(x)b")
    assert "'$('" in box.validate("--gpu", "off", status=3).says("path-unsupported")
