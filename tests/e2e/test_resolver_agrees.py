"""kitprobe resolves generated presets files as CMake does. Each right value is from real CMake, run in this test.

A round has 40 cases, so KITPROBE_TEST_ROUNDS=50 compares 2,000.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import toolchain
from preset_files import OUTER, VARIABLES, PresetFiles
from sandbox import BINARY, CPU
from seeds import ROUNDS, generator

INVALID, UNUSABLE = "the files are invalid", "the preset cannot be used"


@pytest.fixture
def cmakes():
    """Each CMake, with the newest schema that it reads (cmake-presets(7), "Versions"). Debian 12's is 3.25."""
    return {
        toolchain("cmake-3.21") / "bin/cmake": 3,
        shutil.which("cmake"): 6,
        toolchain("cmake-4.4") / "bin/cmake": 12,
    }


def run(box, *words, **variables):
    """Starts a program several times faster than the sandbox does, which counts over thousands of cases."""
    env = {name: str(value) for name, value in {**box.env, **OUTER, **variables}.items()}
    return subprocess.run(words, cwd=box.project, env=env, capture_output=True, encoding="utf-8")


def by_kitprobe(box, cmake, name):
    """The preset that `validate` gives to the suite, or why it gives none."""
    words = ("validate", *CPU, "--preset", name, "--cmake", cmake, "--json")
    # The suite's configure stops at once without its toolchain file, and leaves the preset beside its log.
    report = json.loads(run(box, BINARY, *words, CMAKE_TOOLCHAIN_FILE="/no/such.cmake").stdout)
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    (error,) = [finding for finding in errors if finding["code"] != "variable-breaks-build"]
    if report["exit"] != 1:
        return UNUSABLE if error["code"] == "preset-missing" else INVALID
    suite = Path(error["evidence"].rpartition("The whole log is ")[2]).parent
    flat = json.loads((suite / "CMakePresets.json").read_text().replace("${dollar}", "$"))
    shutil.rmtree(suite)
    (configure,), (build,) = flat["configurePresets"], flat["buildPresets"]
    cache = configure.get("cacheVariables", {})
    return {
        "cache": {":".join(filter(None, (key, cache[key].get("type")))): cache[key]["value"] for key in cache},
        "environment": configure.get("environment", {}),
        "build_dir": report["kits"][0]["build_dir"],
        "build_environment": generated_variables({**OUTER, **build.get("environment", {})}),
    }


def generated_variables(environment):
    return {name: environment[name] for name in VARIABLES if name in environment}


def by_cmake(box, cmake, name, files):
    listing = run(box, cmake, "--list-presets=build")
    if listing.returncode != 0:
        return INVALID
    done = run(box, cmake, "--preset", name, "-N", "--log-level=VERBOSE")
    if done.returncode != 0:
        return UNUSABLE
    cache, environment = map(printed_variables, done.stdout.partition("Preset environment variables:")[::2])
    usable = [one for one in listing.stdout.split('"')[1::2] if files.configure_preset_of("build", one) == name]
    build_dir, of_build = watch_a_build(box, cmake, name, name if name in usable else next(iter(usable), None))
    return {
        "cache": cache,
        "environment": environment,
        "build_dir": build_dir,
        "build_environment": generated_variables(of_build or {**OUTER, **environment}),
    }


def printed_variables(text):
    pairs = [line[2:].split("=", 1) for line in text.splitlines() if line.startswith("  ")]
    return {name: value[1:-1] for name, value in pairs}


def watch_a_build(box, cmake, name, build_preset):
    """The preset's build directory, and the environment that its build preset, if any, gives the build tool."""
    run(box, cmake, "--preset", name)  # the project stops at its first line
    (made,) = box.project.rglob("CMakeFiles")
    environment = {}
    if build_preset:
        entries = {"GENERATOR": "Ninja", "PROJECT_NAME": "sample", "MAKE_PROGRAM": box.script("tell", "env -0")}
        cache = "".join(f"CMAKE_{key}:INTERNAL={value}\n" for key, value in entries.items())
        made.with_name("CMakeCache.txt").write_text(cache)
        out = run(box, cmake, "--build", "--preset", build_preset).stdout
        assert out
        environment = dict(entry.split("=", 1) for entry in out.split("\0")[:-1])
    shutil.rmtree(made)
    made.with_name("CMakeCache.txt").unlink(missing_ok=True)
    return str(made.parent), environment


@pytest.mark.parametrize("case", range(40 * ROUNDS))
def test_a_generated_preset_resolves_as_in_cmake(box, cmakes, case):
    random = generator("presets files", case)
    (cmake,) = random.choices(list(cmakes), weights=(1, 1, 2))
    files = PresetFiles(random, cmakes[cmake])
    for path, content in files.files.items():
        box.write(path, content)
    box.write("CMakeLists.txt", 'cmake_minimum_required(VERSION 3.21)\nmessage(FATAL_ERROR "stop")\nproject(a NONE)\n')
    names = list(files.presets["configure"])
    name = names[-1] if random.random() < 0.7 else random.choice(names)  # the last has the most ancestors

    ours = by_kitprobe(box, cmake, name)
    theirs = {one: by_cmake(box, one, name, files) for one in cmakes if cmakes[one] >= files.schema}
    if theirs[cmake] == INVALID:
        assert ours in (INVALID, UNUSABLE)  # kitprobe names the first fault that it meets
        return
    for one, expected in theirs.items():
        if expected != INVALID:
            assert ours == expected, f"the preset {name} of {box.project}, by {one}"
