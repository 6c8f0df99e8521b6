"""Fixtures: one Wine prefix, which each test finds empty of tools, and the makers' wheels."""

import contextlib
import ctypes
import fcntl
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "e2e"))
pytest.register_assert_rewrite("sandbox", "machine")

from machine import Machine, wine_environment  # noqa: E402
from relay import Relay  # noqa: E402

CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
TOOLCHAINS = Path(os.environ.get("KITPROBE_TEST_TOOLCHAINS", CACHE_HOME / "kitprobe-test-toolchains")).resolve()


@pytest.fixture(scope="session")
def prefix():
    """Kept between runs, since making it takes long. It has one registry, so one test runs at a time."""
    directory = TOOLCHAINS / "wine"
    directory.mkdir(parents=True, exist_ok=True)

    # Debian's Wine has no preloader. At about one start in 8,000, Linux puts its heap at an address that Windows
    # reserves, and it exits 1 in silence. Children inherit this setting, which turns random addresses off.
    addr_no_randomize = 0x40000
    ctypes.CDLL(None).personality(addr_no_randomize)

    def run(*words, check=True):
        # Wine's own services outlive the command, and would hold a pipe open.
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(words, env=wine_environment(directory), check=check, timeout=600, **quiet)

    with open(TOOLCHAINS / "wine.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run("wineserver", "--kill", check=False)  # this prefix's, if a run was cut short
        run("wineserver", "--persistent=120")
        try:
            run("wine", "cmd", "/c", "exit")
            Machine.forget_keys(directory)
            yield directory
        finally:
            run("wineserver", "--kill", check=False)


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stand-ins")
    for made, flag in {"tool.exe": "-municode", "relay.exe": "-municode", "driver.dll": "-shared"}.items():
        source = (HERE / "stand_ins" / made).with_suffix(".c")
        subprocess.run(["x86_64-w64-mingw32-gcc-posix", "-s", flag, source, "-o", directory / made], check=True)
    shutil.copy(HERE / "stand_ins/vcvars64.bat", directory)
    return directory


@pytest.fixture
def pc(prefix, stand_ins):
    machine = Machine(prefix, stand_ins)
    yield machine
    Machine.forget_keys(prefix, machine.keys)


@pytest.fixture
def relay(pc):
    """Serves the compilers of compilers.py."""
    with contextlib.closing(Relay(pc.drive)) as server:
        yield server


def installed(name):
    directory = TOOLCHAINS / name
    if not (directory / ".installed").exists():
        is_required = os.environ.get("KITPROBE_TEST_REQUIRE_TOOLCHAINS", "0") not in ("", "0")
        (pytest.fail if is_required else pytest.skip)(f"{directory} is not installed")
    return directory


@pytest.fixture(scope="session")
def wheels():
    return installed("windows-wheels")


@pytest.fixture
def cmake3(pc, cmake):
    """The release that Visual Studio 2022 comes with. It gives tools 8.3 paths, which CMake 4.4 no longer does."""
    directory = installed("cmake-3.31-wheels") / "cmake/data/bin"
    pc.put_first_on_path(directory)
    return directory / "cmake.exe"


@pytest.fixture
def cmake(pc, wheels):
    """The real cmake.exe. It and the real ninja.exe are on PATH."""
    pc.put_first_on_path(wheels / "bin")
    pc.put_first_on_path(wheels / "cmake/data/bin")
    return wheels / "cmake/data/bin/cmake.exe"


@pytest.fixture
def cuda(pc, wheels):
    """The real toolkit, as pip installs it."""
    pc.env["PYTHONPATH"] = pc.native(wheels)
    return wheels / "nvidia/cu13"


@pytest.fixture(scope="session")
def presets_schema(wheels):
    schema = json.loads(next(wheels.glob("cmake/data/share/*/Help/manual/presets/schema.json")).read_text())
    return jsonschema.Draft202012Validator(schema)
