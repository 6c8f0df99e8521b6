"""The steps of action.yml, and the workflows and recipes that use it."""

import re
import shutil
from pathlib import Path

import pytest
import yaml
from gpus import uuid_of
from mirror import CMAKE
from runners import Job, github_commands, read_action, tool
from sandbox import BINARY, REPOSITORY
from tools import nccl

SYSTEMS = pytest.mark.parametrize("system", ["Linux", "Windows"])


def recipes():
    return re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs/ci.md").read_text(), re.DOTALL)


def test_a_later_step_builds_with_what_the_action_exported(box, cuda12, gcc8):
    box.write("main.cu", '#include <cstdio>\nint main() { printf("%d %d", __CUDACC_VER_MINOR__, __GNUC__); }\n')
    job = Job(box)
    inputs = {"cuda": cuda12, "compiler": gcc8, "arch": "80", "gpu": "off", "junit": "proof.xml", "kitprobe": BINARY}
    outputs = job.uses_action(inputs)
    assert (outputs["preset"], outputs["verdict"], outputs["libraries"]) == (outputs["kit"], "built", "")
    assert outputs["cuda-version"].startswith("12.4") and outputs["compiler-version"].startswith("8.")
    assert all(value for name, value in outputs.items() if name not in ("libraries", "installed", "gpus"))
    assert set(outputs) == set(job.outputs)
    assert "untested" not in job.log and job.summary.count("###") == 1 and (box.project / "proof.xml").exists()
    assert Path(job.exported["CMAKE_TOOLCHAIN_FILE"]).is_relative_to(box.project)

    job.step("bash", "-ec", "nvcc $NVCC_GENCODE main.cu -o main")
    assert box.run(box.project / "main").stdout == "4 8"
    assert str(box.configure(outputs["preset"])) == outputs["build-dir"]


def test_the_outputs_name_the_free_gpus_that_were_proven(box, gpus, cuda_kit):
    gpus.set("job", "healthy", "healthy")
    kit = {flag.removeprefix("--"): value for flag, value in zip(cuda_kit[::2], cuda_kit[1::2], strict=True)}
    outputs = Job(box).uses_action({**kit, "free-gpus": "2", "wait": "5", "kitprobe": BINARY})
    assert (outputs["verdict"], outputs["partial"]) == ("proven", "true")
    assert outputs["gpus"] == f"{uuid_of(1)},{uuid_of(2)}"


def test_the_outputs_name_the_optional_libraries_that_were_found(box, old_kit):
    job = Job(box)
    search = ("--search", nccl(box, "nccl", "12.4"))
    job.step(BINARY, "setup", *old_kit, "--with", "nccl?,tensorrt>=99?", *search, "--no-validate")
    assert job.outputs["libraries"] == "nccl" and "nccl 2.99.1" in job.outputs["versions"]


def test_the_windows_step_sets_up_a_directory_with_the_kitprobe_on_path(box):
    box.put_first_on_path(box.script("bin/kitprobe", f'exec "{BINARY}" "$@"').parent)
    box.write("sub directory/CMakeLists.txt", (box.project / "CMakeLists.txt").read_text())
    job = Job(box)
    outputs = job.uses_action({"cuda": "none", "directory": "sub directory"}, "Windows")
    assert outputs["verdict"] == "built" and outputs["build-dir"].startswith(f"{box.project}/sub directory/")
    assert job.exported["CMAKE_TOOLCHAIN_FILE"].startswith(f"{box.project}/sub directory/")


@SYSTEMS
def test_unmet_requirements_fail_the_step_with_the_reason_and_build_nothing(box, own_cache, system):
    job = Job(box)
    outputs = job.uses_action({"cuda": ">=99", "kitprobe": BINARY}, system, status=None)
    assert job.status != 0 and (outputs["verdict"], outputs["preset"], job.exported) == ("rejected", "", {})
    assert any(line.startswith("::error ") and "99" in line for line in github_commands(job.log))
    assert not list(own_cache.glob("builds-*/*"))


@SYSTEMS
def test_each_input_arrives_as_one_word(box, system):
    assert not any("${{" in step.get("run", "") for step in read_action()["runs"]["steps"])
    value = "-a \"b\" 'c' $(touch touched) `d` ; * %e%"
    names = [name for name in read_action()["inputs"] if name not in ("kitprobe", "search", "install")]
    recorder = box.script("recorder", 'printf "%s\\n" "$@" > "$1.words"')
    Job(box).uses_action({**dict.fromkeys(names, value), "search": "a b\n\nc\n", "kitprobe": recorder}, system)
    of_proof = ("junit", "free-gpus", "wait")
    flags = [f"--{name}={value}" for name in names if name not in ("directory", *of_proof)]
    flags += ["--search=a b", "--search=c"]
    words = {command: (box.project / f"{command}.words").read_text().splitlines() for command in ("setup", "env")}
    assert words["setup"] == ["setup", "--fresh", *flags, *(f"--{name}={value}" for name in of_proof), "--", value]
    assert words["env"] == ["env", "--format=github", *flags, "--", value]
    assert not (box.project / "touched").exists()


@SYSTEMS
def test_with_no_kitprobe_it_builds_one_once_for_each_state_of_its_sources(box, system):
    """The build itself is a stand-in. It must not get the job's generator, and kitprobe must."""
    if shutil.which("kitprobe"):
        pytest.skip("a kitprobe is on PATH")
    job = Job(box)
    job.action_path = box.directory / "action"
    for name in ("CMakeLists.txt", "vcpkg.json", "cmake/a", "kernels/a", "presets/a", "probe/a/b", "toolchains/a"):
        assert (REPOSITORY / name.split("/")[0]).exists()
        box.write(job.action_path / name, "")
    made = box.script("made", 'echo "$CMAKE_GENERATOR" > generator')
    box.script("action/dev", f'echo >> builds; install -D {made} "$KITPROBE_BUILD_DIR/bin/kitprobe"')
    builds = f'[ "$1" = -S ] || {{ echo $CMAKE_GENERATOR >> builds; install -D {made} "$2/bin/Release/kitprobe.exe"; }}'
    box.put_first_on_path(box.script("bin/cmake", builds).parent)
    path = box.env["PATH"]
    for source, count in (("", 1), ("", 1), ("changed", 2)):
        box.env.update(PATH=path, VCPKG_INSTALLATION_ROOT="vcpkg", CMAKE_GENERATOR="Ninja")
        box.write(job.action_path / "probe/a/b", source)
        job.uses_action({}, system)
        assert (box.project / "builds").read_text() == "\n" * count
        assert (box.project / "generator").read_text() == "Ninja\n"
        assert [file.stem for file in Path(box.env["PATH"].split(":")[0]).iterdir()] == ["kitprobe"]


@SYSTEMS
def test_with_install_a_later_job_takes_what_was_installed_from_the_cache(box, mirror, system):
    mirror.serve(box, "micromamba")
    job, fresh = Job(box), dict(box.env)
    inputs = {"cuda": "none", "cmake": CMAKE, "install": "true", "kitprobe": BINARY}
    first = job.uses_action(inputs, system)
    assert first["installed"].startswith("cmake-") and first["cmake-version"].startswith(CMAKE)
    assert len(job.caches) == 1 and CMAKE in box.run("cmake", "--version").stdout

    for directory in (box.home, box.directory / "tmp"):  # as on another hosted runner
        shutil.rmtree(directory)
        directory.mkdir()
    box.env = fresh
    mirror.serve(box, "micromamba")
    second = job.uses_action(inputs, system)
    assert (second["installed"], second["verdict"], mirror.requests, len(job.caches)) == ("", "built", [], 1)


@SYSTEMS
def test_an_install_that_is_neither_true_nor_false_is_refused(box, system):
    job = Job(box)
    job.uses_action({"cuda": "none", "install": "yes", "kitprobe": BINARY}, system, status=None)
    assert job.status != 0 and "true or false" in job.log


def test_the_windows_step_starts_where_scripts_are_not_allowed():
    """The runner splits `shell` at the first space, and knows the first word. Only Windows enforces a policy."""
    (shell,) = [step["shell"] for step in read_action()["runs"]["steps"] if step["id"] == "windows"]
    program, arguments = shell.split(" ", 1)
    assert program == "powershell" and "-ExecutionPolicy Bypass" in arguments and arguments.endswith("\". '{0}'\"")


def test_actionlint_passes_the_workflows_and_the_recipes(box):
    shutil.copytree(REPOSITORY / ".github/workflows", box.project / ".github/workflows")
    shutil.copy(REPOSITORY / "action.yml", box.project)
    box.write(".github/actionlint.yaml", "self-hosted-runner:\n  labels: [gpu]\n")
    for_github = [recipe for recipe in recipes() if "runs-on" in recipe]
    assert for_github
    for number, recipe in enumerate(for_github):  # as a local action, its inputs and outputs are checked too
        box.write(f".github/workflows/recipe-{number}.yml", recipe.replace("OWNER/kitprobe@main", "./"))
    box.run("git", "init", "--quiet")
    box.run(tool("actionlint"))


def test_every_recipe_is_yaml():
    assert all(isinstance(yaml.safe_load(recipe), dict) for recipe in recipes())
