"""Finding Visual Studio, the SDK and toolkits."""

import shutil

from machine import CUDA_KEY, NEW, OLD, SDK, SDK_KEY, SDK_VERSION, SETUP_KEY, USUAL, cl_of, runs_of, vcvars_of
from sandbox import CPU, UNPROVED


def sources(installs):
    return {install["root"]: install["found_by"] for install in installs}


def test_a_machine_without_visual_studio_is_told_what_to_install(pc):
    assert pc.scan()["visual_studio"] == []
    assert "Visual Studio" in pc.refused("compiler-missing", *CPU, status=3)


def test_vswhere_leads_to_an_instance_anywhere_and_to_each_of_its_toolsets(pc):
    root = pc.studio("t/Werkzeuge für VS", (USUAL, OLD))
    vswhere = pc.vswhere(pc.instance(root))
    report = pc.scan()
    (studio,) = report["visual_studio"]
    assert (studio["root"], studio["edition"], studio["found_by"]) == (pc.name(root), "Enterprise", ["vswhere"])
    assert (studio["vcvars64"], studio["default_toolset"]) == (pc.name(vcvars_of(root)), USUAL)
    usable = [compiler["cxx"] for compiler in report["compilers"] if compiler["usable"]]
    assert usable == [pc.name(cl_of(root, USUAL)), pc.name(cl_of(root, OLD))]
    assert {tool["name"]: tool["version"] for tool in report["build_tools"]} == {"cmake": "3.31.6", "ninja": "1.12.1"}
    assert runs_of(vswhere) == ["-all -prerelease -products * -format json -utf8"]


def test_state_files_are_read_in_their_usual_place_and_where_the_registry_moved_them(pc):
    roots = [pc.studio("t/one"), pc.studio("t/two")]
    caches = [pc.drive / "ProgramData/Microsoft/VisualStudio/Packages", pc.directory / "移動"]
    for root, cache in zip(roots, caches, strict=True):
        state = {"installationPath": pc.native(root), "installationVersion": "17.14.1", "product": {"id": "Community"}}
        pc.write(cache / "_Instances/1a2b3c4d/state.json", state)
    pc.register(SETUP_KEY, "Setup", "CachePath", caches[1])
    assert sources(pc.scan()["visual_studio"]) == {pc.name(root): ["installer state"] for root in roots}


def test_the_default_directories_are_searched_when_vswhere_prints_no_json(pc):
    new = pc.studio("Program Files/Microsoft Visual Studio/18/Enterprise", (NEW,))
    old = pc.studio("Program Files (x86)/Microsoft Visual Studio/2019/BuildTools", ("14.29.30133",))
    pc.tool(pc.vswhere(), {"-all": "Error 0x57: Unknown parameter\n"})
    found = [(studio["root"], studio["version"], studio["found_by"]) for studio in pc.scan()["visual_studio"]]
    assert found == [(pc.name(new), "18.0", ["default folder"]), (pc.name(old), "16.0", ["default folder"])]


def test_an_instance_that_is_named_in_another_letter_case_is_listed_once(pc):
    root = pc.studio()
    pc.vswhere({**pc.instance(root), "installationPath": pc.native(root).upper() + "\\"})
    assert [studio["found_by"] for studio in pc.scan()["visual_studio"]] == [["vswhere", "default folder"]]


def test_a_missing_sdk_is_a_finding_until_the_registry_names_one(pc):
    pc.studio()
    shutil.rmtree(pc.drive / SDK)
    moved = pc.sdk("t/Kits")
    assert "Windows11SDK" in pc.scan().says("windows-sdk-missing")
    pc.register(SDK_KEY, "Installed Roots", "KitsRoot10", moved)
    report = pc.scan()
    assert report["windows_sdks"] == [{"version": SDK_VERSION, "root": pc.name(moved)}]
    assert "windows-sdk-missing" not in report.codes


def test_toolkits_come_from_the_registry_the_variables_and_the_default_directory(pc):
    registered = pc.toolkit("t/登録 (1)", "12.4")
    named = pc.toolkit("t/named", "12.8")
    usual = pc.toolkit("Program Files/NVIDIA GPU Computing Toolkit/CUDA/v13.0", "13.0")
    pc.register(CUDA_KEY, r"CUDA\v12.4", "InstallDir", registered)
    toolkits = pc.scan(env={"CUDA_PATH_V12_8": pc.native(named)})["toolkits"]
    assert {one["root"]: (one["found_by"], one["dll_dir"], one["usable"]) for one in toolkits} == {
        pc.name(registered): (["registry"], pc.name(registered / "bin"), True),
        pc.name(named): (["CUDA_PATH_V12_8"], pc.name(named / "bin"), True),
        pc.name(usual): (["default folder"], pc.name(usual / "bin/x64"), True),
    }


def test_an_older_toolset_is_chosen_when_the_toolkit_refuses_the_default(pc):
    root = pc.studio(toolsets=(USUAL, OLD))
    toolkit = pc.toolkit("t/cuda", "12.2", first_refused_msc=1940)
    report = pc.setup("--cuda", toolkit, "--arch", "80", UNPROVED)
    assert report.kit["compiler"] == pc.name(cl_of(root, OLD))
    assert pc.kit_preset(report)["environment"]["VCTOOLSVERSION"] == OLD
