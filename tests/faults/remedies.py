"""Ways to do what a printed fix says. Each takes the machine and the fix's text, and changes what is typed next."""

import re
import shlex
from dataclasses import dataclass

from scenario import Cure


def quoted(fix, start):
    """The first part in backticks that starts so."""
    found = [part for part in re.findall(r"`([^`]+)`", fix) if part.startswith(start)]
    assert found, f"no `{start}…` in: {fix}"
    return found[0]


@dataclass(frozen=True)
class Setup:
    """Runs the printed `kitprobe setup`, and builds through its preset, or else under `kitprobe exec`."""

    drop: tuple = ()  # (the fix's word for it, the text in the command) of an option that the fix says to drop
    use_preset: bool = True

    def __call__(self, machine, fix):
        status, output = machine.shell(quoted(fix, "kitprobe setup") + " --no-validate")
        assert status == 0, output
        if self.drop:
            assert f"Drop any {self.drop[0]}" in fix
        machine.apply(Cure(swap=(self.drop[1], "") if self.drop else (), keep_build=True))
        if self.use_preset and "cmake -S . -B build" in machine.command:
            command = re.sub(r"cmake -S \. -B build( -G Ninja)?", "cmake --preset kitprobe", machine.command)
            machine.command = command.replace("--build build", "--build --preset kitprobe")
        else:
            machine.apply(Cure())
            machine.command = "kitprobe exec -- bash -c " + shlex.quote(machine.command)


@dataclass(frozen=True)
class Export:
    """Types the printed `export` first."""

    def __call__(self, machine, fix):
        machine.apply(Cure())
        machine.command = quoted(fix, "export ") + " && " + machine.command


@dataclass(frozen=True)
class Flags:
    """Adds the printed flags to the command, or writes them in the place of others."""

    start: str
    instead_of: str = ""
    form: str = "{}"
    keep_build: bool = False

    def __call__(self, machine, fix):
        flags = self.form.format(quoted(fix, self.start))
        change = {"swap": (self.instead_of, flags)} if self.instead_of else {"options": flags}
        machine.apply(Cure(**change, keep_build=self.keep_build))


@dataclass(frozen=True)
class Write:
    """Writes the printed name into the project, in the place of another."""

    start: str
    instead_of: str

    def __call__(self, machine, fix):
        machine.apply(Cure(edit=("CMakeLists.txt", self.instead_of, quoted(fix, self.start))))


@dataclass(frozen=True)
class TakeOff:
    """Follows "Take DIRECTORY off VARIABLE"."""

    def __call__(self, machine, fix):
        sentence = re.search(r"Take (/\S+) off (\w+)", fix)
        assert sentence, fix
        directory, variable = sentence.groups()
        rest = [one for one in machine.expand(machine.env[variable]).split(":") if one != directory]
        machine.apply(Cure(env={variable: ":".join(rest) or None}))


@dataclass(frozen=True)
class Sentence:
    """The fix has these words, and the scenario's own cure is what they say."""

    words: str

    def __call__(self, machine, fix):
        assert self.words in fix
        machine.apply(machine.scenario.cure)
