"""What editors get: compile commands, a .clangd, RelWithDebInfo, workflows and a compiler cache."""

import json
import re
import shutil

import pytest
from conftest import lacking
from sandbox import CPU, REPOSITORY, UNPROVED, USER_PRESETS, cmake_cache


@pytest.fixture(autouse=True)
def project(box):
    box.write("a.cpp", "int main() {}\n")
    box.cmake_lists("CXX", "add_executable(a a.cpp)", "enable_testing()", "add_test(NAME runs COMMAND a)")


@pytest.fixture
def clangd():
    return shutil.which("clangd") or lacking("clangd")


def test_compile_commands_have_one_path_whatever_the_preset(box):
    box.setup(*CPU, UNPROVED)
    for preset in ("kitprobe", "kitprobe-debug"):
        build = box.configure(preset)
        assert json.loads((box.project / "build/compile_commands.json").read_text())[0]["directory"] == str(build)


@pytest.mark.parametrize("is_link", [False, True], ids=["file", "link"])
def test_the_users_own_compile_commands_stay(box, is_link):
    own = box.write("build/mine/compile_commands.json" if is_link else "build/compile_commands.json", "[]")
    if is_link:
        (box.project / "build/compile_commands.json").symlink_to(own.relative_to(box.project / "build"))
    box.setup(*CPU, UNPROVED)
    box.configure()
    assert (box.project / "build/compile_commands.json").read_text() == "[]"


@pytest.mark.parametrize("toolkit", ["default", "conda"])
def test_clangd_finds_no_error_in_the_example_and_one_in_a_wrong_kernel(box, clangd, cuda12, toolkit):
    box.copy_project(REPOSITORY / "docs/example")
    box.setup(UNPROVED, "--clangd", "--gpu", "off", "--arch", "80", *(("--cuda", cuda12) if toolkit == "conda" else ()))
    if "CMAKE_CUDA_COMPILER_ID" not in "".join(file.read_text() for file in box.configure().rglob("CMakeCUDA*.cmake")):
        pytest.skip("this machine has no CUDA toolkit of its own")
    assert "0 errors" in box.run(clangd, "--check=gpu.cu").stderr
    box.write("gpu.cu", (box.project / "gpu.cu").read_text().replace("__syncthreads()", "__syncthreads(1)"))
    errors = box.run(clangd, "--check=gpu.cu", status=3).stderr
    assert re.search(r"Line \d+: (no matching function|too many arguments)", errors)


def test_a_clangd_file_comes_and_goes_with_its_flag_and_the_users_own_stays(box, old_kit):
    before = box.files()
    box.setup(*old_kit, UNPROVED, "--clangd")
    box.setup(UNPROVED, "--check")
    box.setup(UNPROVED, "--forget", "clangd")
    assert not [name for name in box.files() if name.endswith((".clangd", ".h"))]
    box.setup(UNPROVED, "--clangd")
    box.setup("--remove")
    assert box.files() == before
    box.write(".clangd", "CompileFlags: {}\n")
    assert ".clangd is your own" in box.refused("usage", *CPU, UNPROVED, "--clangd")


def test_relwithdebinfo_has_its_own_directory_and_yields_to_a_users_preset(box):
    box.setup(*CPU, UNPROVED)
    build = box.build("kitprobe-relwithdebinfo")
    assert cmake_cache(build)["CMAKE_BUILD_TYPE"] == "RelWithDebInfo" and build.name.endswith("-relwithdebinfo")
    box.setup("--remove")
    mine = {"name": "kitprobe-relwithdebinfo", "binaryDir": "mine"}
    box.write(USER_PRESETS, {"version": 3, "configurePresets": [mine]})
    box.setup(*CPU, UNPROVED)
    assert box.presets()["kitprobe-relwithdebinfo"] == mine


def test_a_workflow_configures_builds_and_tests(box, cmake4):
    box.put_first_on_path(cmake4.parent)
    box.setup(*CPU, UNPROVED)
    assert "100% tests passed" in box.run("cmake", "--workflow", "--preset", "kitprobe-debug").stdout


def test_workflows_give_way_to_a_cmake_that_is_too_old_for_them(box, cmake4):
    before = box.files()
    box.put_first_on_path(cmake4.parent)
    box.setup(*CPU, UNPROVED)
    assert box.user_file()["version"] == 6
    old = box.script("old/cmake", f'[ "$1" = --version ] && echo "cmake version 3.22.1" || exec {cmake4} "$@"')
    box.setup(*CPU, UNPROVED, "--cmake", old)
    assert box.user_file()["version"] == 3 and "workflowPresets" not in box.user_file()
    box.setup("--remove")
    assert box.files() == before


@pytest.mark.parametrize("version", [3, 6])
def test_the_schema_of_a_users_file_is_not_raised_for_workflows(box, cmake4, version):
    box.put_first_on_path(cmake4.parent)
    box.write(USER_PRESETS, {"version": version})
    box.setup(*CPU, UNPROVED)
    assert box.user_file()["version"] == version and ("workflowPresets" in box.user_file()) == (version == 6)


def test_a_compiler_cache_is_used_on_request_and_must_exist(box):
    ccache = shutil.which("ccache") or lacking("ccache")
    box.setup(*CPU, "--compiler-cache", "ccache")
    assert cmake_cache(box.build())["CMAKE_CXX_COMPILER_LAUNCHER"] == ccache
    assert "cache_miss\t0" not in box.run(ccache, "--print-stats").stdout.splitlines()
    assert "no-such-cache" in box.refused("requirement-unmet", "--compiler-cache", "no-such-cache", status=3)
