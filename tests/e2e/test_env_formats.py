"""A value arrives whole in each shell and CI system, or is refused by name. cmd is in tests/windows."""

import gzip
import json
import random

import hostile
import pytest
from runners import Job, azure_commands, environment_after, powershell, tool
from sandbox import BINARY, CPU

EVAL = 'kit=$("$KITPROBE" env --format sh) && eval "$kit" && exec env -0'
SHELLS = {
    "bash": lambda: (tool("bash"), "-c", EVAL),
    "dash": lambda: (tool("dash"), "-c", EVAL),
    "zsh": lambda: (tool("zsh"), "-fc", EVAL),
    "fish": lambda: (tool("fish"), "--no-config", "-c", "$KITPROBE env --format fish | source; exec env -0"),
    # PowerShell would take a pipe's bytes for lines of text.
    "pwsh": lambda: powershell(
        "& $env:KITPROBE env --format powershell | Invoke-Expression; sh -c 'env -0 > seen'",
    ),
}


def configure(box, values):
    box.write("kitprobe.json", json.dumps({"cuda": "none", "environment": values}).encode())
    return values


@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell_gets_every_value_whole(box, shell):
    values = configure(box, hostile.all_but(hostile.EMPTY) if shell == "pwsh" else hostile.ALL)
    seen = environment_after(box, *SHELLS[shell](), env={"KITPROBE": BINARY})
    if shell == "pwsh":
        seen = environment_after(box, "cat", "seen")
    assert {name: seen.get(name) for name in values} == values
    assert not (box.project / "touched").exists()


def test_json_and_exec_carry_every_value_and_any_name(box):
    values = configure(box, hostile.ALL | {"a.b (c)": "d"})
    text = box.text("env", "--format", "json").stdout
    assert values.items() <= json.loads(text).items() and "##" not in text
    assert values.items() <= environment_after(box, BINARY, "exec", "--", "env", "-0").items()


def test_bytes_that_are_not_utf8_reach_a_shell_and_are_refused_elsewhere(box):
    configure(box, {"COPY": "$penv{RAW}"})
    box.env.update(RAW="a\udcffb", KITPROBE=BINARY)
    assert environment_after(box, *SHELLS["bash"]())["COPY"] == "a\udcffb"
    assert "COPY" in box.text("env", "--format", "json", status=2).stderr


def test_githubs_later_steps_get_every_value_whole(box):
    values = configure(box, hostile.all_but(hostile.CONTROLS))
    job = Job(box)
    assert job.step(BINARY, "env").stdout == ""
    assert values.items() <= job.exported.items() and "OTHER" not in job.exported


def test_github_and_azure_put_directories_in_front_of_path_in_order(box):
    configure(box, {"PATH": "/first:/second:$penv{PATH}"})
    commands = azure_commands(box.text("env", env={"TF_BUILD": "True"}).stdout)
    assert [data for head, data in commands if head == "task.prependpath"] == ["/second", "/first"]
    before, job = box.env["PATH"], Job(box)
    for _ in range(2):
        job.step(BINARY, "env")
        assert "PATH" not in job.exported and box.env["PATH"] == "/first:/second:" + before


def test_a_refusal_leaves_githubs_files_without_any_variable(box):
    configure(box, {"PATH": "/first:$penv{PATH}", **hostile.CONTROLS})
    job = Job(box)
    job.step(BINARY, "env", status=2)
    assert job.exported == {} and "/first" not in box.env["PATH"]


def test_azure_gets_every_value_whole(box):
    values = configure(box, hostile.all_but(hostile.SUBSTITUTION))
    commands = azure_commands(box.text("env", "--format", "azure").stdout)
    assert values.items() <= {head.removeprefix("task.setvariable variable="): data for head, data in commands}.items()


def test_gitlab_gets_a_line_for_each_value(box):
    values = configure(box, hostile.ONE_LINE | hostile.EMPTY)
    lines = box.text("env", "--format", "gitlab").stdout.splitlines()
    assert values.items() <= dict(map(str.strip, line.split("=", 1)) for line in lines).items()


@pytest.mark.parametrize(
    ("format", "values"),
    [
        ("sh", {"A;touch touched": "1"}),
        ("fish", {"1A": "1"}),
        ("json", {"ZERO": "a\0b"}),
        ("powershell", hostile.EMPTY),
        ("cmd", hostile.LINES),
        ("cmd", {"END": "a\x1ab"}),
        ("cmd", {"LONG": "%" * 4100}),
        ("github", {"node_options": "1"}),
        ("github", {"GITHUB_SHA": "1"}),
        ("gitlab", hostile.LINES),
        ("gitlab", hostile.SPACES),
        ("gitlab", hostile.DOLLARS),
        ("azure", hostile.SUBSTITUTION),
        ("azure", {"lower": "1"}),
    ],
)
def test_what_a_format_cannot_carry_is_refused_by_name(box, format, values):
    (name,) = configure(box, values)
    done = box.text("env", "--format", format, status=2)
    assert done.stdout == "" and f"carry {name}. [value-unsupported]" in done.stderr


NOISE = random.Random(0).randbytes(5120).hex()


@pytest.mark.parametrize("values", [{f"V{n}": "1" for n in range(20)}, {"LONG": NOISE}], ids=["count", "size"])
def test_more_than_a_dotenv_report_holds_is_refused(box, values):
    configure(box, values)
    assert "5,120 bytes" in box.text("env", "--format", "gitlab", status=2).stderr


def test_a_dotenv_report_is_measured_as_gitlab_stores_it(box):
    configure(box, {"LONG": NOISE[:4000] * 2})
    assert len(gzip.compress(box.text("env", "--format", "gitlab").stdout.encode())) < 5120


@pytest.mark.parametrize(
    ("env", "start"),
    [
        ({}, "export CC="),
        ({"SHELL": "/usr/bin/fish"}, "set -gx CC "),
        ({"GITLAB_CI": "true", "SHELL": "/usr/bin/fish"}, "CC="),
        ({"TF_BUILD": "True"}, "##vso[task.setvariable variable=CC]"),
    ],
)
def test_the_format_is_that_of_where_it_runs(box, env, start):
    assert box.text("env", *CPU, env=env).stdout.startswith(start)
