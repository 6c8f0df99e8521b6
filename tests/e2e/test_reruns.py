"""What has happened to a project between one run and the next."""

import shutil

from sandbox import CPU, UNPROVED, USER_PRESETS


def test_an_edit_of_kitprobes_own_preset_is_printed_before_it_goes(box):
    assert "preset-edited" not in box.setup(*CPU, UNPROVED).codes
    assert "preset-edited" not in box.setup(UNPROVED).codes
    presets = box.user_file()
    presets["configurePresets"][0]["cacheVariables"]["MY_OPTION"] = "precious"
    box.write(USER_PRESETS, presets)
    assert "precious" in box.setup(UNPROVED).says("preset-edited")


def test_an_option_that_came_after_setup_fails_validate(box):
    box.setup(*CPU, UNPROVED)
    box.write("kitprobe.json", {"cache": {"CMAKE_CXX_FLAGS": "--bogus"}})
    assert "CMAKE_CXX_FLAGS" in box.validate(status=1).says("presets-outdated")


def test_hardware_that_was_not_looked_at_is_said_to_be(box):
    box.write("kitprobe.json", {"gpus": {"count": 8}})
    assert "requirement-not-checked" in box.validate(*CPU).codes


def test_a_missing_include_of_the_users_own_is_not_taken_for_conans(box):
    box.write(USER_PRESETS, {"version": 4, "vendor": {"conan": {}}, "include": ["team/CMakePresets.json"]})
    box.refused("file-invalid", *CPU, UNPROVED)


def test_another_projects_build_is_refused_or_left_alone(box):
    other = box.write(box.directory / "other/CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(o NONE)\n")
    box.run("cmake", "-S", other.parent, "-B", "out/other")
    box.refused("usage", *CPU, UNPROVED, "--build-dir", "out/other")
    box.run("cmake", "-B", "out")
    assert "stale-cmake-cache" in box.setup(*CPU, UNPROVED, "--build-dir", "out").codes
    assert (box.project / "out/other/CMakeCache.txt").exists()


def test_a_copy_of_a_configured_project_configures_after_setup(box):
    box.setup(*CPU, UNPROVED)
    box.configure()
    box.project = shutil.copytree(box.project, box.directory / "copy", symlinks=True)
    assert "stale-cmake-cache" in box.setup(UNPROVED).codes
    assert box.configure().is_relative_to(box.project)


def test_architectures_that_only_nvcc_knows_are_not_the_kits(box, old_kit):
    box.write("a.cu", "")
    box.cmake_lists("CUDA", "add_compile_options(-arch=all-major)", "add_library(a a.cu)")
    assert "CMakeLists.txt:3" in box.refused("project-overrides-arch", *old_kit, "--project", status=1)
