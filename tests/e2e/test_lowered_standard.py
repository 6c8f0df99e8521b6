"""The suite raises its own standard to C++17. That must not hide a preset which gives the project an older one."""

import pytest
from sandbox import CPU, UNPROVED

WAYS = {
    "variable": {"cacheVariables": {"CMAKE_CXX_STANDARD": "11"}},
    "toolchain file": {"toolchainFile": "old.cmake"},
    "flags": {"cacheVariables": {"CMAKE_CXX_FLAGS": "-std=c++14"}},
    "flags in the environment": {"environment": {"CXXFLAGS": "-std=gnu++14"}},
}


@pytest.mark.parametrize("way", WAYS)
def test_a_preset_with_an_older_standard_misses_the_required_one(box, way):
    box.write("old.cmake", "set(CMAKE_CXX_STANDARD 14)\n")
    box.project_presets({"name": "mine", "generator": "Ninja", "binaryDir": "build", **WAYS[way]})
    report = box.validate(*CPU, "--preset", "mine", "--std", "17", status=3)
    assert report.errors == {"requirement-unmet"} and "asked for by `--std`" in report.says("requirement-unmet")
    assert box.validate(*CPU, "--preset", "mine").kit["verdict"] == "built"


def test_a_preset_with_an_older_standard_for_cuda_only_misses_it_too(box, old_kit):
    box.setup(*old_kit, UNPROVED)
    content = box.user_file()
    mine = {"name": "mine", "inherits": "kitprobe", "cacheVariables": {"CMAKE_CUDA_STANDARD": "14"}}
    content["configurePresets"].append(mine)
    box.write("CMakeUserPresets.json", content)
    assert box.validate("--preset", "mine", "--std", "17", "--gpu", "off", status=3).errors == {"requirement-unmet"}
