"""Which kit setup takes, keeps and falls back on, and what validate makes of one that has changed."""

import shutil
from pathlib import Path

import pytest
from sandbox import CPU, UNPROVED
from tools import gcc_that_cannot_build, wrapped_gcc


def test_setup_writes_each_kind_of_preset_for_the_kit_and_its_aliases(box):
    kit = box.setup(*CPU).kit
    assert kit["verdict"] == "built"
    names = [stem + suffix for stem in (kit["name"], "kitprobe") for suffix in ("", "-debug", "-relwithdebinfo")]
    for kind in ("configure", "build", "test"):
        assert box.listed(kind) == names
        assert all(
            preset["vendor"]["kitprobe"]["requirements"] == {"cuda": "none"} for preset in box.presets(kind).values()
        )
    directory = box.project / f"build/{kit['name']}-{kit['id']}"
    assert box.configure() == box.configure(kit["name"]) == Path(kit["build_dir"]) == directory
    assert box.configure("kitprobe-debug") == Path(f"{directory}-debug")
    assert [box.resolved(name)[0]["CMAKE_BUILD_TYPE"] for name in names] == ["Release", "Debug", "RelWithDebInfo"] * 2


def test_a_kit_that_was_not_proved_is_untested(box):
    kit = box.setup(*CPU, UNPROVED).kit
    assert (kit["verdict"], kit["checks"]) == ("untested", [])


def test_a_kit_that_fails_is_reported_and_the_next_is_taken(box):
    broken = gcc_that_cannot_build(box)
    report = box.setup(*CPU, env={"CXX": broken})
    failed = next(kit for kit in report["kits"] if kit["compiler"] == str(broken))
    assert (report.kit["verdict"], failed["verdict"]) == ("built", "failed")
    assert box.resolved()[0]["CMAKE_CXX_COMPILER"] == report.kit["compiler"]
    assert failed["name"] not in box.listed()


def test_when_no_kit_works_nothing_is_written_and_the_tools_error_is_shown(box):
    said = box.refused("build-failed", *CPU, "--compiler", gcc_that_cannot_build(box), status=1)
    assert "checks.cpp: error: out of luck" in said
    assert "out of luck" in Path(said.partition("The whole log is ")[2].split()[0]).read_text()


def test_validate_never_falls_back_and_never_writes(box):
    broken = gcc_that_cannot_build(box)
    before = box.files()
    report = box.validate(*CPU, env={"CXX": broken}, status=1)
    assert [kit["compiler"] for kit in report["kits"] if kit["checks"]] == [str(broken)]
    assert box.files() == before


def test_all_writes_the_kits_that_pass_and_validate_all_fails_on_the_one_that_does_not(box):
    broken = gcc_that_cannot_build(box)
    version = box.run("g++", "-dumpfullversion").stdout.strip()
    flags = (*CPU, "--all", "--compiler", f"gcc@{version}", "--search", broken.parents[1])
    kits = box.setup(*flags)["kits"]
    assert [kit["compiler"] for kit in kits if kit["verdict"] == "failed"] == [str(broken)]
    assert [kit["name"] for kit in kits if kit["name"] in box.listed()] == [
        kit["name"] for kit in kits if kit["verdict"] == "built"
    ]
    assert box.validate(*flags, status=1).errors == {"build-failed"}


def test_all_gives_each_kit_its_own_presets_and_directory(box, gcc8, gcc15):
    report = box.setup(*CPU, UNPROVED, "--all", "--search", gcc8.parents[2], "--build-dir", "out")
    assert {"cpu-gcc8", "cpu-gcc15-debug"} <= set(box.listed())
    assert box.resolved("cpu-gcc15")[0]["CMAKE_CXX_COMPILER"] == str(gcc15)
    assert len({kit["build_dir"] for kit in report["kits"]}) == len(report["kits"])


def test_a_second_setup_keeps_its_kit_whatever_the_environment_now_favours(box, gcc8, gcc15):
    box.setup(*CPU, UNPROVED, env={"CXX": gcc8})
    assert not box.setup(UNPROVED, env={"CXX": gcc15})["written"]
    assert box.setup(*CPU, UNPROVED, "--fresh", env={"CXX": gcc15}).kit["name"] == "cpu-gcc15"
    assert not list(box.project.glob(".kitprobe/cpu-gcc8*"))


def test_validate_proves_the_preset_that_setup_wrote(box):
    written = box.setup(*CPU).kit
    before = box.files()
    report = box.validate()
    assert (report.kit["preset"], report.kit["id"], report.kit["verdict"]) == ("kitprobe", written["id"], "built")
    assert box.files() == before
    assert "requirement-unmet" in box.validate("--preset", "kitprobe", "--compiler", "gcc@1", status=3).errors


@pytest.mark.parametrize("change", ["gone", "upgraded"])
def test_validate_fails_on_a_kit_that_changed_and_setup_repairs_it(box, change):
    compiler = wrapped_gcc(box, "own")
    box.setup(*CPU, UNPROVED, env={"CXX": compiler})
    if change == "gone":
        shutil.rmtree(box.directory / "own")
    else:
        wrapped_gcc(box, "own", flags="-w -D__GNUC_MINOR__=99")
    assert box.validate(status=3).errors == {"kit-changed"}
    assert box.setup(UNPROVED)["written"]


def test_validate_fails_on_a_preset_that_lost_its_toolchain_file(box):
    box.setup(*CPU, UNPROVED)
    shutil.rmtree(box.project / ".kitprobe")
    assert box.validate(status=1).errors == {"presets-outdated"}
    box.setup(UNPROVED)
    assert box.configure().is_dir()


def test_a_cmake_that_the_project_needs_is_named_in_full_in_the_next_step(box, cmake4):
    if box.run("cmake", "--version").stdout.split()[2] >= "4.4":
        pytest.skip("the CMake on PATH is the newest")
    box.write(
        "CMakeLists.txt",
        "# cmake_minimum_required(VERSION 3.0)\ncmake_minimum_required(VERSION 4.4)\nproject(p NONE)\n",
    )
    step = box.setup(*CPU, UNPROVED, "--search", cmake4.parents[1])["next"]
    assert step == f"{cmake4} --preset kitprobe && {cmake4} --build --preset kitprobe"
    box.run("sh", "-c", step)


def test_a_project_that_needs_a_newer_cmake_than_any_is_refused(box):
    box.write("CMakeLists.txt", "cmake_minimum_required(VERSION 99.0)\n")
    assert "99.0" in box.refused("cmake-too-old", *CPU, status=3)
