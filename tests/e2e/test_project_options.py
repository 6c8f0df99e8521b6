"""The project's own options, presets and build directory."""

import pytest
from sandbox import CPU, UNPROVED, USER_PRESETS, cmake_cache

QUICK = (*CPU, UNPROVED)


def test_definitions_go_into_every_preset_and_survive_a_rerun(box):
    odd = 'a b;"c" \\ ${HOME} $env{HOME} é=1'
    box.setup(*QUICK, "--all", "-D", f"ODD={odd}", "-DTYPED:BOOL=ON", "-D", "HERE=${sourceDir}/x")
    box.setup(UNPROVED, "--all", "-D", "LATER=1")
    for name in box.listed():
        assert {"ODD": odd, "TYPED": "ON", "HERE": f"{box.project}/x", "LATER": "1"}.items() <= box.resolved(name)[
            0
        ].items()
    box.setup(*QUICK, "--std", "20")
    assert "ODD" in box.resolved()[0]
    box.setup(*QUICK, "--fresh")
    assert "ODD" not in box.resolved()[0]


def test_kitprobe_json_gives_options_and_a_flag_beats_it(box):
    box.project_presets({"name": "base", "hidden": True, "cacheVariables": {"FROM_BASE": "1"}})
    config = {"cuda": "none", "cache": {"A": True, "B": 2, "C": "file"}, "environment": {"E": "e"}, "inherit": "base"}
    box.write("kitprobe.json", config)
    box.setup(UNPROVED, "-D", "C=flag")
    assert not box.setup(UNPROVED)["written"]
    cache, environment = box.resolved()
    assert {"A": "ON", "B": "2", "C": "flag", "FROM_BASE": "1"}.items() <= cache.items()
    assert environment["E"] == "e"

    box.write("kitprobe.json", {"cuda": "none", "cache": {"C": "newer"}})
    box.setup(UNPROVED)
    cache, environment = box.resolved()
    assert cache["C"] == "newer" and not {"A", "FROM_BASE", "E"} & {*cache, *environment}


def test_validate_fails_when_kitprobe_json_asks_for_another_kit(box):
    box.setup(*QUICK)
    box.write("kitprobe.json", {"compiler": "gcc@1"})
    assert box.validate(status=3).errors == {"requirement-unmet"}


@pytest.mark.parametrize("name", ["CMAKE_CXX_COMPILER", "CMAKE_CUDA_COMPILER", "CMAKE_MAKE_PROGRAM"])
def test_a_definition_that_would_undo_the_kit_is_refused(box, name):
    assert name in box.refused("usage", *QUICK, "-D", f"{name}=/bin/false")


def test_the_kit_wins_over_a_parent_on_tools_and_architectures_only(box, old_kit, gcc8):
    cache = {
        "CMAKE_BUILD_TYPE": "RelWithDebInfo",
        "CMAKE_CXX_COMPILER": "icpx",
        "CMAKE_CUDA_ARCHITECTURES": "52",
        "A": "1",
    }
    box.project_presets(
        {"name": "one", "cacheVariables": cache, "environment": {"CUDAHOSTCXX": "icpx", "PATH": "/own:$penv{PATH}"}},
        {"name": "two", "hidden": True, "cacheVariables": {"A": "2", "B": "2"}},
    )
    said = box.setup(*old_kit, UNPROVED, "--inherit", "one", "--inherit", "two").says("parent-overridden")
    assert all(name in said for name in ("CMAKE_CXX_COMPILER", "CMAKE_CUDA_ARCHITECTURES", "CUDAHOSTCXX"))
    cache.update(CMAKE_CXX_COMPILER=str(gcc8), CMAKE_CUDA_ARCHITECTURES="80", B="2")
    variables, environment = box.resolved()
    assert cache.items() <= variables.items()
    assert environment["CUDAHOSTCXX"] == str(gcc8) and "/own" in environment["PATH"].split(":")
    assert box.resolved("kitprobe-debug")[0]["CMAKE_BUILD_TYPE"] == "Debug"


def test_a_parents_build_directory_is_not_inherited(box):
    box.project_presets({"name": "base", "binaryDir": "elsewhere"})
    box.setup(*QUICK, "--inherit", "base")
    assert box.build().parent == box.project / "build"


def test_a_parents_generator_is_kept(box):
    box.project_presets({"name": "base", "generator": "Unix Makefiles"})
    assert box.setup(*QUICK, "--inherit", "base").kit["generator"] == "Unix Makefiles"


def test_a_parent_that_never_was_or_is_disabled_is_refused(box):
    box.project_presets({"name": "windows", "condition": False})
    assert "typo" in box.refused("preset-missing", *QUICK, "--inherit", "typo")
    assert "windows" in box.refused("preset-missing", *QUICK, "--inherit", "windows")


def test_setup_repairs_the_file_when_a_parent_vanishes_and_takes_the_parent_back_later(box):
    def add_parent():
        box.project_presets(
            {"name": "base", "cacheVariables": {"A": "1"}}, buildPresets=[{"name": "base", "configurePreset": "base"}]
        )

    add_parent()
    box.setup(*QUICK, "--inherit", "base")
    box.project_presets()
    assert box.validate(status=2).errors == {"parent-missing"}
    assert box.setup(UNPROVED).finding("parent-missing")["severity"] == "warning"
    assert "kitprobe" in box.listed("build")
    add_parent()
    box.setup(UNPROVED)
    assert box.resolved()[0]["A"] == "1"


def test_remove_works_when_a_parent_has_vanished(box):
    box.project_presets({"name": "base"})
    box.setup(*QUICK, "--inherit", "base")
    (box.project / "CMakePresets.json").unlink()
    box.setup("--remove")
    assert not (box.project / USER_PRESETS).exists()


def test_a_fixed_build_directory_never_keeps_another_kits_cache(box, gcc8, gcc15):
    box.cmake_lists("CXX", 'file(WRITE "${CMAKE_BINARY_DIR}/version" ${CMAKE_CXX_COMPILER_VERSION})')
    box.setup(*QUICK, "--compiler", gcc8, "--build-dir", "out")
    assert box.configure() == box.project / "out"
    result = box.write("out/results.txt", "mine")
    assert "stale-cmake-cache" not in box.setup(UNPROVED).codes

    before = box.files()
    box.setup(*QUICK, "--compiler", gcc15, "--dry-run")
    assert box.files() == before

    assert "stale-cmake-cache" in box.setup(*QUICK, "--compiler", gcc15, "-G", "Unix Makefiles").codes
    assert (box.configure() / "version").read_text().startswith("15.")
    assert result.read_text() == "mine"


def test_a_build_directory_that_was_configured_by_hand_is_configured_anew(box):
    box.run("cmake", "-B", "out", "-G", "Unix Makefiles", "-DBY_HAND=1")
    assert "stale-cmake-cache" in box.setup(*QUICK, "--build-dir", "out", "-G", "Ninja").codes
    assert "BY_HAND" not in cmake_cache(box.configure())
    assert "BY_HAND" in (box.project / "out/CMakeCache.txt.old").read_text()


def test_a_changed_kit_reaches_the_sub_builds_of_a_fixed_directory(box, gcc8, gcc15):
    box.cmake_lists(
        "NONE",
        "include(ExternalProject)",
        'ExternalProject_Add(sub SOURCE_DIR "${CMAKE_SOURCE_DIR}/sub" BINARY_DIR sub INSTALL_COMMAND "")',
    )
    box.write(
        "sub/CMakeLists.txt",
        """\
        cmake_minimum_required(VERSION 3.21)
        project(sub CXX)
        file(WRITE "${CMAKE_BINARY_DIR}/version" ${CMAKE_CXX_COMPILER_VERSION})
        """,
    )
    for compiler, version in ((gcc8, "8."), (gcc15, "15.")):
        box.setup(*QUICK, "--compiler", compiler, "--build-dir", "out")
        assert (box.build() / "sub/version").read_text().startswith(version)


@pytest.mark.parametrize("directory", [".", "..", "sub", "CMakeLists.txt"])
def test_a_build_directory_that_holds_sources_is_refused(box, directory):
    box.write("sub/CMakeLists.txt", "")
    assert "--build-dir" in box.refused("usage", *QUICK, "--build-dir", directory)


def test_another_projects_build_directory_is_refused(box):
    box.run("cmake", "-B", box.directory / "out")
    box.use_project("second")
    assert "another project" in box.refused("usage", *QUICK, "--build-dir", box.directory / "out")
    assert (box.directory / "out/CMakeCache.txt").exists()
