"""The machine that a scenario runs on: a project, the tools that it names, and no other CUDA in sight."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from scenario import Cure

HERE = Path(__file__).resolve().parent
BINARY = Path(os.environ.get("KITPROBE", HERE.parents[1] / "build/dev/bin/kitprobe")).resolve()
CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
DIRECTORIES = os.environ.get("KITPROBE_FAULT_TOOLS", str(CACHE_HOME / "kitprobe-fault-tools")).split(":")
SYSTEM_CUDA = Path(os.environ.get("KITPROBE_FAULT_CUDA", "/usr/local/cuda-13.0"))

# Compilers and CMake look in /usr/local unasked, and links to a toolkit there would cure many a fault.
EMPTY_LOCAL = "mount -t tmpfs none /usr/local"
ONLY_CUDA_IN_LOCAL = (
    "mount --rbind {cuda} {aside} && " + EMPTY_LOCAL + " && mkdir -p {cuda} && mount --rbind {aside} {cuda}"
    " && ln -sfT {cuda} /usr/local/cuda"
)

# How a kept log names a tool, if not as /opt/NAME. Debian's packages go where Debian puts them.
NEUTRAL = {
    "cuda-13.0": "/usr/local/cuda-13.0",
    "cuda-11.2": "",
    "driver-535": "",
    "miniconda": "/home/dev/miniconda3",
    "torch": "/home/dev/venv",
    "paddle": "/home/dev/venv",
}
HEAD_LINES, TAIL_LINES = 90, 30


def locate(name):
    if name == "faults":
        return HERE
    for prefix in [SYSTEM_CUDA] if name == "cuda-13.0" else [Path(directory) / name for directory in DIRECTORIES]:
        if prefix.is_dir() and not Path(f"{prefix}.partial").exists():
            return prefix.resolve()
    if os.environ.get("KITPROBE_TEST_REQUIRE_TOOLCHAINS", "0") not in ("", "0"):
        pytest.fail(f"{name} is not installed", pytrace=False)
    pytest.skip(f"{name} is not installed")


def flat(text):
    """Without colours, and without the line breaks that CMake puts into messages."""
    return " ".join(re.sub(r"\x1b\[[0-9;]*[mK]", "", text).split())


class Machine:
    def __init__(self, scenario, directory):
        self.scenario = scenario
        self.directory = directory
        self.home = directory / "home"
        self.project = self.home / "project"
        self.project.mkdir(parents=True)
        (directory / "tmp").mkdir()
        (directory / "aside").mkdir()
        self.tools = {}
        self.expand(repr(scenario))  # skips before anything is built
        self.command = scenario.command
        self.options = ""
        self.path = scenario.path
        self.env = dict(scenario.env)
        for name, content in scenario.files.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(self.expand(content))
            if content.startswith("#!"):
                (self.project / name).chmod(0o755)
        if scenario.before:
            status, output = self.shell(scenario.before)
            assert status == 0, output

    def expand(self, text):
        def place(match):
            name, program = match.groups()
            if name == "project":
                return str(self.project)
            prefix = self.tools[name] = locate(name)
            if not program:
                return str(prefix)
            plain = prefix / "bin" / program
            return str(plain if plain.exists() else prefix / "bin" / f"x86_64-conda-linux-gnu-{program}")

        return re.sub(r"@([a-z]+(?:-[0-9.]+)?)(?::([a-z+]+))?@", place, text)

    def shell(self, command):
        """Gives the status, and both streams as one. The mounts are of a namespace that ends with the command."""
        env = {"HOME": str(self.home), "TMPDIR": str(self.directory / "tmp"), "LANG": "C.UTF-8"}
        env["PATH"] = ":".join((*self.path, "/usr/bin", "/bin", str(self.directory / "kitprobe")))
        env = {name: self.expand(value) for name, value in (env | self.env).items() if value is not None}
        mounts = EMPTY_LOCAL
        if self.scenario.system_cuda and SYSTEM_CUDA.is_dir():
            cuda, aside = (shlex.quote(str(path)) for path in (SYSTEM_CUDA.resolve(), self.directory / "aside"))
            mounts = ONLY_CUDA_IN_LOCAL.format(cuda=cuda, aside=aside)
        script = mounts + ' && exec bash -c "$0"'
        done = subprocess.run(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", script, self.expand(command)],
            cwd=self.project,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=900,
        )
        return done.returncode, done.stdout.decode()

    def install_kitprobe(self, binary, tools):
        """Puts it on PATH, and lets it find these tools besides the system's."""
        (self.directory / "kitprobe").mkdir()
        (self.directory / "kitprobe/kitprobe").symlink_to(binary)
        self.env["KITPROBE_SEARCH_PATH"] = ":".join(f"@{tool}@" for tool in tools)

    def attempt(self):
        return self.shell(self.command.replace("{options}", self.options))

    def apply(self, cure: Cure):
        if cure.options:
            assert "{options}" in self.command
            self.options = cure.options
        if cure.swap:
            assert cure.swap[0] in self.command
            self.command = self.command.replace(*cure.swap)
        if cure.edit:
            name, old, new = cure.edit
            text = (self.project / name).read_text()
            assert old in text
            (self.project / name).write_text(text.replace(old, self.expand(new)))
        if cure.path is not None:
            self.path = cure.path
        self.env |= cure.env
        if not cure.keep_build:
            shutil.rmtree(self.project / "build", ignore_errors=True)

    def neutral(self, log):
        """The log as a user called dev would have had it, less the middle if that is long."""
        places = {self.home: "/home/dev", self.directory / "tmp": "/tmp"}
        places |= {prefix: NEUTRAL.get(name, f"/opt/{name}") for name, prefix in self.tools.items()}
        for prefix in self.tools.values():
            if (prefix / "pyvenv.cfg").exists():
                places[(prefix / "bin/python").resolve().parents[1]] = "/usr"
        for place in sorted(places, key=lambda place: -len(str(place))):
            log = log.replace(str(place), places[place])
        lines = log.split("\n")
        first = next((at for at, line in enumerate(lines) if self.scenario.tell in flat(line)), len(lines))
        head = max(HEAD_LINES, first + TAIL_LINES)
        return "\n".join(lines[:head] + lines[max(head, len(lines) - TAIL_LINES) :])
