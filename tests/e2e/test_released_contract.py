"""Every name, key and digest of the first release is still there. Additions are allowed."""

import json
import re
import shutil

import contract
import pytest
from contract import FORMAT_1
from digests import config_digest, installs_of, kit_id, kit_names, preset_digest
from runners import read_action
from sandbox import CPU, UNPROVED, USER_PRESETS
from tools import nccl, wrapped_gcc

RELEASED = json.loads((FORMAT_1 / "contract.json").read_text())


def lost(released, present):
    """What `present` lacks, where both hold lists of names by some key."""
    missing = {key: sorted(set(names) - set(present.get(key, []))) for key, names in released.items()}
    return {key: names for key, names in missing.items() if names}


def test_the_help_lists_every_released_command_and_flag(box):
    present = {command: contract.flags(box, command) for command in contract.commands(box)}
    assert lost(RELEASED["flags"], {"": contract.flags(box), **present}) == {}
    assert box.text("--version").stdout.startswith("kitprobe ")


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_every_released_flag_is_accepted(box, command):
    # An unknown flag keeps the command from running, and must stay the only complaint.
    def complaint(*words):
        done = box.text(*command.split(), "--no-such-flag", *words, status=125 if command == "exec" else 2)
        return done.stdout + done.stderr

    usual = complaint()
    assert "--no-such-flag" in usual and complaint("--nor-this-one") != usual
    for flag in RELEASED["flags"][command]:
        if flag in ("-h", "--help", "--version"):
            assert "kitprobe" in box.text(*command.split(), flag).stdout
        elif flag == "--json":
            assert "--no-such-flag" in json.loads(complaint(flag))["findings"][0]["message"]
        else:
            assert complaint(*flag.replace("VALUE", "1").split()) == usual, flag


def test_every_released_finding_keeps_its_code_and_exit_status(box):
    assert contract.findings(box, RELEASED["findings"]) == RELEASED["findings"]


@pytest.mark.parametrize("name", ["kitprobe.schema.json", "report.schema.json"])
def test_the_schemas_keep_every_released_key_with_its_types_and_words(name):
    assert lost(RELEASED[name], contract.promises_of(name)) == {}


def test_every_released_key_of_kitprobe_json_is_read(box):
    kit = {"cuda": "1.0", "compiler": "gcc@1", "arch": ["80"], "std": 17, "with": ["cudnn"], "generator": "Ninja"}
    kit |= {"cmake": ">=3.21", "visual_studio": "17", "windows_sdk": "10", "match_python": "sh"}
    config = json.loads((FORMAT_1 / "every-key.json").read_text()) | kit
    config |= {"$schema": "x", "kits": [kit], "skip": [{"check": "fp16", "cuda": "<12", "reason": "ours"}]}
    released = {key for key in RELEASED["kitprobe.schema.json"] if re.fullmatch(r"/[^/]+|/\w+/\*/\w+|/gpus/\w+", key)}
    assert released <= set(contract.keys_of(config))
    report = box.kitprobe("kits", "--config", box.write("all.json", config), status=3)
    assert not report.codes & {"file-invalid", "usage"}


def test_each_commands_report_keeps_its_released_keys(box, gpus, cuda_kit):
    assert lost(RELEASED["reports"], contract.report_keys(box, gpus, cuda_kit)) == {}


def test_the_daemon_keeps_its_released_routes_metrics_labels_and_keys(box, serve, gpus, cuda_kit):
    box.script("broken/bin/g++", "exit 1")  # gives the metrics a finding
    present = contract.daemon_names(box, serve, (*cuda_kit, "--search", box.directory / "broken"))
    assert lost(RELEASED["daemon"], present) == {}


def test_a_library_is_still_a_node_label_with_its_version(box, serve):
    prefix, labels = box.directory / "onednn", box.directory / "labels"
    version = {"MAJOR": 3, "MINOR": 1, "PATCH": 2}
    defines = "".join(f"#define DNNL_VERSION_{part} {number}\n" for part, number in version.items())
    box.write(prefix / "include/oneapi/dnnl/dnnl_version.h", defines)
    declared = "typedef struct { int major, minor, patch; } dnnl_version_t;\n"
    function = "const dnnl_version_t* dnnl_version(void)"
    box.write(prefix / "include/dnnl.h", f'{defines}{declared}extern "C" {function};\n')
    source = box.write(prefix / "dnnl.c", f"{declared}dnnl_version_t v = {{3, 1, 2}};\n{function} {{ return &v; }}")
    (prefix / "lib").mkdir()
    box.run("cc", "-shared", "-fPIC", source, "-o", prefix / "lib/libdnnl.so")
    daemon = serve(*CPU, "--with", "onednn", "--labels", labels, env={"DNNL_ROOT": prefix})
    daemon.status("--wait", 120)
    daemon.until(labels.exists)
    assert "\nfeature.node.kubernetes.io/kitprobe.onednn=3.1.2\n" in labels.read_text()


def test_github_gets_every_released_output_and_the_action_takes_every_released_input(box, gpus, cuda_kit):
    action = {f"action {part}": list(read_action()[part]) for part in ("inputs", "outputs")}
    assert lost(RELEASED["github"], contract.github_outputs(box, cuda_kit) | action) == {}


@pytest.mark.parametrize("choices", [(), ("--std", "20", "-G", "Unix Makefiles"), ("-G", "Ninja Multi-Config")])
@pytest.mark.parametrize("has_cuda", [False, True], ids=["cpu", "cuda"])
def test_kits_keep_their_released_names_and_ids(box, cuda12, gcc8, cmake4, has_cuda, choices):
    namesake = wrapped_gcc(box, "namesake").parents[1]
    library = ("--with", "nccl", "--search", nccl(box, "nccl", "12.4"))
    wanted = ("--cuda", cuda12, "--arch", "80-real,90a", *library) if has_cuda else CPU
    tools = ("--cmake", cmake4, "--search", namesake, "--search", gcc8.parents[1])
    report = box.kitprobe("kits", *wanted, *choices, *tools, "--gpu", "off")
    assert [kit["name"] for kit in report["kits"]] == kit_names(report)
    assert any(re.search(r"-[0-9a-f]{4}$", kit["name"]) for kit in report["kits"])
    usable = [kit for kit in report["kits"] if kit["verdict"] != "rejected"]
    assert usable and [kit["id"] for kit in usable] == [kit_id(report, kit) for kit in usable]
    assert all(bool(kit["libraries"]) == has_cuda for kit in usable)


@pytest.mark.parametrize("has_cuda", [False, True], ids=["cpu", "cuda"])
def test_presets_keep_their_released_names_files_and_digests(box, old_kit, has_cuda):
    config = {"std": 17, "generator": "Ninja", "driver": ">=550", "gpus": {"count": 2, "name": "H100"}}
    config |= {"cache": {"A": "1", "B:BOOL": "ON"}, "environment": {"C": "é/~"}}
    box.write("kitprobe.json", {"skip": [{"check": "fp16", "reason": "no part of the digest"}], **config})
    report = box.setup(*(old_kit if has_cuda else CPU), UNPROVED)
    name, stem = report.kit["name"], f"{report.kit['name']}-{kit_id(report, report.kit)}"
    for kind in ("configure", "build", "test"):
        assert {name, f"{name}-debug", "kitprobe", "kitprobe-debug"} <= set(box.listed(kind))
        for preset in box.presets(kind).values():
            assert preset["vendor"]["kitprobe"]["digest"] == preset_digest(preset)
    assert box.presets()[name]["vendor"]["kitprobe"]["config_digest"] == config_digest(config)
    assert box.presets()[name]["binaryDir"] == f"${{sourceDir}}/build/{stem}"
    assert box.presets()[f"{name}-debug"]["binaryDir"] == f"${{sourceDir}}/build/{stem}-debug"
    assert {f".kitprobe/{stem}.cmake", f".kitprobe/{stem}.sh", ".kitprobe/.gitignore"} <= set(box.files())


def blanks_for(box, kit):
    """What the sample CUDA project leaves open, as this machine has it."""
    report = box.setup(*kit, UNPROVED, "--dry-run")
    toolkit, compiler, ninja = installs_of(report, report.kit)
    toolchain = next(file["text"] for file in report["files"] if file["path"].endswith(".cmake"))
    # Other toolkits in /usr/local or /opt add a paragraph, with a list of their directories.
    others = re.search(r"\n#[^\n]*\nlist\(APPEND CMAKE_IGNORE_PATH\n[^)]*\)\n", toolchain)
    return {
        "@OTHER_TOOLKITS@": others[0] if others else "",
        "@CUDA_TARGET@": toolkit["include_dir"].removesuffix("/include"),
        "@CUDA@": toolkit["root"],
        "@CUDA_VERSION@": toolkit["version"],
        "@CXX@": compiler["cxx"],
        "@CC@": compiler["cc"],
        "@NINJA@": ninja["path"],
        "@ID@": kit_id(report, report.kit),
    }


def test_a_cuda_project_that_the_release_set_up_opens_unchanged(box, gpus, cuda_kit):
    sample, blanks = FORMAT_1 / "cuda-project", blanks_for(box, cuda_kit)

    def filled(name):
        return re.sub("|".join(blanks), lambda blank: blanks[blank[0]], (sample / name).read_text())

    shutil.copy(sample / "kitprobe.json", box.project)
    for ending in ("cmake", "sh"):
        box.write(f".kitprobe/cuda12.4-gcc8-{blanks['@ID@']}.{ending}", filled(f"kit.{ending}.in").encode())
    box.write(".kitprobe/.gitignore", filled("gitignore.in"))
    presets = json.loads(filled("presets.json.in"))
    for kind in ("configure", "build", "test"):
        for preset in presets[f"{kind}Presets"]:
            preset["vendor"]["kitprobe"]["digest"] = preset_digest(preset)
    box.write(USER_PRESETS, presets)

    before = box.files()
    assert not box.setup("--check", UNPROVED).codes & {"preset-edited", "presets-outdated"}
    report = box.validate()
    assert (report.kit["verdict"], report.kit["id"]) == ("proven", blanks["@ID@"])
    assert box.kitprobe("env")["environment"]["CUDACXX"] == blanks["@CUDA@"] + "/bin/nvcc"
    assert not box.setup(UNPROVED)["written"] and box.files() == before
