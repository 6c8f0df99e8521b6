"""Fixtures: clones of HEAD that are gone before anything is run, and the packages that they made."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent / "e2e"), str(HERE.parent / "windows")]
pytest.register_assert_rewrite("sandbox", "installed")

from installed import build  # noqa: E402
from machine import wine_environment  # noqa: E402
from sandbox import REPOSITORY, Sandbox  # noqa: E402


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """Lends a clone and then deletes it. All are of one commit, so changes that are not committed are not tested."""
    commit = build("git", "-C", REPOSITORY, "rev-parse", "HEAD").strip()

    @contextlib.contextmanager
    def lend():
        directory = tmp_path_factory.mktemp("clone") / "kitprobe"
        build("git", "clone", "--quiet", "--no-checkout", REPOSITORY, directory)
        build("git", "-C", directory, "checkout", "--quiet", "-B", "tested", commit)
        try:
            yield directory
        finally:
            shutil.rmtree(directory)

    return lend


def make(clone, directory, *kinds):
    """ccache makes this quick after a ./dev package of the same sources."""
    with clone() as source:
        build(source / "dev", "package", *kinds)
        return shutil.move(source / "build/packages", directory / "packages")


@pytest.fixture(scope="session")
def package(clone, tmp_path_factory):
    """Finds a Linux package by its suffix."""
    directory = make(clone, tmp_path_factory.mktemp("linux"), "tar", "deb", "wheel")
    return lambda suffix: next(directory.glob(f"*{suffix}"))


@pytest.fixture(scope="session")
def arm_package(clone, tmp_path_factory):
    directory = make(clone, tmp_path_factory.mktemp("arm"), "arm-tar", "arm-deb", "arm-wheel")
    return lambda suffix: next(directory.glob(f"*{suffix}"))


@pytest.fixture(scope="session")
def static_archive(clone, tmp_path_factory):
    return next(make(clone, tmp_path_factory.mktemp("static"), "static").glob("*.tar.gz"))


@pytest.fixture
def windows_zip(clone, tmp_path):
    return next(make(clone, tmp_path, "zip").glob("*.zip"))


@pytest.fixture
def box(tmp_path):
    return Sandbox(tmp_path, tmp_path / "cache")


@pytest.fixture
def venv(tmp_path):
    directory = tmp_path / "venv"
    build(sys.executable, "-m", "venv", directory)
    return directory


@pytest.fixture
def wine(box):
    """Runs a program in a Wine prefix of its own, and gives what it printed."""
    prefix = box.directory / "wine"
    prefix.mkdir()
    options = {"env": wine_environment(prefix), "cwd": box.project, "stdin": subprocess.DEVNULL, "timeout": 600}

    def run(*words):
        # Wine's own services outlive the command, and would hold a pipe open.
        with open(box.directory / "printed", "w") as out, open(os.devnull, "w") as nowhere:
            subprocess.run(["wine", *words], stdout=out, stderr=nowhere, check=True, **options)
        return (box.directory / "printed").read_text()

    yield run
    subprocess.run(["wineserver", "--kill"], check=False, **options)
    subprocess.run(["wineserver", "--wait"], check=False, **options)
    shutil.rmtree(prefix)
