"""The help, the man page and the completions know the same commands and flags."""

import re
import shlex

import pytest
from runners import tool
from sandbox import BINARY

# Completion runs only in an interactive zsh with a terminal. Each line is typed, completed with a tab, and printed.
ZSH_TYPIST = r"""
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell "$1"
zpty -w shell 'tell() { print -r -- $BUFFER >> completed; BUFFER= }; zle -N tell; bindkey "^T" tell; echo re${:-}ady'
zpty -r shell seen '*ready*'
for line in "${@:2}"; do zpty -wn shell "$line"$'\t\C-t'; done
zpty -w shell 'echo fini${:-}shed'
zpty -r shell seen '*finished*'
zpty -d shell
"""

COMPLETED = {
    "kitprobe vali": "validate",
    "kitprobe setup --dry": "--dry-run",
    "kitprobe env --format pow": "powershell",
    "kitprobe validate --cuda 12.4 --level fu": "full",
    "kitprobe completion z": "zsh",
}


@pytest.fixture
def helps(box):
    commands = re.findall(r"^  ([a-z]+)  ", box.text("--help").stdout, re.MULTILINE)
    assert {"setup", "env", "exec", "manual"} <= set(commands)
    return {command: box.text(command, "--help").stdout for command in commands}


def flags_in(text):
    return set(re.findall(r"^ +(?:-\w, ?)?(--?\w[\w-]*)", text, re.MULTILINE))


def bash_offers(box, *lines):
    script = 'source <("$0" completion bash)\n'
    for line in lines:
        words = line.split(" ")
        script += f"COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}\n"
        script += f'_kitprobe {shlex.join(["kitprobe", words[-1], words[-2]])}; echo "${{COMPREPLY[*]}}"\n'
    return [line.split() for line in box.run("bash", "-c", script, BINARY).stdout.splitlines()]


def test_each_commands_examples_use_its_own_flags(helps):
    for command, text in helps.items():
        examples = re.findall(rf"kitprobe {command}\b(.*?)(?: -- | [|>&]|\)|$)", text.partition("Examples:")[2], re.M)
        assert examples, command
        assert set(re.findall(r" (--[\w-]+)", " ".join(examples))) <= flags_in(text)


def test_man_shows_every_command_and_flag_without_a_warning(box, helps):
    page = box.write("kitprobe.1", box.text("manual").stdout)
    done = box.run(tool("man"), "--warnings=w", "-l", page, env={"MANWIDTH": 200})
    assert done.stderr == ""
    for command, text in helps.items():
        assert f"kitprobe {command}" in done.stdout
        assert flags_in(text) - {"--help"} <= flags_in(done.stdout)
        assert all(line.strip() in done.stdout for line in text.partition("Examples:")[2].splitlines())


def test_bash_offers_each_commands_flags(box, helps):
    offers = bash_offers(box, *(f"kitprobe {command} -" for command in helps))
    assert list(map(set, offers)) == list(map(flags_in, helps.values()))


def test_bash_completes_commands_and_values_and_leaves_files_to_itself(box):
    assert bash_offers(box, *COMPLETED) == [[word] for word in COMPLETED.values()]
    assert bash_offers(box, "kitprobe setup --config ", "kitprobe exec -- make --j") == [[], []]


@pytest.mark.parametrize(
    "loading",
    ["fpath+=($PWD); autoload compinit; compinit -uD", "autoload compinit; compinit -uD; source ./_kitprobe"],
    ids=["from fpath", "sourced"],
)
def test_zsh_completes_commands_flags_and_values(box, helps, loading):
    box.write("_kitprobe", box.text("completion", "zsh").stdout)
    expected = COMPLETED | {f"kitprobe {command} --no-ca": "--no-cache" for command in helps}
    expected |= {"kitprobe setup --config CMakeL": "CMakeLists.txt"}
    box.run("timeout", "120", tool("zsh"), "-fc", ZSH_TYPIST, "zsh", loading, *expected, env={"TERM": "xterm"})
    lines = (box.project / "completed").read_text().splitlines()
    assert [line.split()[-1] for line in lines] == list(expected.values())


def test_another_shell_is_refused(box):
    assert box.text("completion", "csh", status=2).stdout == ""
