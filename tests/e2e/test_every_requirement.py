"""Each requirement that the machine does not meet fails each command, or is refused by it, and says who asked."""

import json
import re
import shutil

import pytest
from sandbox import CPU, UNPROVED, USER_PRESETS, Report
from seeds import some_of
from serving import Daemon
from tools import wrapped_gcc

# Each key with a value that CUDA 12.4, GCC 8 and one H100 do not meet. For `gpu`, the H100 is taken away.
UNMET = {
    "cuda": ("cuda", "1.0"),
    "compiler": ("compiler", "gcc@1"),
    "arch": ("arch", "35"),
    "std": ("std", "23"),
    "with": ("with", "tensorrt>=999"),
    "generator": ("generator", "Visual Studio 17 2022"),
    "cmake": ("cmake", ">=99"),
    "match_python": ("match_python", "true"),
    "visual_studio": ("visual_studio", "17"),
    "windows_sdk": ("windows_sdk", "10"),
    "kit": ("kit", "cuda1.0-gcc1"),
    "backend": ("backend", "maca"),
    "target": ("target", "riscv64-linux-musl"),
    "gpu": ("gpu", "require"),
    "driver": ("driver", ">=9999"),
    "gpus.count": ("gpus", {"count": 8}),
    "gpus.name": ("gpus", {"name": "A100"}),
    "gpus.memory_gib": ("gpus", {"memory_gib": 100}),
}
OF_HARDWARE = {"gpu", "driver", "gpus"}
WITHOUT_A_FLAG = {"driver", "gpus"}
UNKNOWN_TO_A_BUNDLE = {"cmake", "match_python", "visual_studio", "windows_sdk", "kit"}

COMMANDS = (
    *("scan", "kits", "setup", "setup --no-validate", "validate", "validate --preset", "validate --bundle"),
    *("env", "exec", "lock", "bundle", "serve"),
)


def flag_of(key):
    return "--" + key.replace("_", "-")


class Project:
    """Runs any command for the kit of CUDA 12.4 and GCC 8, with one more requirement from any source."""

    def __init__(self, box, gpus, cuda12, gcc8):
        self.box, self.bundle = box, gpus.bundle()
        self.kit = {"cuda": str(cuda12), "compiler": str(gcc8), "arch": "80"}
        gcc = str(gcc8).removesuffix("g++") + "gcc"
        tools = {"C": gcc, "CXX": gcc8, "CUDA_HOST": gcc8, "CUDA": cuda12 / "bin/nvcc"}
        cache = {f"CMAKE_{language}_COMPILER": str(path) for language, path in tools.items()}
        cache |= {f"CMAKE_{language}_STANDARD_LIBRARIES": "-lstdc++fs" for language in ("CXX", "CUDA")}
        cache["CMAKE_CUDA_ARCHITECTURES"] = "80"
        box.project_presets({"name": "mine", "generator": "Ninja", "binaryDir": "build", "cacheVariables": cache})

    def start_over(self, is_set_up):
        for name in (USER_PRESETS, "kitprobe.json"):
            (self.box.project / name).unlink(missing_ok=True)
        shutil.rmtree(self.box.project / ".kitprobe", ignore_errors=True)
        self.preset = "kitprobe" if is_set_up else "mine"
        if is_set_up:
            self.box.text("setup", UNPROVED, *self.flags_for(self.kit))

    @staticmethod
    def flags_for(requirements):
        return [word for key, value in requirements.items() for word in (flag_of(key), value)]

    def ask_for(self, extra, source, command):
        """Returns the flags to give, and the words in which a finding must name the source."""
        if source == "flag":
            wanted = extra if command in ("scan", "validate --bundle") else self.kit | extra
            return self.flags_for(wanted), f"asked for by `{flag_of(*extra)}`"
        others = {key: value for key, value in self.kit.items() if key not in extra}
        config = self.kit | {"kits": [{}, extra]} if source == "later kit" else others | extra
        lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in config.items()]
        is_named = source == "--config" or command in ("scan", "lock")
        file = self.box.write("named.json" if is_named else "kitprobe.json", "{\n" + ",\n".join(lines) + "\n}\n")
        return ["--config", file] if is_named else [], f"asked for by {file}, line {len(lines) + 1}"

    def run(self, command, flags):
        """The command's exit status and report. What `exec` starts prints an empty report in its place."""
        if command == "serve":
            with Daemon(self.box, *flags) as daemon:
                report = daemon.settled()
            return report["exit"], report
        ending = {
            "validate --preset": (self.preset,),
            "validate --bundle": self.bundle[1:],
            "bundle": ("-o", self.box.directory / "made"),
            "exec": ("--", "echo", '{"findings": []}'),
        }
        name, *words = command.split()
        done = self.box.text(name, "--json", *flags, *words, *ending.get(command, ()), status=None)
        return done.returncode, Report(json.loads(done.stdout))


@pytest.fixture
def project(box, gpus, cuda12, gcc8):
    return Project(box, gpus, cuda12, gcc8)


def sources_of(key, command):
    sources = ["--config"] if command in ("scan", "lock") else ["--config", "kitprobe.json"]
    return sources + ["flag"] * (key not in WITHOUT_A_FLAG) + ["later kit"] * (key not in OF_HARDWARE)


def may_be_left_unchecked(key, source, command):
    if source == "flag":
        return False
    if command == "validate --bundle":
        return key in UNKNOWN_TO_A_BUNDLE or source == "later kit"  # a bundle holds the first kit only
    return command == "bundle" and key in OF_HARDWARE


def test_each_command_passes_while_every_requirement_is_met(project):
    for command in COMMANDS:
        project.start_over(is_set_up=False)
        flags, _ = project.ask_for({"gpus": {"count": 1}}, "kitprobe.json", command)
        status, report = project.run(command, flags)
        assert status == 0, (command, report["findings"])


@pytest.mark.parametrize("name", UNMET)
def test_no_command_ignores_a_requirement_or_hides_who_asked_for_it(project, gpus, name):
    key, value = UNMET[name]
    if key == "gpu":
        gpus.set()
    ignored, unquoted = [], []
    for command in COMMANDS:
        cases = [(source, is_set_up) for source in sources_of(key, command) for is_set_up in (False, True)]
        for source, is_set_up in some_of(cases, 1, name, command):
            project.start_over(is_set_up)
            flags, origin = project.ask_for({key: value}, source, command)
            status, report = project.run(command, flags)
            case = f"{command}, from {source}{', after a setup' * is_set_up}: exit {status}, {sorted(report.errors)}"
            evidence = [finding["evidence"] for finding in report["findings"] if finding["severity"] == "error"]
            if status == 0:
                if not (may_be_left_unchecked(key, source, command) and "requirement-not-checked" in report.codes):
                    ignored.append(case)
            elif report.errors != {"usage"} and origin not in "\n".join(evidence).splitlines():
                unquoted.append(case)
    assert not ignored and not unquoted, "\n".join(["ignored:", *ignored, "without their origin:", *unquoted])


@pytest.mark.parametrize("config", [{"gpu": "require", "gpus": {"count": 8}}, {"gpus": {"count": 8}}, {"driver": 999}])
def test_an_earlier_setup_without_cuda_does_not_waive_what_the_file_now_asks_of_the_hardware(box, config):
    box.setup(*CPU, UNPROVED)
    file = box.write("kitprobe.json", config)
    report = box.validate(status=3)
    assert any(f"asked for by {file}, line " in report.finding(code)["evidence"] for code in report.errors)


def test_a_file_that_asks_for_no_cuda_and_for_gpus_gets_the_gpus_checked(box, gpus):
    box.write("kitprobe.json", {"cuda": "none", "gpus": {"count": 2}})
    assert "2 GPUs" in box.validate(status=3).says("requirement-unmet")
    gpus.set("healthy", "healthy")
    assert "requirement-not-checked" not in box.validate().codes


@pytest.mark.parametrize("flags", [("--all", "--gpu", "off"), ("--gpu", "off"), ("--list",)])
def test_a_run_that_does_not_look_at_the_gpus_warns_of_what_it_left_unchecked(box, flags):
    box.write("kitprobe.json", {"cuda": "none", "compiler": str(wrapped_gcc(box, "own")), "gpus": {"count": 8}})
    assert "gpus.count 8" in box.validate(*flags).says("requirement-not-checked")


def test_a_scan_that_requires_a_gpu_exits_3_without_one(box, no_gpu):
    assert "asked for by `--gpu`" in box.kitprobe("scan", "--gpu", "require", status=3).says("gpu-missing")


def test_a_requirement_that_was_remembered_is_said_to_come_from_setup(box):
    compiler = wrapped_gcc(box, "own")
    box.setup(*CPU, UNPROVED, "--compiler", compiler)
    shutil.rmtree(compiler.parent)
    report = box.setup(UNPROVED, status=3)
    evidence = "\n".join(report.finding(code)["evidence"] for code in report.errors)
    assert re.search(r"^asked for by .*\bsetup\b", evidence, re.MULTILINE), evidence
