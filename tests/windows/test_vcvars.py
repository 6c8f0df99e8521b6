"""Capturing the environment of vcvars64.bat, through Wine's cmd.exe."""

import re

import pytest
from machine import OLD, SDK, SDK_VERSION, USUAL, cl_of, runs_of, vcvars_of
from sandbox import CPU, UNPROVED


def captured(pc, *words, **options):
    return pc.kit_preset(pc.setup(*CPU, UNPROVED, *words, **options))["environment"]


@pytest.mark.parametrize("directory", ["VS 2022 (x86) [new]", "R&D", "Größe 工具 Ж"])
def test_the_environment_is_captured_from_an_instance_with_an_awkward_path(pc, directory):
    root = pc.studio(f"t/{directory}")
    pc.vswhere(pc.instance(root))
    environment = captured(pc)
    assert environment["INCLUDE"].split(";")[0] == pc.native(root / "VC/Tools/MSVC" / USUAL / "include")
    sdk_programs = pc.drive / SDK / "bin" / SDK_VERSION / "x64"
    assert environment["PATH"].split(";") == [pc.native(cl_of(root).parent), pc.native(sdk_programs), "$penv{PATH}"]


def test_percent_signs_in_the_path_of_the_script_and_in_its_values_are_kept(pc):
    # Wine's cmd expands a variable's value a second time, so here the script cannot derive its values from its path.
    root = pc.studio("t/100% of %OS%")
    pc.vswhere(pc.instance(root))
    pc.batch(vcvars_of(root), vcvars_of(root).read_text() + "set LIBPATH=C:\\100%%\n")
    assert captured(pc)["LIBPATH"] == r"C:\100%"


def test_only_what_a_build_needs_is_kept(pc):
    pc.studio()
    names = set(captured(pc, env={"A_SECRET": "1"}))
    of_kit = {"CC", "CXX", "CMAKE_TOOLCHAIN_FILE"}
    of_script = set(re.findall(r'(?m)^SET "?([A-Z]\w*)=', (pc.stand_ins / "vcvars64.bat").read_text().upper()))
    assert {"PATH", "INCLUDE", "LIB"} < of_script
    assert names == (of_script - {"PLATFORM", "VCPKG_ROOT"}) | of_kit


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_script_that_prints_an_error_and_exits_0_is_a_failure(pc, goes_on):
    script = vcvars_of(pc.studio())
    error = "[ERROR:vcvars.bat] Toolset directory was not found."
    pc.batch(script, f"@echo {error}\n" + (script.read_text() if goes_on else "") + "@exit /b 0\n")
    report = pc.scan()
    assert error in report.says("vcvars-failed")
    assert [compiler["usable"] for compiler in report["compilers"]] == [False]


def test_a_script_that_sets_up_another_toolset_is_a_failure(pc):
    script = vcvars_of(pc.studio())
    pc.batch(script, script.read_text().replace("%2", OLD))
    assert OLD in pc.scan().says("vcvars-failed")


def test_a_program_that_the_script_starts_may_print_in_any_encoding(pc):
    script = vcvars_of(pc.studio())
    pc.write(f"{pc.tool(pc.directory / 'noisy.exe')}.say", b"odd\x81\xff")
    pc.batch(script, "@C:\\t\\noisy.exe say\n" + script.read_text())
    assert captured(pc)["VCTOOLSVERSION"] == USUAL
    assert runs_of(pc.directory / "noisy.exe") == ["say"]


def test_another_developer_prompt_does_not_leak_into_the_kit(pc):
    root = pc.studio(toolsets=(USUAL, OLD))
    pin = ("--compiler", "msvc@14.44", "--no-cache")
    plain = captured(pc, *pin)
    other = pc.native(root / "VC/Tools/MSVC" / OLD)
    prompt = {"INCLUDE": other + r"\include", "LIB": other + r"\lib", "VCToolsInstallDir": other, "VSCMD_VER": "17.9"}
    pc.put_first_on_path(cl_of(root, OLD).parent)
    assert captured(pc, *pin, env=prompt) == plain


def test_the_script_is_run_once_until_it_changes(pc):
    script = vcvars_of(pc.studio())
    log = pc.directory / "vcvars.log"
    assert captured(pc) == captured(pc)
    assert log.read_bytes().replace(b"\0", b"").count(b"ran") == 1
    assert list(pc.drive.glob("users/*/AppData/Local/kitprobe/facts-*/*"))
    pc.batch(script, script.read_text() + "set UCRTVersion=10.0\n")
    assert captured(pc)["UCRTVERSION"] == "10.0"
