"""What setup writes passes CMake's schema, and what format 1 wrote keeps opening."""

import json
import shutil

import jsonschema
import pytest
from sandbox import CPU, REPOSITORY, UNPROVED, USER_PRESETS

FORMAT_1 = REPOSITORY / "tests/samples/format-1"


@pytest.mark.parametrize(
    "flags",
    [
        ("--all",),
        ("--inherit", "base", "-D", "A:BOOL=ON", "--build-dir", "out"),
        ("-G", "Ninja Multi-Config", "--std", "17"),
    ],
    ids=["plain", "inheriting", "multi-config"],
)
def test_the_presets_pass_cmakes_own_schema(box, old_kit, cmake4, flags):
    companions = [{"name": "base", "configurePreset": "base", "environment": {"PATH": "/own:$penv{PATH}"}}]
    box.project_presets({"name": "base"}, buildPresets=companions, testPresets=companions)
    box.setup(*old_kit, UNPROVED, "--cmake", cmake4, *flags)
    schema = next(cmake4.parents[1].glob("share/cmake*/Help/manual/presets/schema.json"))
    jsonschema.Draft202012Validator(json.loads(schema.read_text())).validate(box.user_file())
    assert box.user_file()["version"] == (6 if "workflowPresets" in box.user_file() else 3)  # of CMake 3.25, or 3.21
    assert "kitprobe" in box.listed("test", cmake4)


def test_a_kitprobe_json_of_format_1_with_every_key_is_read(box):
    report = box.kitprobe("kits", "--config", FORMAT_1 / "every-key.json", status=3)
    assert "requirement-unmet" in report.errors or "toolkit-missing" in report.errors


def test_a_report_of_format_1_is_compared_by_its_parts_and_rates(box):
    saved = FORMAT_1 / "report.json"
    changed = json.loads(saved.read_text())
    changed["driver"]["version"] = "550.54.15"
    next(check for check in changed["kits"][0]["checks"] if check["name"] == "copy")["rate"] /= 2
    box.kitprobe("diff", saved, box.write("same.json", saved.read_text()))
    groups = box.kitprobe("diff", saved, box.write("changed.json", changed), status=1)["groups"]
    usual = " ".join(difference["usual"] for difference in groups[1]["differences"])
    assert len(groups[1]["differences"]) == 2 and "580.178.04" in usual and "301" in usual


def test_a_report_of_format_1_is_a_baseline(box, sample_bundle, stand_in_driver):
    of_this_gpu = (FORMAT_1 / "report.json").read_text().replace("NVIDIA H100 80GB HBM3", "Stand-in H100")
    run = ("--bundle", sample_bundle, "--baseline", box.write("old.json", of_this_gpu))
    slow = box.validate(*run, status=1, env={"LD_LIBRARY_PATH": stand_in_driver, "SAMPLE_RATE": 2000})
    assert [round(check["baseline"]) for check in slow.kit["checks"] if check["name"] == "copy"] == [3012]


@pytest.fixture
def old_project(box):
    shutil.copytree(FORMAT_1 / "project", box.project, dirs_exist_ok=True)
    (box.project / "presets.json").rename(box.project / USER_PRESETS)
    (box.project / "kitprobe-folder").rename(box.project / ".kitprobe")


def test_presets_of_format_1_keep_their_requirements_and_options(box, old_project):
    assert box.validate(status=3).errors == {"kit-changed"}
    assert box.setup(UNPROVED).kit["name"].startswith("cpu-")
    cache, environment = box.resolved()
    assert {
        "FROM_FLAG": "ON",
        "FROM_FILE": "1",
        "FROM_PARENT": "1",
        "CMAKE_CXX_STANDARD": "20",
    }.items() <= cache.items()
    assert environment["FROM_FILE"] == "1"
    assert box.configure() == box.project / "out"
    assert len(list(box.project.glob(".kitprobe/*.cmake"))) == 1


def test_presets_of_format_1_can_be_removed(box, old_project):
    box.setup("--remove")
    assert box.user_file() == {"version": 3, "configurePresets": [{"name": "mine"}]}
    assert not (box.project / ".kitprobe").exists()


def test_presets_of_a_newer_format_are_not_misread(box, old_project):
    file = box.project / USER_PRESETS
    file.write_text(file.read_text().replace('"format": 1', '"format": 999'))
    assert "newer kitprobe" in box.refused("file-invalid", UNPROVED)
    assert box.setup(*CPU, UNPROVED, "--fresh")["written"]
