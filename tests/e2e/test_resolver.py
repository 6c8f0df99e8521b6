"""The preset that is proved is the one that CMake would resolve in the project."""

import json

import pytest
from sandbox import CPU, UNPROVED

# Configuring stops at once, which leaves the flat preset in the cache at no cost.
STOP = {"CMAKE_PROJECT_INCLUDE_BEFORE": "/no/such/file.cmake"}


def preset(name, cache=None, environment=None, **fields):
    return {"name": name, "cacheVariables": {**STOP, **(cache or {})}, "environment": environment or {}, **fields}


CASES = {
    "first-parent-wins": [
        preset("root", {"A": "root", "B": "root", "C": "root"}, {"E": "root"}, hidden=True),
        preset("left", {"A": "left"}, inherits="root", hidden=True),
        preset("right", {"A": "right", "B": "right", "D": "right"}, {"E": "right"}, inherits="root", hidden=True),
        preset("mine", {"C": "mine"}, inherits=["left", "right"]),
    ],
    "null-cancels": [
        preset("base", {"A": "1", "B": "1"}, {"E": "1", "OUTER": "base"}, hidden=True),
        preset("mine", {"A": None, "SEEN": "$env{OUTER}|$env{E}"}, {"E": None, "OUTER": None}, inherits="base"),
    ],
    "types": [
        preset(
            "mine",
            {
                "YES": True,
                "NO": False,
                "TYPED": {"type": "STRING", "value": "a;b"},
                "FLAG": {"value": True},
                "EMPTY": "",
            },
        )
    ],
    "macros": [
        preset("base", {"NAME": "${presetName}", "GENERATOR": "${generator}"}, hidden=True, generator="Ninja"),
        preset(
            "mine",
            {
                "DIRECTORIES": "${sourceDir}|${sourceParentDir}|${sourceDirName}|${fileDir}",
                "OTHERS": "${hostSystemName}|${dollar}{sourceDir}|${pathListSep}",
                "PLAIN": '$5 $ $e $envx{A} $$ $<CONFIG> ü "q" \\ $',
            },
            inherits="base",
        ),
    ],
    "environment": [
        preset(
            "mine",
            {"SEEN": "$env{A}|$penv{A}|$env{OUTER}|$env{UNSET}"},
            {"A": "$env{B}+a", "B": "$penv{OUTER}+b", "OUTER": "inner", "PATH": "/first:$penv{PATH}"},
        )
    ],
    "files": [
        preset("base", {"CMAKE_TOOLCHAIN_FILE": "/weaker.cmake"}, hidden=True),
        preset("mine", inherits="base", toolchainFile="${sourceDir}/own.cmake"),
    ],
    "included": [preset("mine", {"OWN": "${fileDir}"}, inherits="far")],
}


@pytest.mark.parametrize("case", CASES)
def test_the_flat_preset_resolves_as_the_projects_own_does(box, own_cache, cmake, case):
    box.env["OUTER"] = "outer ${sourceDir}"
    box.write("own.cmake", "")
    box.write("sub/far.json", {"version": 5, "configurePresets": [preset("far", {"FAR": "${fileDir}"}, hidden=True)]})
    box.project_presets(*CASES[case], version=5, include=["sub/far.json"])
    box.validate(*CPU, "--preset", "mine", "--cmake", cmake, status=1)
    flat = next(own_cache.glob("builds*/*/CMakePresets.json"))
    name = json.loads(flat.read_text())["configurePresets"][0]["name"]
    expected = box.resolved("mine", cmake)
    assert STOP.items() <= expected[0].items()
    assert box.resolved(name, cmake, source=flat.parent) == expected


@pytest.mark.parametrize(
    "condition",
    [
        False,
        {"type": "const", "value": True},
        {"type": "equals", "lhs": "${hostSystemName}", "rhs": "Windows"},
        {"type": "notEquals", "lhs": "$env{HOME}", "rhs": ""},
        {"type": "inList", "string": "${presetName}", "list": ["a", "mine"]},
        {"type": "notInList", "string": "a", "list": ["a"]},
        {"type": "matches", "string": "Linux", "regex": "^(Li|Da)[a-z]+$"},
        {"type": "matches", "string": "aa", "regex": "a{2}"},
        {"type": "matches", "string": "1", "regex": "\\d"},
        {"type": "notMatches", "string": "abc", "regex": "b"},
        {"type": "anyOf", "conditions": []},
        {"type": "allOf", "conditions": [True, {"type": "not", "condition": False}]},
    ],
)
def test_an_inherited_condition_disables_a_preset_when_cmake_says_so(box, condition):
    box.project_presets(preset("base", hidden=True, condition=condition), preset("mine", inherits="base"))
    status, code = (1, "build-failed") if "mine" in box.listed() else (2, "preset-missing")
    assert box.validate(*CPU, "--preset", "mine", status=status).errors == {code}


@pytest.mark.parametrize("heir", [None, "earlier", "next"])
def test_a_null_condition_cancels_an_inherited_one_when_cmake_says_so(box, cmake, heir):
    """Real CMake, run here, lets it last only until the preset is inherited."""
    heirs = [preset(heir, inherits="mine")] if heir else []
    box.project_presets(preset("off", condition=False), preset("mine", inherits="off", condition=None), *heirs)
    usable = box.listed(cmake=cmake)
    assert usable == {None: ["mine"], "earlier": ["earlier"], "next": []}[heir]
    for name in filter(None, ("mine", heir)):
        box.validate(*CPU, "--preset", name, "--cmake", cmake, status=1 if name in usable else 2)


def test_setup_does_not_disable_a_parent_by_inheriting_its_null_condition(box):
    box.project_presets({"name": "off", "condition": False}, {"name": "base", "inherits": "off", "condition": None})
    assert '"condition": true' in box.refused("preset-missing", *CPU, UNPROVED, "--inherit", "base")


def test_a_vendors_macro_in_a_test_preset_leaves_the_configure_preset_usable(box):
    tests = [{"name": "mine", "configurePreset": "mine", "environment": {"IDE": "$vendor{ide.root}"}}]
    box.project_presets({"name": "mine", "binaryDir": "build"}, testPresets=tests)
    assert (box.listed(), box.listed("test")) == (["mine"], [])  # real CMake
    assert box.validate(*CPU, "--preset", "mine").kit["verdict"] == "built"


def test_file_dir_of_schema_12_is_the_parents_only_where_cmake_makes_it_so(box, own_cache, cmake4):
    """Real CMake, run here, gives the values. ImmediateMacroExpander in its source is the reason."""
    cache = {"ALONE": "${fileDir}/x", "MIXED": "${fileDir}/${presetName}", "PLAIN": "$${fileDir}"}
    box.write("sub/far.json", {"version": 12, "configurePresets": [preset("far", cache, {"E": "${fileDir}"})]})
    box.project_presets(preset("mine", inherits="far"), version=12, include=["sub/far.json"])
    box.validate(*CPU, "--preset", "mine", "--cmake", cmake4, status=1)
    expected = box.resolved("mine", cmake4)
    assert expected[0]["ALONE"] == f"{box.project}/sub/x"
    assert box.resolved("proof", cmake4, source=next(own_cache.glob("builds*/*/CMakePresets.json")).parent) == expected


@pytest.mark.parametrize(
    "presets, code",
    [
        ([preset("other")], "preset-missing"),
        ([preset("mine", hidden=True)], "preset-missing"),
        ([preset("mine", inherits="gone")], "parent-missing"),
        ([preset("mine", inherits="loop"), preset("loop", inherits="mine")], "file-invalid"),
        ([preset("mine", {"A": "${unknown}"})], "file-invalid"),
        ([preset("mine", environment={"A": "$env{B}", "B": "$env{A}"})], "file-invalid"),
        ([preset("mine"), preset("mine")], "file-invalid"),
        ([preset("mine"), preset("other", inherits="gone")], "file-invalid"),
    ],
)
def test_a_preset_that_cmake_cannot_use_is_not_proved(box, presets, code):
    box.project_presets(*presets)
    box.run("cmake", "--preset", "mine", "-N", status=1)
    assert box.validate(*CPU, "--preset", "mine", status=2).errors == {code}


def test_a_relative_toolchain_file_is_found_from_the_project(box):
    box.write("cmake/own.cmake", 'message(FATAL_ERROR "own.cmake was read")\n')
    box.project_presets({"name": "mine", "binaryDir": "build", "toolchainFile": "cmake/own.cmake"})
    assert "own.cmake was read" in box.validate(*CPU, "--preset", "mine", status=1).says("build-failed")


def test_a_users_child_of_a_generated_preset_is_proved_and_writes_nothing_in_the_project(box):
    box.setup(*CPU, UNPROVED)
    content = box.user_file()
    outputs = {"CMAKE_RUNTIME_OUTPUT_DIRECTORY": "${sourceDir}/bin"}
    content["configurePresets"].append({"name": "mine", "inherits": "kitprobe", "cacheVariables": outputs})
    box.write("CMakeUserPresets.json", content)
    before = box.files()
    assert box.validate("--preset", "mine", "--gpu", "off").kit["verdict"] == "built"
    assert box.files() == before
