"""The real CUDA 12.4, packaged in other ways. tests/distributions has Debian's real packages."""

import shutil

import pytest
from conftest import toolchain
from sandbox import REPOSITORY


@pytest.fixture
def nix_store(box, cuda12):
    """Split as by nixpkgs' cuda_nvcc.nix, cuda_cudart.nix and cuda_cccl.nix, with the first one's nvcc.profile."""
    nvcc, cudart, cccl = (box.directory / "store" / name for name in ("cuda_nvcc", "cuda_cudart", "cuda_cccl"))
    for part in ("bin", "nvvm"):
        shutil.copytree(cuda12 / part, nvcc / part)
    for part in ("include", "lib"):
        shutil.copytree(cuda12 / "targets/x86_64-linux" / part, cudart / part)
    for prefix, names in ((nvcc, ("crt", "fatbinary_section.h")), (cccl, ("cub", "cuda", "nv", "thrust"))):
        (prefix / "include").mkdir(parents=True)
        for name in names:
            shutil.move(cudart / "include" / name, prefix / "include")
    profile = f"""\
        TOP = $(_HERE_)/..
        NVVMIR_LIBRARY_DIR = {nvcc}/nvvm/libdevice
        PATH += {nvcc}/nvvm/bin:$(_HERE_):
        INCLUDES += "-I{nvcc}/include" $(_SPACE_)
        LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib/stubs" "-L$(TOP)/lib"
        """
    box.write(nvcc / "bin/nvcc.profile", profile)
    box.put_first_on_path(nvcc / "bin")
    yield nvcc, cudart, cccl
    shutil.rmtree(box.directory / "store")


# FindCUDAToolkit looks for the headers in one way before CMake 3.26, and in another after.
@pytest.mark.parametrize("version", ["3.21", "4.4"])
def test_a_split_toolkit_is_built_and_builds_the_example_outside_its_shell(box, nix_store, gcc8, version):
    cmake = toolchain(f"cmake-{version}") / "bin/cmake"
    box.copy_project(REPOSITORY / "docs/example")
    flags = ("--cuda", "12.4", "--compiler", gcc8, "--cmake", cmake, "--arch", "80", "--gpu", "off")
    box.refused("toolkit-incomplete", *flags, status=3)
    report = box.setup(*flags, env={"CMAKE_PREFIX_PATH": ":".join(map(str, nix_store))})
    assert report.kit["verdict"] == "built"
    assert [finding for finding in report["findings"] if finding["severity"] != "note"] == []
    box.build(cmake=cmake)


def test_a_script_of_several_lines_that_runs_nvcc_stands_for_its_toolkit(box, cuda12):
    script = box.script("site/bin/nvcc", f'export SITE=1\nexec {cuda12}/bin/nvcc "$@"')
    box.put_first_on_path(script.parent)
    assert box.kitprobe("kits", "--cuda", script).kit["name"].startswith("cuda12.4-")


def test_the_root_of_a_toolkit_as_nvidias_installers_lay_it_out_is_what_other_tools_get(box, cuda12, rocm):
    """Its targets/x86_64-linux has neither bin nor nvvm, unlike conda's."""
    root = box.directory / "cuda-12.4"
    for part in ("bin", "nvvm", "targets/x86_64-linux/include", "targets/x86_64-linux/lib"):
        shutil.copytree(cuda12 / part, root / part, ignore_dangling_symlinks=True)
    (root / "include").symlink_to("targets/x86_64-linux/include")
    (root / "lib64").symlink_to("targets/x86_64-linux/lib")
    assert box.text("exec", "--cuda", root, "--", "printenv", "CUDA_PATH").stdout == f"{root}\n"
    clang15 = ("--backend", "clang-cuda", "--cuda", root, "--compiler", "clang@15")
    assert "texture" in box.refused("clang-too-old-for-toolkit", *clang15, status=3)
    shutil.rmtree(root)
