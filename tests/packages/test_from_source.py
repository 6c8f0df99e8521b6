"""pip and CMake build and install a clone. They do not optimize, and the second finds the first's objects in ccache."""

import os

import pytest
from installed import CACHE, build, check_help, check_main_job

NEEDS = CACHE / "kitprobe-dev"
WITHOUT = ("-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON")


@pytest.fixture
def quick(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    return {
        "CXX": os.environ.get("CXX", "c++"),  # pip would take the one that built Python
        "CMAKE_PREFIX_PATH": NEEDS,
        "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
        "CMAKE_BUILD_PARALLEL_LEVEL": os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count()),
        "SKBUILD_CMAKE_BUILD_TYPE": "Quick",
        # ccache sees the same relative paths in any clone, pip's own among them.
        "SKBUILD_BUILD_DIR": "build/quick",
        "CCACHE_BASEDIR": base,
        "TMPDIR": base,
    }


def test_pip_installs_from_a_git_url(box, clone, venv, quick):
    with clone() as source:
        build(venv / "bin/pip", "install", "--no-cache-dir", f"git+{source.as_uri()}", env=quick)
    check_main_job(box, venv)
    check_help(box, venv)


def test_cmake_installs_from_a_clone(box, clone, quick):
    prefix = box.directory / "prefix"
    with clone() as source:
        directory = source / "build/quick"
        build("cmake", "-S", source, "-B", directory, "-DCMAKE_BUILD_TYPE=Quick", "-G", "Ninja", env=quick)
        build("cmake", "--build", directory, env=quick)
        build("cmake", "--install", directory, "--prefix", prefix)
    check_main_job(box, prefix)
    check_help(box, prefix)


def test_pip_names_every_missing_library_and_its_package(clone, venv, quick):
    with clone() as source:
        env = {**quick, "CMAKE_ARGS": " ".join(WITHOUT)}
        said = build(venv / "bin/pip", "install", "--no-cache-dir", f"git+{source.as_uri()}", env=env, succeeds=False)
    assert "Boost 1.81 or later (apt: libboost-dev" in said
    assert "fmt 9.1 or later (apt: libfmt-dev; conda-forge: fmt)" in said
    assert "libcli11-dev" not in said


def test_a_compiler_without_the_library_of_cxx20_is_refused_before_the_build(box, clone):
    compiler = box.script("old-c++", 'exec c++ -nostdinc++ "$@"')
    with clone() as source:
        said = build("cmake", "-S", source, "-B", source / "build", env={"CXX": compiler}, succeeds=False)
    assert "name a C++20 compiler in CXX" in said
