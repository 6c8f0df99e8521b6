"""The presets that are written, and the user's file around them."""

import json
import os
import re
import subprocess

import pytest
from machine import EXE, OLD, SDK_VERSION, USUAL, cl_of
from sandbox import CPU, UNPROVED, USER_PRESETS

MINE = b'{\r\n\t"version": 3,\r\n\t"configurePresets": [\r\n\t\t{"name": "mine", "binaryDir": "b"}\r\n\t]\r\n}\r\n'


@pytest.fixture
def cuda(pc):
    return pc.toolkit("Program Files/NVIDIA GPU Computing Toolkit/CUDA/v13.0", "13.0")


def test_a_ninja_preset_carries_the_toolset_and_the_dll_directory(pc, cuda, presets_schema):
    root = pc.studio()
    preset = pc.kit_preset(pc.setup("--arch", "80", UNPROVED))
    presets_schema.validate(pc.user_file())
    assert preset["generator"] == "Ninja"
    assert preset["toolset"] == {"value": "host=x64,version=14.44", "strategy": "external"}
    assert preset["cacheVariables"]["CMAKE_CXX_COMPILER"] == pc.name(cl_of(root))
    first = [pc.native(directory) for directory in (cuda / "bin", cuda / "bin/x64", cl_of(root).parent)]
    assert preset["environment"]["PATH"].split(";")[:3] == first


def test_a_visual_studio_preset_names_the_instance_the_toolset_and_the_toolkit(pc, cuda, presets_schema):
    root = pc.studio()
    preset = pc.kit_preset(pc.setup("-G", "Visual Studio", "--arch", "80", UNPROVED))
    presets_schema.validate(pc.user_file())
    assert preset["generator"] == "Visual Studio 17 2022"
    assert preset["toolset"] == {"value": f"v143,version=14.44,host=x64,cuda={pc.name(cuda)}", "strategy": "set"}
    assert preset["cacheVariables"]["CMAKE_GENERATOR_INSTANCE"] == pc.name(root)
    assert "INCLUDE" not in preset["environment"]
    assert preset["cacheVariables"]["CMAKE_SYSTEM_VERSION"] == preset["environment"]["WINDOWSSDKVERSION"] == SDK_VERSION


def test_powershell_reads_the_next_step_with_each_path_as_one_word(pc):
    root = pc.studio()
    project = pc.write("it's [1] $x ’/CMakeLists.txt", "").parent
    line = pc.setup(project, *CPU, UNPROVED)["next"]
    script = """$problems = $null
        $tree = [Management.Automation.Language.Parser]::ParseInput($env:LINE, [ref]$null, [ref]$problems)
        if ($problems) { throw $problems }
        $tree.EndBlock.Statements | ForEach-Object { $_.PipelineElements[0].CommandElements.Value -join '|' }"""
    cmake = pc.native(root / "Common7/IDE/CommonExtensions/Microsoft/CMake/CMake/bin/cmake.exe")
    env = {**os.environ, "LINE": line, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    done = subprocess.run(["pwsh", "-NoProfile", "-Command", script], env=env, capture_output=True, encoding="utf-8")
    assert "&&" not in line, "Windows PowerShell has no such operator"
    assert [re.sub(r"\|+", "|", step) for step in done.stdout.splitlines()] == [
        rf"cd|.\{project.name}",
        f"{cmake}|--preset|kitprobe",
        f"{cmake}|--build|--preset|kitprobe",
    ]


def test_a_users_file_keeps_its_line_ends_and_remove_restores_it(pc):
    pc.studio()
    pc.use_project("Projekt für 你")
    file = pc.write(USER_PRESETS, MINE)
    before = pc.files()
    pc.setup(pc.project, *CPU, UNPROVED)
    assert {"mine", "kitprobe"} <= set(pc.presets())
    assert file.read_bytes().count(b"\n") == file.read_bytes().count(b"\r\n")
    pc.setup("--remove")
    assert pc.files() == before


def test_a_second_setup_changes_nothing_and_remove_leaves_nothing(pc):
    pc.studio()
    empty = pc.files()
    pc.setup(*CPU, UNPROVED)
    written = pc.files()
    pc.setup(*CPU, UNPROVED)
    assert pc.files() == written != empty
    pc.setup("--remove")
    assert pc.files() == empty


def test_setups_at_the_same_time_leave_the_files_of_one_of_them(pc):
    pc.studio(toolsets=(USUAL, OLD))
    pc.write(USER_PRESETS, MINE)
    before = pc.files()
    pins = ["msvc@14.44", "msvc@14.39"] * 2
    processes = [pc.start(EXE, "setup", *CPU, UNPROVED, "--json", "--compiler", pin) for pin in pins]
    reports = [json.loads(process.communicate(timeout=120)[0]) for process in processes]
    assert [report["exit"] for report in reports] == [0] * 4, [report["findings"] for report in reports]
    presets = pc.presets()
    assert "mine" in presets
    toolchain = presets[presets["kitprobe"]["inherits"]]["toolchainFile"]
    assert (pc.project / toolchain.removeprefix("${sourceDir}/")).is_file()
    pc.setup("--remove")
    assert pc.files() == before


def test_stand_ins_for_cmake_and_cl_that_exit_0_prove_nothing(pc):
    pc.studio()
    assert pc.validate(*CPU, status=1).kit["verdict"] == "failed"


def test_a_rebuild_starts_from_an_empty_directory_even_if_a_file_in_it_is_read_only(pc):
    pc.studio()
    pc.validate(*CPU, status=1)
    (log,) = pc.drive.glob("users/*/AppData/Local/kitprobe/builds-*/*/build.log")
    left = pc.write(log.parent / "build/left-over.txt", "")
    pc.run("attrib", "+r", left)
    pc.validate(*CPU, status=1)
    assert not left.exists()
