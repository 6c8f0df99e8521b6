"""The CI matrix of `kits`, and what each of its rows gives a job."""

import json
import re

import pytest
import yaml
from runners import Job, read_action
from sandbox import BINARY, CPU, REPOSITORY, UNPROVED, config_schema
from tools import nccl, wrapped_gcc

NOT_A_FLAG = {"name"}


def matrix(box, *flags, status=0):
    output = box.write(box.directory / "output", "")
    env = {"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": output}
    report = box.kitprobe("kits", *flags, status=status, env=env)
    rows = json.loads(output.read_text().removeprefix("matrix="))
    assert rows == report["matrix"]
    return rows


def recipe_inputs():
    """What the workflow of docs/ci.md gives the action."""
    recipes = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs/ci.md").read_text(), re.DOTALL)
    (recipe,) = [text for text in recipes if "fromJSON" in text]
    return next(step["with"] for step in yaml.safe_load(recipe)["jobs"]["build"]["steps"] if "with" in step)


def inputs_for(row):
    def value_of(text):
        key, default = re.fullmatch(r"\$\{\{ matrix\.([\w-]+)(?: \|\| '(\w+)')? }}", text).groups("")
        return row.get(key) or default

    assert set(row) - NOT_A_FLAG <= set(recipe_inputs())
    return {name: value_of(text) for name, text in recipe_inputs().items()}


def kit_of_job(box, row):
    flags = [f"--{key}={value}" for key, value in row.items() if key not in NOT_A_FLAG]
    kit = box.setup("--fresh", UNPROVED, *flags).kit
    assert kit["name"] == row["kit"] and box.kitprobe("env", *flags).kit["id"] == kit["id"]
    return kit


@pytest.mark.parametrize("file", ["kitprobe.json", "ci.json"])
def test_each_entry_gets_a_job_with_the_kit_that_setup_gives_it(box, cuda12, gcc8, file):
    cuda = {"cuda": str(cuda12), "compiler": str(gcc8)}
    entries = [
        cuda | {"arch": ["80-real", "90a"], "with": ["nccl>=2,<3", "tensorrt>=99?"]},
        cuda | {"arch": "75", "generator": "Unix Makefiles", "cmake": ">=3.21"},
        cuda | {"with": []},
        {"cuda": "none", "compiler": "gcc", "std": 20, "with": []},
    ]
    box.write(file, {"arch": "86", "with": "nccl", "kits": entries})
    flags = ("--config", file, "--search", nccl(box, "nccl", "12.4"))
    rows = matrix(box, "--best", *flags)
    assert len({row["name"] for row in rows}) == len(entries)
    of_list = [kit["id"] for kit in box.setup(UNPROVED, *flags)["kits"] if kit.get("preset")]
    assert [kit_of_job(box, row)["id"] for row in rows] == of_list


def test_a_row_keeps_its_back_end_and_target(box, cross_cuda, rocm):
    entries = [{"backend": "hip", "arch": "gfx90a"}, {"target": "aarch64-linux-gnu", "cuda": str(cross_cuda)}]
    box.write("kitprobe.json", {"kits": entries})
    rows = matrix(box, "--best")
    assert [kit_of_job(box, row)["backend"] for row in rows] == ["hip", "nvcc"]
    assert (rows[1]["target"], rows[1]["gpu"]) == ("aarch64-linux-gnu", "off")


def test_best_keeps_the_first_kit_of_each_toolkit(box, cuda12, gcc8):
    flags = ("--search", cuda12, "--search", gcc8.parents[1])
    every, firsts = matrix(box, *flags), {}
    for row in every:
        firsts.setdefault(row["cuda"], row)
    assert matrix(box, "--best", *flags) == list(firsts.values()) != every
    assert every[0]["kit"] in box.text("kits", "--best", *flags).stdout.partition("Job")[2]


@pytest.mark.parametrize("entries", [[{"cuda": "none"}, {"cuda": "99"}], [{"cuda": "99"}, {"cuda": "none"}]])
def test_an_entry_that_cannot_be_met_fails_and_leaves_no_job(box, entries):
    box.write("kitprobe.json", {"kits": entries})
    assert matrix(box, status=3) == []


def test_the_gpu_mode_of_the_listing_job_reaches_no_row(box, old_kit):
    assert [row.get("gpu") for row in matrix(box, *old_kit)] == [None]


@pytest.mark.parametrize("system", ["Linux", "Windows"])
def test_the_workflow_of_the_docs_hands_a_row_to_the_action_as_text(box, system):
    compiler = wrapped_gcc(box, "a b")
    box.write("kitprobe.json", {"kits": [{"cuda": "none"}, {"cuda": "none", "compiler": str(compiler), "std": 20}]})
    row = matrix(box, "--best")[1]
    outputs = Job(box).uses_action(inputs_for(row) | {"kitprobe": BINARY}, system)
    assert outputs["verdict"] == "built" and "C++20" in outputs["versions"]
    assert box.kitprobe("env", *CPU).kit["compiler"] == str(compiler)


def test_the_workflow_and_the_action_take_every_key_of_an_entry():
    schema = config_schema().schema
    keys = {key.replace("_", "-") for key in schema["$defs"]["kit"]["properties"]}
    assert keys <= set(recipe_inputs()) <= set(read_action()["inputs"])
