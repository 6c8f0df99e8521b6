"""What every way of installing must give."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from sandbox import REPOSITORY, Report

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
CHECK_PORTABLE = REPOSITORY / "packaging/check-portable"
VERSION = re.search(r"(?m)^  VERSION (\S+)$", (REPOSITORY / "CMakeLists.txt").read_text())[1]
LICENCES = {
    "Boost.txt": "Boost Software License",
    "CLI11.txt": "University of Cincinnati",
    "fmt.txt": "Victor Zverovich",
    "nlohmann_json.txt": "Niels Lohmann",
}
OF_GCC = {"GCC-runtime-exception.txt": "GCC RUNTIME LIBRARY EXCEPTION"}


def build(*words, env=None, succeeds=True):
    """Runs a step of building or installing. Unlike a Sandbox, it has the user's ccache and pip settings."""
    variables = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run([str(word) for word in words], env=variables, stdin=subprocess.DEVNULL, **output)
    assert (done.returncode == 0) == succeeds, f"{words} exited {done.returncode}\n{done.stdout[-6000:]}"
    return done.stdout


def unpack(box, archive):
    prefix = box.directory / "prefix"
    prefix.mkdir()
    box.run("tar", "-xf", archive, "-C", prefix, "--strip-components=1")
    return prefix


def check_main_job(box, prefix, *flags):
    box.put_first_on_path(prefix / "bin")
    assert shutil.which("kitprobe", path=box.env["PATH"]) == str(prefix / "bin/kitprobe")
    assert VERSION in box.run("kitprobe", "--version").stdout

    box.project = box.directory / "example"
    written = shutil.ignore_patterns("build", ".kitprobe", "CMakeUserPresets.json")
    shutil.copytree(REPOSITORY / "docs/example", box.project, ignore=written)
    # `--gpu off` makes this mean the same with a GPU as without.
    report = Report(json.loads(box.run("kitprobe", "setup", "--gpu", "off", "--json", *flags).stdout))
    assert report.kit["verdict"] == "built"
    assert not report.was_cached
    box.run("cmake", "--preset", "kitprobe")
    box.run("cmake", "--build", "--preset", "kitprobe")
    assert list(box.project.glob("build/*/histogram"))


def check_help(box, prefix, zsh_directory="site-functions"):
    """man finds the page by PATH alone, and the completions are the program's own."""
    box.put_first_on_path(prefix / "bin")
    assert box.run("man", "-w", "kitprobe").stdout.startswith(str(prefix.resolve()))
    page = box.run("man", "--warnings", "kitprobe")
    assert "validate" in page.stdout
    assert page.stderr == ""
    for shell, file in {
        "bash": "bash-completion/completions/kitprobe",
        "zsh": f"zsh/{zsh_directory}/_kitprobe",
    }.items():
        assert (prefix / "share" / file).read_text() == box.run("kitprobe", "completion", shell).stdout
        box.run(shell, "-n", prefix / "share" / file)


def check_licences(prefix, of_runtime=OF_GCC):
    directory = prefix / "share/doc/kitprobe"
    assert "MIT License" in (directory / "LICENSE").read_text()
    for name, phrase in {**LICENCES, **of_runtime}.items():
        assert phrase in (directory / "licences" / name).read_text()
