"""clang as the CUDA compiler, and HIP on both vendors' GPUs, with the real compilers and headers."""

import json
import shutil
from pathlib import Path

import pytest
from sandbox import REPOSITORY, UNPROVED, cmake_cache

EXAMPLE = REPOSITORY / "docs/example"
AMD = ("--backend", "hip", "--arch", "gfx90a,gfx1030")


@pytest.fixture
def clang_kit(cuda12, clang22):
    return ("--backend", "clang-cuda", "--cuda", cuda12, "--compiler", clang22, "--arch", "80", "--gpu", "off")


def headers_read(box, build):
    lines = box.run("ninja", "-C", build, "-t", "deps").stdout.splitlines()
    return {Path(line.strip()).resolve() for line in lines if line.startswith("    /")}


def test_a_clang_kit_reads_only_its_own_toolkit_with_another_in_usr_local_include(mounts, clang_kit, cuda12):
    mounts.run("mount", "-t", "tmpfs", "none", "/usr/local/include")
    for name in ("cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "curand_mtgp32_kernel.h", "driver_types.h"):
        mounts.run("cp", mounts.write(mounts.directory / name, "#error of another CUDA\n"), "/usr/local/include")
    mounts.copy_project(EXAMPLE)
    report = mounts.setup(*clang_kit, "--project")
    assert (report.kit["name"], report.kit["backend"]) == ("cuda12.4-clangcuda22", "clang-cuda")
    assert report.kit["verdict"] == "built" and report.checks["identity"] == report.checks["project"] == "passed"
    headers = headers_read(mounts, mounts.build())
    of_cuda = {header for header in headers if header.name.startswith(("cuda", "curand"))}
    assert len(of_cuda) > 5 and all(cuda12 in header.parents for header in of_cuda)
    assert not any(str(header).startswith("/usr/local/") for header in headers)


def test_a_toolkit_that_lacks_a_header_of_clangs_or_hips_is_rejected(mounts, clang_kit, cuda12, hip_headers, cmake4):
    """Both would take it from another toolkit in /usr/local/include."""
    include = cuda12 / "targets/x86_64-linux/include"
    fewer = mounts.directory / "include"
    shutil.copytree(include, fewer, ignore=shutil.ignore_patterns("curand*", "cuda_profiler_api.h", "thrust", "cub"))
    mounts.run("mount", "--bind", fewer, include)
    assert "cuRAND" in mounts.refused("library-missing", *clang_kit, status=3)
    hip = ("--backend", "hip", "--cuda", cuda12, "--search", hip_headers, "--cmake", cmake4)
    assert "cuda_profiler_api.h" in mounts.refused("library-missing", *hip, status=3)


def test_a_project_can_link_device_code_with_clang_and_condas_layout(box, clang_kit):
    separable = "set_target_properties(both PROPERTIES CUDA_SEPARABLE_COMPILATION ON)"
    box.cmake_lists("CUDA", "add_executable(both caller.cu callee.cu)", separable)
    box.write("callee.cu", "__device__ int seven() { return 7; }\n")
    box.write("caller.cu", "__device__ int seven();\n__global__ void k(int* x) { *x = seven(); }\nint main() {}\n")
    box.setup(*clang_kit, UNPROVED)
    box.run(box.build() / "both")


@pytest.mark.parametrize(
    ("language", "flags", "code"),
    [
        ("CUDA", "-Xptxas=-v", "project-flag-refused"),
        ("CXX", "-xcuda --cuda-gpu-arch=sm_80 --cuda-path=/opt/another-cuda", "project-overrides-toolkit"),
    ],
)
def test_a_projects_flags_that_do_not_go_with_the_clang_kit_fail_it(box, clang_kit, language, flags, code):
    source = box.write("k.cu" if language == "CUDA" else "k.cpp", "").name
    box.cmake_lists(language, f"add_library(k {source})", f"target_compile_options(k PRIVATE {flags})")
    assert flags.split("=")[-1] in box.setup(*clang_kit, "--project", status=1).says(code)


def test_a_clang_that_cannot_read_the_toolkit_is_rejected_before_any_build(box, cuda12, rocm):
    words = ("--backend", "clang-cuda", "--cuda", cuda12, "--compiler", "clang@15", "--arch", "80")
    assert "texture" in box.refused("clang-too-old-for-toolkit", *words, status=3)
    assert "needs clang" in box.refused("requirement-unmet", *words[:4], "--compiler", "gcc", status=3)


def test_a_toolkit_that_clang_knows_is_taken_before_a_newer_one(box, cuda12, clang22):
    if not any(one["version"].startswith("13.") for one in box.kitprobe("scan")["toolkits"] if one["usable"]):
        pytest.skip("this machine has no CUDA 13 of its own")
    words = ("--backend", "clang-cuda", "--compiler", clang22, "--search", cuda12, "--arch", "80", UNPROVED)
    report = box.setup(*words)
    assert report.kit["name"] == "cuda12.4-clangcuda22" and "clang-too-old-for-toolkit" not in report.codes
    assert "clang-too-old-for-toolkit" in box.setup(*words, "--cuda", "13").codes


def test_a_hand_written_clang_preset_is_known_for_what_it_is(box, cuda12, clang22, cmake4):
    include = cuda12 / "targets/x86_64-linux/include"
    cache = {
        "CMAKE_CUDA_COMPILER": clang22,
        "CUDAToolkit_ROOT": str(cuda12),
        "CMAKE_CUDA_ARCHITECTURES": "80",
        "CMAKE_CUDA_FLAGS": f"-B{cuda12}/bin -isystem {include}",
    }
    box.project_presets({"name": "mine", "generator": "Ninja", "binaryDir": "build", "cacheVariables": cache})
    words = ("--preset", "mine", "--gpu", "off", "--cmake", cmake4, "--backend", "nvcc")
    report = box.validate(*words, status=3)
    assert (report.kit["backend"], report.kit["verdict"], report.kit["toolkit"]) == ("clang-cuda", "built", str(cuda12))
    assert report.errors == {"requirement-unmet"} and "clang-cuda" in report.says("requirement-unmet")


def test_hip_for_amd_is_built_with_the_real_compiler_and_so_is_the_example(box, rocm):
    box.copy_project(EXAMPLE)
    report = box.setup(*AMD, "--project")
    assert (report.kit["verdict"], report.kit["backend"]) == ("built", "hip")
    assert report.checks["identity"] == report.checks["project"] == "passed" and report.checks["launch"] == "skipped"
    assert report.kit["architectures"] == ["gfx90a", "gfx1030"] and report.kit["name"].startswith("rocm")
    assert [one["root"] for one in report["vendor_toolkits"] if one["vendor"] == "amd"] == [str(rocm)]
    program = (box.build() / "histogram").read_bytes()
    assert b"amdhsa--gfx90a" in program and b"amdhsa--gfx1030" in program

    # Later commands keep the back end without being told.
    assert box.setup("--check").was_cached
    assert "gpu-missing" in box.validate(status=3).errors
    assert box.kitprobe("env")["environment"]["HIP_PLATFORM"] == "amd"
    box.kitprobe("bundle", "-o", "bundle")
    carried = box.validate("--bundle", "bundle", "--gpu", "auto")
    assert carried["bundle"]["backend"] == "hip" and carried.kit["verdict"] == "built"
    box.write("kitprobe.json", {"backend": "nvcc"})
    assert "requirement-unmet" in box.validate("--bundle", "bundle", "--gpu", "auto", status=3).errors


def test_a_project_gets_the_switch_of_its_back_end_and_loses_the_other(box, rocm, cuda12, cmake4):
    lines = [
        f'option(P_{name} "" OFF)\nif(P_{name})\nenable_language({name})\nadd_library(k k.{suffix})\nendif()'
        for name, suffix in (("CUDA", "cu"), ("HIP", "hip"))
    ]
    box.cmake_lists("CXX", *lines)
    box.write("k.hip", "#include <hip/hip_runtime.h>\n__global__ void k() {}\n")
    box.setup("--cuda", cuda12, UNPROVED)
    assert {name for name in box.resolved()[0] if name.startswith("P_")} == {"P_CUDA"}
    box.setup("--arch", "gfx90a", "--cmake", cmake4, UNPROVED, "--save")  # the architecture says which back end
    cache = cmake_cache(box.build(cmake=cmake4))
    assert (cache["P_HIP"], cache["P_CUDA"]) == ("ON", "OFF")
    saved = json.loads((box.project / "kitprobe.json").read_text())
    assert saved["backend"] == "hip" and saved["cache"] == {"P_HIP": "ON"} and "cuda" not in saved
    assert box.setup("--fresh", UNPROVED).kit["name"] == saved["kit"][0]


def test_a_project_that_takes_hipcc_for_its_compiler_builds_for_the_kits_gpus(box, rocm):
    box.cmake_lists("CXX", f"set(CMAKE_CXX_COMPILER {rocm}/bin/hipcc)", "add_executable(k k.cpp)")
    box.write("k.cpp", "#include <hip/hip_runtime.h>\n__global__ void k() {}\nint main() {}\n")
    assert "hipcc" in box.setup(*AMD, "--project").finding("project-not-tried")["evidence"]
    program = (box.build() / "k").read_bytes()
    assert b"amdhsa--gfx90a" in program and b"amdhsa--gfx1030" in program


def test_a_project_that_compiles_hip_by_flags_gets_its_choice_and_its_architectures(box, rocm):
    box.cmake_lists(
        "CXX",
        'set(P_GPU_BACKEND OFF CACHE STRING "")\nset_property(CACHE P_GPU_BACKEND PROPERTY STRINGS OFF CUDA ROCM)',
        'set(P_AMD_ARCH IGNORE CACHE STRING "")\nadd_library(k k.cpp)',
        'if(P_GPU_BACKEND STREQUAL "ROCM")\nset(flags -xhip)',
        "foreach(one ${P_AMD_ARCH})\ntarget_compile_options(k PRIVATE ${flags} --offload-arch=${one})\nendforeach()",
        "endif()",
    )
    box.setup(*AMD, UNPROVED)
    cache = box.resolved()[0]
    assert (cache["P_GPU_BACKEND"], cache["P_AMD_ARCH"]) == ("ROCM", "gfx90a;gfx1030")


def test_the_oldest_cmake_builds_hip_for_amd_too(box, rocm, cmake3):
    box.cmake_lists("CXX HIP", "add_executable(k k.hip)")
    box.write("k.hip", "#include <hip/hip_runtime.h>\n__global__ void k() {}\nint main() {}\n")
    box.setup(*AMD, "--cmake", cmake3, UNPROVED)
    assert b"amdhsa--gfx90a" in (box.build(cmake=cmake3) / "k").read_bytes()


def test_hip_for_nvidia_is_built_through_cmakes_hip_language(box, hip_headers, cuda12, cmake4):
    box.copy_project(EXAMPLE)
    words = ("--backend", "hip", "--cuda", cuda12, "--arch", "80", "--gpu", "off", "--search", hip_headers)
    report = box.setup(*words, "--cmake", cmake4)
    assert report.kit["name"].startswith("hip5.7-cuda12.4-") and report.kit["verdict"] == "built"
    assert report.checks["identity"] == "passed"
    assert hip_headers / "include/hip/hip_runtime.h" in headers_read(box, box.build(cmake=cmake4))


def test_headers_of_hip_that_are_older_than_the_toolkit_are_rejected(box, rocm, cuda12, cmake4):
    if not (rocm / "share/hip/version").read_text().count("MINOR=2"):
        pytest.skip("this is not Debian 12's HIP 5.2")
    words = ("--backend", "hip", "--cuda", cuda12, "--cmake", cmake4)
    assert "nvidia_hip_runtime_api.h" in box.refused("hip-cuda-mismatch", *words, status=3)


def test_a_lock_of_a_hip_machine_holds_on_it(box, rocm):
    box.write("kitprobe.json", box.text("lock", *AMD, "--compiler", "clang", UNPROVED).stdout)
    kit = box.kitprobe("kits").kit
    assert (kit["backend"], kit["architectures"], kit["verdict"]) == ("hip", ["gfx90a", "gfx1030"], "untested")
