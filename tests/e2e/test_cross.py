"""Cross-compiling for Arm, with the real nvcc, Debian's cross GCC and qemu."""

import json
import os
import shutil
from pathlib import Path

import pytest
from sandbox import CPU, HERE, REPOSITORY, UNPROVED, cmake_cache
from tools import nccl

ARM = ("--target", "aarch64-linux-gnu")
QEMU = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
AARCH64, CUDA = 183, 190  # as ELF numbers them


def machines_under(directory):
    heads = [file.read_bytes()[:20] for file in directory.rglob("*") if file.is_file()]
    return {head[18] for head in heads if head.startswith(b"\x7fELF")}


def copy_of_toolkit(box, toolkit, *target_dirs):
    """It has the real files for Arm servers under each of these names."""
    root = box.directory / "toolkit"
    shutil.copytree(toolkit / "bin", root / "bin")  # nvcc finds its root by its real path
    (root / "nvvm").symlink_to(toolkit / "nvvm")
    box.run("mkdir", root / "targets")
    for name in target_dirs:
        box.run("cp", "-rs", toolkit / "targets/sbsa-linux", root / "targets" / name)
    return root


@pytest.fixture
def arm_kit(cross_cuda):
    return (*ARM, "--cuda", cross_cuda, "--arch", "90")


def test_a_cross_kit_is_built_and_its_host_checks_run_under_qemu(box, arm_kit, gpus):
    report = box.setup(*arm_kit)
    assert (report.kit["name"], report.kit["verdict"]) == ("cuda13.0-gcc12-aarch64", "built")
    assert (report.kit["target"], report.kit["target_dir"]) == ("aarch64-linux-gnu", "sbsa-linux")
    assert report.checks["filesystem-cuda"] == report.checks["identity"] == "passed"
    assert not any("gpu" in check for check in report.kit["checks"])  # though this machine has one
    assert report.finding("cross-kit-unproved")["severity"] == "note"

    assert box.validate(status=3).errors == {"cross-kit-unproved"}
    assert box.validate("--gpu", "off").kit["verdict"] == "built"
    assert box.setup("--check").kit["name"] == "cuda13.0-gcc12-aarch64"


def test_a_bundle_holds_arm_programs_and_is_refused_here(box, arm_kit):
    assert box.kitprobe("bundle", "-o", "bundle", *arm_kit)["bundle"]["target"] == "aarch64-linux-gnu"
    assert machines_under(box.project / "bundle") == {AARCH64}
    assert "linux-aarch64" in box.validate("--bundle", "bundle", status=2).says("bundle-damaged")


def test_every_part_of_a_superbuild_is_for_arm(box, cross_cuda, cmake):
    toolkit = copy_of_toolkit(box, cross_cuda, "sbsa-linux", "aarch64-linux")  # CMake prefers the second
    box.copy_project(HERE / "superbuild")
    box.setup(*ARM, "--cuda", toolkit, "--arch", "80", "--cmake", cmake, UNPROVED)
    directory = box.configure(cmake=cmake)
    box.run(cmake, "--build", directory)
    assert machines_under(directory) - {CUDA} == {AARCH64}
    for part in ("old", "new"):
        assert box.run(*QEMU, directory / part / "tell").stdout.startswith("nvcc 13.0, runtime ")
    found = [value for part in (".", "old") for value in cmake_cache(directory / part).values() if "/targets/" in value]
    assert any(value.endswith("libcudart.so") for value in found)
    assert all("/targets/sbsa-linux" in value for value in found), found


def test_the_architectures_choose_between_the_files_for_servers_and_for_jetson(box, cross_cuda):
    toolkit = copy_of_toolkit(box, cross_cuda, "sbsa-linux", "aarch64-linux")
    assert box.kitprobe("kits", *ARM, "--cuda", toolkit).kit["target_dir"] == "sbsa-linux"
    box.cmake_lists("CXX CUDA", "find_package(CUDAToolkit)", 'message("with ${CUDAToolkit_INCLUDE_DIRS}")')
    report = box.setup(*ARM, "--cuda", toolkit, "--arch", "87", UNPROVED)
    assert (report.kit["target_dir"], report.kit["findings"]) == ("aarch64-linux", [])
    assert f"with {toolkit}/targets/aarch64-linux/include" in box.run("cmake", "--preset", "kitprobe").stderr
    assert box.setup(UNPROVED).kit["id"] == report.kit["id"]


def test_only_a_library_for_arm_is_taken_and_a_stub_is_linked_and_not_loaded(box, cross_cuda, arm_gcc):
    toolkit = copy_of_toolkit(box, cross_cuda, "sbsa-linux")
    kit = (*ARM, "--cuda", toolkit, "--arch", "90")
    box.refused("library-missing", *kit, "--with", "nccl", "--search", nccl(box, "for-x86", "13.0"), status=3)

    home = toolkit / "targets/sbsa-linux"
    box.write(home / "include/nvrtc.h", 'enum { NVRTC_SUCCESS };\nextern "C" int nvrtcVersion(int*, int*);\n')
    stub = box.write(home / "lib/stubs/nvrtc.cpp", 'extern "C" int nvrtcVersion(int*, int*) { return 1; }\n')
    box.run(arm_gcc, "-shared", "-fPIC", "-Wl,-soname,libnvrtc.so.13", stub, "-o", stub.with_name("libnvrtc.so"))
    report = box.setup(*kit, "--with", "nvrtc")
    assert (report.kit["verdict"], report.checks["load-nvrtc"]) == ("built", "skipped")


def test_a_search_finds_the_libraries_that_are_named_and_none_of_this_machine(box, arm_gcc, cmake):
    for prefix in ("named", "on-path"):
        name = prefix.replace("-", "")
        for file in (f"include/{name}.h", f"lib/lib{name}.a", f"lib/cmake/{name}/{name}-config.cmake", "bin/tool"):
            box.write(box.directory / prefix / file, "")
    box.put_first_on_path(box.directory / "on-path/bin")
    box.env["CMAKE_PREFIX_PATH"] = box.directory / "on-path"
    searches = ("find_path({0}_H {0}.h)", "find_library({0}_LIB {0})", "find_package({0} CONFIG QUIET)")
    lines = [search.format(name) for name in ("named", "onpath") for search in searches]
    box.cmake_lists("C", *lines, "find_library(MATH m)", "find_program(SHELL sh)", "find_package(Threads REQUIRED)")
    box.setup(*ARM, *CPU, UNPROVED, "--cmake", cmake, "-D", f"CMAKE_PREFIX_PATH={box.directory}/named")
    cache = cmake_cache(box.configure(cmake=cmake))
    assert all(cache[f"named_{kind}"].startswith(f"{box.directory}/named/") for kind in ("H", "LIB", "DIR"))
    assert all(cache[f"onpath_{kind}"].endswith("NOTFOUND") for kind in ("H", "LIB", "DIR"))
    assert "aarch64-linux-gnu" in cache["MATH"] and Path(cache["SHELL"]).exists()


@pytest.mark.parametrize("variable", ["CMAKE_PREFIX_PATH", "Mine_ROOT", "CMAKE_SYSROOT"])
def test_a_header_that_is_named_comes_before_this_machines(box, arm_gcc, variable):
    header = box.write(box.directory / "named/usr/include/stdio.h", "#include_next <stdio.h>\n")
    box.write("FindMine.cmake", "find_path(HEADER stdio.h)")
    box.cmake_lists("C", 'set(CMAKE_MODULE_PATH "${CMAKE_SOURCE_DIR}")', "find_package(Mine)")
    named = header.parents[2 if variable == "CMAKE_SYSROOT" else 1]
    box.setup(*ARM, *CPU, UNPROVED, "-D", f"{variable}={named}")
    assert cmake_cache(box.configure())["HEADER"] == str(header.parent)


def test_a_sysroot_reaches_the_cuda_compile_and_link_and_must_exist(box, arm_kit):
    box.write(box.directory / "root/usr/include/of_sysroot.h", "int answer();")
    library = box.write(box.directory / "root/usr/lib/answer.cpp", "int answer() { return 42; }")
    box.run("aarch64-linux-gnu-g++", "-shared", "-fPIC", library, "-o", library.with_name("libanswer.so"))
    box.write("main.cu", "#include <of_sysroot.h>\nint main() { return answer(); }")
    box.cmake_lists("CUDA", "add_executable(main main.cu)", "target_link_libraries(main answer)")
    box.setup(*arm_kit, UNPROVED, "-D", f"CMAKE_SYSROOT={box.directory}/root")
    assert machines_under(box.build()) - {CUDA} == {AARCH64}
    assert "CMAKE_SYSROOT" in json.dumps(box.setup("-D", "CMAKE_SYSROOT=/missing", status=1)["findings"])


def test_the_target_outlasts_other_flags_until_it_is_forgotten(box, arm_gcc):
    box.setup(*ARM, *CPU, UNPROVED)
    assert "aarch64" in box.text("exec", *CPU, "--std", "20", "--", "printenv", "CXX").stdout
    assert box.setup(*CPU, "--std", "20", UNPROVED).kit["target"] == "aarch64-linux-gnu"
    assert box.setup("--forget", "target", UNPROVED).kit["target"] is None


def test_a_toolchain_file_for_arm_is_not_built_natively(box, arm_gcc):
    lines = ("CMAKE_SYSTEM_NAME Linux", "CMAKE_SYSTEM_PROCESSOR aarch64", f"CMAKE_CXX_COMPILER {arm_gcc}")
    file = box.write("arm.cmake", "".join(f"set({line})\n" for line in lines))
    flags = (*CPU, "--compiler", "gcc@12", "-D", f"CMAKE_TOOLCHAIN_FILE={file}")
    assert "--target aarch64-linux-gnu" in box.refused("identity-mismatch", *flags, status=1)
    assert box.setup(*flags, *ARM).kit["verdict"] == "built"


def test_the_example_runs_through_ctest(box, arm_gcc):
    box.copy_project(REPOSITORY / "docs/example")
    assert box.setup(*ARM, *CPU, "--project").kit["name"] == "cpu-gcc12-aarch64"
    assert machines_under(box.build()) == {AARCH64}
    assert "Counted on the CPU only" in box.run("ctest", "--preset", "kitprobe", "-V").stdout


def test_without_qemu_the_host_checks_are_skipped_and_say_why(mounts, arm_gcc):
    for qemu in Path(shutil.which("qemu-aarch64")).parent.glob("qemu-aarch64*"):
        mounts.run("mount", "--bind", os.devnull, qemu)
    report = mounts.setup(*ARM, *CPU)
    assert report.kit["verdict"] == "built"
    assert report.checks == {"configure": "passed", "build": "passed", "host-checks": "skipped", "identity": "passed"}
    assert "qemu-aarch64" in json.dumps(report.kit["checks"])
    assert report.finding("emulator-missing")["severity"] == "warning"


def test_an_emulator_that_runs_nothing_fails_the_kit(box, arm_gcc):
    box.put_first_on_path(box.script("bin/qemu-aarch64", "exit 0").parent)
    assert box.setup(*ARM, *CPU, status=1).kit["verdict"] == "failed"


def test_a_cross_compiler_is_never_offered_for_a_native_build(box, arm_gcc):
    assert not any("aarch64" in kit["compiler"] for kit in box.kitprobe("kits", *CPU)["kits"])
    assert "--target aarch64-linux-gnu" in box.refused("cross-compiler", *CPU, "--compiler", arm_gcc, status=3)
    report = box.kitprobe("kits", *CPU, env={"CXX": arm_gcc})
    assert report.kit["name"] == box.kitprobe("kits", *CPU).kit["name"] and "cross-compiler" in report.codes
    assert "cross-compiler" not in box.kitprobe("kits", *CPU, *ARM, env={"CXX": arm_gcc}).codes
    box.refused("cross-compiler", *CPU, *ARM, "--compiler", shutil.which("c++"), status=3)


def test_what_a_target_lacks_is_refused_with_its_package(box, arm_gcc, cuda12):
    assert "cuda-nvcc_linux-aarch64" in box.refused("toolkit-target-missing", *ARM, "--cuda", cuda12, status=3)
    assert "riscv64-linux-musl-g++" in box.refused("compiler-missing", *CPU, "--target", "riscv64-linux-musl", status=3)
    for backend in ("clang-cuda", "hip"):
        assert "cross-compile" in box.refused("requirement-unmet", *ARM, "--backend", backend, status=3)
    assert "cross" in box.refused("not-installable", *ARM, "--cuda", cuda12, "--install", status=3)
    box.refused("usage", "--target", "aarch64-linux-android")


def test_one_file_asks_for_a_native_kit_and_a_cross_one(box, arm_gcc):
    box.write("kitprobe.json", {"cuda": "none", "kits": [{"target": "x86_64"}, {"target": "arm64"}]})
    assert [kit["target"] for kit in box.setup()["kits"] if kit["verdict"] == "built"] == [None, "aarch64-linux-gnu"]
    assert "cpu-gcc12-aarch64" in box.listed()


def test_a_cross_kit_is_taken_by_its_name_and_locked(box, arm_gcc):
    assert box.setup("--kit", "cpu-gcc12-aarch64", UNPROVED).kit["target"] == "aarch64-linux-gnu"
    assert json.loads(box.text("lock", *ARM, *CPU, UNPROVED).stdout)["target"] == "aarch64-linux-gnu"


def test_a_hand_written_cross_preset_is_run_by_its_own_emulator(box, arm_gcc):
    cache = {"CMAKE_SYSTEM_NAME": "Linux", "CMAKE_SYSTEM_PROCESSOR": "aarch64", "CMAKE_CXX_COMPILER": arm_gcc}
    cache |= {"CMAKE_C_COMPILER": "aarch64-linux-gnu-gcc", "CMAKE_CROSSCOMPILING_EMULATOR": ";".join(QEMU)}
    box.project_presets({"name": "arm", "generator": "Ninja", "binaryDir": "build", "cacheVariables": cache})
    report = box.validate("--preset", "arm", *CPU)
    assert (report.kit["target"], report.checks["filesystem-cxx"]) == ("aarch64-linux-gnu", "passed")
    assert "requirement-unmet" in box.validate("--preset", "arm", *CPU, "--target", "x86_64", status=3).errors


def test_a_standard_is_enforced_where_no_program_can_run(box, arm_gcc):
    cache = {"CMAKE_C_COMPILER": "aarch64-linux-gnu-gcc", "CMAKE_CXX_COMPILER": arm_gcc, "CMAKE_CXX_STANDARD": "17"}
    box.project_presets({"name": "arm", "generator": "Ninja", "binaryDir": "build", "cacheVariables": cache})
    assert "emulator-missing" in box.validate("--preset", "arm", *CPU, "--std", "17").codes
    assert box.validate("--preset", "arm", *CPU, "--std", "20", status=3).errors == {"requirement-unmet"}


def test_a_flag_that_turns_a_native_kit_to_arm_fails_it(box, arm_gcc, clang22):
    flags = [f"-DCMAKE_{language}_FLAGS=--target=aarch64-linux-gnu" for language in ("C", "CXX")]
    assert "processor" in box.refused("identity-mismatch", *CPU, "--compiler", clang22, *flags, status=1)
