"""Nothing escapes the kit, from a shell that knows nothing of it."""

import json
import shutil

import pytest
from sandbox import CPU, HERE, REPOSITORY, UNPROVED, cmake_cache
from tools import nccl, wrapped_gcc

TOLD = "nvcc 12.4, runtime 12040, gcc 8, file b.txt, architectures 800"


@pytest.fixture
def decoys(box):
    """After setup, puts an nvcc that fails first on PATH. The machine's own toolkit and compiler lure too."""

    def place():
        box.put_first_on_path(box.script("decoy/bin/nvcc", "echo the wrong nvcc >&2; exit 1").parent)
        box.env.update(
            CUDA_HOME=box.directory / "decoy", CUDA_PATH=box.directory / "decoy", CUDAARCHS="75", CUDAHOSTCXX="g++"
        )

    return place


@pytest.mark.parametrize(
    "generator, way, is_cmake4",
    [("Ninja", "preset", False), ("Ninja", "plain", True), ("Unix Makefiles", "plain", False)],
)
def test_every_part_of_a_superbuild_takes_the_kit(box, old_kit, decoys, cmake4, generator, way, is_cmake4):
    cmake = cmake4 if is_cmake4 else shutil.which("cmake")
    box.use_project("super build é" if generator == "Ninja" else "superbuild")
    box.copy_project(HERE / "superbuild")
    box.setup(*old_kit, UNPROVED, "--generator", generator, "--cmake", cmake)
    decoys()
    directory = box.configure(cmake=cmake)
    box.run(cmake, "--build", *(("--preset", "kitprobe") if way == "preset" else (directory,)))
    assert (directory / "found.txt").read_text() == "12.4"
    assert [box.run(directory / part / "tell").stdout for part in ("old", "new")] == [TOLD, TOLD]


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_direct_call_of_nvcc_takes_the_kit_under_the_bare_build_tool(box, old_kit, decoys, generator):
    call = f'nvcc -std=c++17 -arch=sm_80 "{HERE}/superbuild/tell.cu" -lstdc++fs -o tell'
    box.cmake_lists("NONE", f"add_custom_target(direct ALL COMMAND {call} VERBATIM)")
    box.setup(*old_kit, UNPROVED, "--generator", generator)
    decoys()
    directory = box.configure()
    box.run("ninja" if generator == "Ninja" else "make", "-C", directory)
    assert box.run(directory / "tell").stdout == TOLD


def test_torchs_and_paddles_variables_hold_the_kits_architectures(box, cuda12, gcc8):
    box.setup("--cuda", cuda12, "--compiler", gcc8, "--arch", "80-real,90", "--gpu", "off", UNPROVED)
    box.env["TORCH_CUDA_ARCH_LIST"] = "5.2"
    cache = cmake_cache(box.configure())
    assert cache["TORCH_CUDA_ARCH_LIST"] == box.resolved()[1]["TORCH_CUDA_ARCH_LIST"] == "8.0;9.0+PTX"
    assert (cache["CUDA_ARCH_NAME"], cache["CUDA_ARCH_BIN"]) == ("Manual", "80 90")


def test_a_library_is_pinned_for_common_finders_past_one_for_another_cuda(box, old_kit):
    fitting = nccl(box, "fitting", "12.4")
    box.env["NCCL_ROOT"] = nccl(box, "newer", "13.0", patch=2)
    box.cmake_lists("NONE", 'find_path(BY_VARIABLE nccl.h HINTS "$ENV{NCCL_ROOT}/include")')
    box.setup(*old_kit, UNPROVED, "--with", "nccl", "--search", fitting)
    cache = cmake_cache(box.configure())
    assert (cache["NCCL_ROOT"], cache["NCCL_LIBRARY"]) == (str(fitting), str(fitting / "lib/libnccl.so"))
    assert cache["NCCL_INCLUDE_DIR"] == cache["BY_VARIABLE"] == str(fitting / "include")


def test_a_library_for_another_cuda_meets_no_requirement_unless_it_is_optional(box, old_kit):
    box.env["NCCL_ROOT"] = nccl(box, "newer", "13.0")
    assert "CUDA 13" in box.refused("library-cuda-mismatch", *old_kit, "--with", "nccl>=2.99", status=3)
    assert box.setup(*old_kit, UNPROVED, "--with", "nccl>=2.99?").kit["libraries"] == []


def test_a_ccache_that_was_seen_through_comes_back_as_the_launcher(box):
    ccache = shutil.which("ccache") or pytest.skip("ccache is not installed")
    (box.directory / "links").mkdir()
    for name in ("c++", "g++"):
        (box.directory / "links" / name).symlink_to(ccache)
    box.cmake_lists("CXX", "add_library(one one.cpp)")
    box.write("one.cpp", "int one() { return 1; }\n")
    kit = box.setup(*CPU, env={"PATH": f"{box.directory}/links:{box.env['PATH']}"}).kit
    assert "links" not in kit["compiler"]
    assert not box.setup(UNPROVED)["written"]
    box.env["CCACHE_LOGFILE"] = box.directory / "ccache.log"
    box.build()
    assert "one.cpp" in (box.directory / "ccache.log").read_text()


def test_the_example_builds_and_runs_with_a_cpu_kit_after_the_project_has_moved(box):
    box.copy_project(REPOSITORY / "docs/example")
    box.setup(*CPU)
    box.project = box.project.rename(box.directory / "moved")
    directory = box.build()
    box.run(directory / "histogram", box.project)
    commands = json.loads((directory / "compile_commands.json").read_text())
    assert {entry["file"].rpartition("/")[2] for entry in commands} == {"main.cpp", "no_gpu.cpp"}


def test_the_example_builds_with_cuda_where_every_path_has_spaces_and_letters_beyond_ascii(box, old_kit):
    box.use_project("mein Projekt größe 项目")
    box.copy_project(REPOSITORY / "docs/example")
    for variable, name in (("KITPROBE_CACHE_DIR", "câche dir"), ("TMPDIR", "tëmp dir"), ("HOME", "höme dir")):
        box.env[variable] = box.directory / name
        box.env[variable].mkdir()
    assert box.setup(*old_kit, "--project").checks["project"] == "passed"
    assert "gpu.cu" in (box.build() / "compile_commands.json").read_text()


def test_a_compiler_under_a_path_with_spaces_is_proved(box):
    compiler = wrapped_gcc(box, "mein Übersetzer")
    assert box.setup(*CPU, "--compiler", compiler).kit["compiler"] == str(compiler)


@pytest.mark.parametrize("name", ["a;b", 'a"b', "a$b", "a,b", "a[b"])
def test_a_character_that_the_tools_cannot_bear_is_named(box, old_kit, name):
    box.use_project(name)
    assert name in box.refused("path-unsupported", *old_kit, status=3)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.parametrize("name", ["it's", "a$b", "50% (new) & more"])
def test_punctuation_that_a_cpu_kit_takes_reaches_custom_commands_unharmed(box, generator, name):
    box.use_project(name)
    box.cmake_lists("NONE", "add_custom_target(tell ALL COMMAND printenv CMAKE_TOOLCHAIN_FILE > told)")
    box.setup(*CPU, UNPROVED, "--generator", generator)
    directory = box.configure()
    box.run("cmake", "--build", directory)
    assert (directory / "told").read_text().strip() == str(next(box.project.glob(".kitprobe/*.cmake")))
