"""`setup --match-python` with the real wheels: the preset builds an extension of tests/extensions, which loads."""

import json
import shutil
import subprocess

import pytest
from machine import BINARY, HERE, locate


def build_and_check(framework, directory, *flags):
    """Gives the report of setup, the commands of the build, and what check.py printed."""
    python = locate(framework) / "bin/python"
    project = shutil.copytree(HERE.parent / "extensions" / framework, directory / "project")
    env = {"PATH": "/usr/bin:/bin", "HOME": directory}

    def run(*words):
        done = subprocess.run(words, cwd=project, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    report = json.loads(run(BINARY, "setup", "--json", "--match-python", python, "--build-dir", "out", *flags))
    cmake = report["kits"][0]["cmake"]
    run(cmake, "--preset", "kitprobe")
    commands = run(cmake, "--build", "--preset", "kitprobe", "--verbose")
    return report, commands, run(python, "check.py", project / "out")


def test_a_pytorch_extension_imports(tmp_path):
    search = [f"--search={locate(tool)}" for tool in ("cuda-13.0", "cmake-4.4")]  # its C++20 is beyond CMake 3.25.1
    assert "imported" in build_and_check("torch", tmp_path, *search, "--arch", "90")[2]


@pytest.mark.parametrize("has_headers", [False, True])
def test_a_paddle_operator_runs_and_gets_onednn_only_with_its_headers(tmp_path, has_headers):
    search = ("--search", locate("onednn")) if has_headers else ()
    report, commands, said = build_and_check("paddle", tmp_path, "--cuda", "none", *search)
    assert "the operator is right" in said
    assert ("-DPADDLE_WITH_DNNL" in commands) == has_headers
    codes = {finding["code"] for finding in report["findings"] + report["kits"][0]["findings"]}
    assert ("onednn-macro-mismatch" in codes) != has_headers
