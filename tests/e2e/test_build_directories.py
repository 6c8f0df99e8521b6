"""What `scan` and `setup` make of build directories that real CMake made."""

import pytest
from sandbox import CPU, UNPROVED

OF_DIRECTORIES = {"stale-cmake-cache", "findcuda-other-toolkit", "architectures-empty"}


def warnings(box):
    findings = box.kitprobe("scan")["findings"]
    return [one for one in findings if one["code"] in OF_DIRECTORIES and one["severity"] == "warning"]


def test_a_sub_build_with_another_compiler_is_named_and_its_parent_is_not(box, gcc8):
    box.cmake_lists("CXX")
    box.setup(*CPU, UNPROVED)
    directory = box.configure()
    assert warnings(box) == []

    box.run("cmake", "-S", ".", "-B", directory / "deps/zlib-build", f"-DCMAKE_CXX_COMPILER={gcc8}")
    (finding,) = warnings(box)
    assert finding["code"] == "stale-cmake-cache"
    assert finding["message"].startswith(f"{directory}/deps/zlib-build ") and str(gcc8) in finding["evidence"]


def test_before_any_setup_a_directory_is_stale_only_once_its_compiler_is_gone(box, gcc8):
    link = box.directory / "g++"
    link.symlink_to(gcc8)
    box.run("cmake", "-B", "build", f"-DCMAKE_CXX_COMPILER:FILEPATH={link}")
    assert warnings(box) == []
    link.unlink()
    (finding,) = warnings(box)
    assert "which is gone" in finding["evidence"]


@pytest.mark.parametrize(
    ("variable", "right", "wrong", "code"),
    [
        ("CUDA_TOOLKIT_ROOT_DIR", "{}", "/opt/cuda-11.8", "findcuda-other-toolkit"),
        ("CMAKE_CUDA_ARCHITECTURES", "80", "", "architectures-empty"),
    ],
)
def test_one_wrong_entry_of_a_cache_is_found(box, old_kit, cuda12, variable, right, wrong, code):
    box.setup(*old_kit, UNPROVED)
    box.run("cmake", "-B", "out", f"-DCMAKE_CUDA_COMPILER={cuda12}/bin/nvcc", f"-D{variable}={right.format(cuda12)}")
    assert warnings(box) == []
    box.run("cmake", "out", f"-D{variable}={wrong}")
    assert [finding["code"] for finding in warnings(box)] == [code]


def test_a_directory_that_cannot_be_reset_fails_setup_which_still_says_what_it_wrote(user):
    user.setup(*CPU, UNPROVED, "--build-dir", "out")
    user.run("cmake", "--preset", "kitprobe")
    user.write("out/sub/CMakeCache.txt", "").parent.chmod(0o555)
    done = user.text("setup", *CPU, UNPROVED, "--std", "20", status=None)
    assert done.returncode != 0 and "CMakeCache.txt.old" in done.stdout + done.stderr
    assert "Wrote CMakeUserPresets.json." in done.stdout + done.stderr


def test_each_change_of_kit_keeps_its_own_copy_of_the_cache(box):
    box.setup(*CPU, UNPROVED, "--build-dir", "out", "--std", 17)
    for standard, copy in ((20, "CMakeCache.txt.old"), (17, "CMakeCache.txt.old.2"), (20, "CMakeCache.txt.old.3")):
        box.run("cmake", "--preset", "kitprobe", f"-DBY_HAND={copy}")
        assert box.setup(*CPU, UNPROVED, "--std", standard).finding("stale-cmake-cache")["fix"].endswith(f"{copy}.")
    copies = list(box.project.glob("out/CMakeCache.txt.old*"))
    assert len(copies) == 3 and all(f"BY_HAND:UNINITIALIZED={copy.name}\n" in copy.read_text() for copy in copies)
