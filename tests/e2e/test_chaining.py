"""Toolchain files, vcpkg's and Conan's among them, are chained and not replaced."""

import shutil

import pytest
from sandbox import CPU, UNPROVED, USER_PRESETS, cmake_cache

QUICK = (*CPU, UNPROVED)
TELL = 'file(WRITE "${CMAKE_BINARY_DIR}/told" "${FROM_OWN} ${CMAKE_CXX_COMPILER}")'


@pytest.mark.parametrize("way", ["definition", "parent-field", "parent-variable", "environment"])
def test_the_projects_toolchain_file_is_read_but_cannot_change_the_compiler(box, way):
    box.cmake_lists("CXX", TELL)
    own = box.write("cmake/own.cmake", "set(FROM_OWN yes)\nset(CMAKE_CXX_COMPILER /bin/false)\n")
    box.project_presets(
        {"name": "parent-field", "toolchainFile": "cmake/own.cmake"},
        {"name": "parent-variable", "cacheVariables": {"CMAKE_TOOLCHAIN_FILE": "${sourceDir}/cmake/own.cmake"}},
    )
    flags = {"definition": ("-D", "CMAKE_TOOLCHAIN_FILE=cmake/own.cmake"), "environment": ()}.get(
        way, ("--inherit", way)
    )
    report = box.setup(*QUICK, *flags, env={"CMAKE_TOOLCHAIN_FILE": own} if way == "environment" else {})
    assert "CMAKE_CXX_COMPILER" in report.says("parent-overridden")
    assert (box.configure() / "told").read_text() == f"yes {report.kit['compiler']}"
    assert not box.setup(UNPROVED)["written"]


def test_the_combined_preset_is_what_is_proved(box):
    box.write("own.cmake", 'set(CMAKE_CXX_FLAGS_INIT "--no-such-flag")\n')
    assert "no-such-flag" in box.refused(
        "build-failed", *CPU, "--compiler", shutil.which("g++"), "-D", "CMAKE_TOOLCHAIN_FILE=own.cmake", status=1
    )


def test_a_toolchain_file_that_is_not_there_is_refused(box):
    assert "gone.cmake" in box.refused("file-unreadable", *QUICK, "-D", "CMAKE_TOOLCHAIN_FILE=gone.cmake")


def test_a_vcpkg_like_toolchain_file_still_finds_its_packages(box):
    box.env["VCPKG_ROOT"] = box.directory / "vcpkg"
    box.write(box.directory / "vcpkg/installed/share/thing/thing-config.cmake", "set(FROM_OWN packaged)\n")
    box.write(
        box.directory / "vcpkg/scripts/buildsystems/vcpkg.cmake",
        """\
        if(VCPKG_CHAINLOAD_TOOLCHAIN_FILE)
          include("${VCPKG_CHAINLOAD_TOOLCHAIN_FILE}")
        endif()
        if(VCPKG_TOOLCHAIN)
          return()
        endif()
        list(APPEND CMAKE_PREFIX_PATH "${CMAKE_CURRENT_LIST_DIR}/../../installed")
        function(add_executable)
          _add_executable(${ARGV})
        endfunction()
        set(VCPKG_TOOLCHAIN ON)
        """,
    )
    box.cmake_lists("CXX", "find_package(thing REQUIRED)", TELL)
    box.project_presets({"name": "vcpkg", "toolchainFile": "$env{VCPKG_ROOT}/scripts/buildsystems/vcpkg.cmake"})
    kit = box.setup(*CPU, "--inherit", "vcpkg").kit
    assert (box.configure() / "told").read_text() == f"packaged {kit['compiler']}"


@pytest.fixture
def conan_install(box, conan):
    version = box.run("g++", "-dumpversion").stdout.split(".")[0].strip()
    box.write("conanfile.txt", "[generators]\nCMakeToolchain\n[layout]\ncmake_layout\n")
    profile = box.write(
        box.home / "profile",
        f"""\
        [settings]
        os=Linux
        arch={"x86_64" if box.run("uname", "-m").stdout.strip() == "x86_64" else "armv8"}
        build_type=Release
        compiler=gcc
        compiler.version={version}
        compiler.cppstd=gnu17
        compiler.libcxx=libstdc++11
        [conf]
        tools.cmake.cmaketoolchain:extra_variables={{"FROM_OWN": "conan"}}
        """,
    )
    box.cmake_lists("CXX", TELL)
    return lambda: box.run(conan, "install", ".", "--no-remote", "--profile:all", profile)


def test_setup_after_conan_inherits_and_chains_its_preset(box, conan_install):
    conan_install()
    conans = (box.project / USER_PRESETS).read_bytes()
    kit = box.setup(*CPU, "--inherit", "conan-release").kit
    assert kit["verdict"] == "built"
    directory = box.build()
    assert (directory / "told").read_text() == f"conan {kit['compiler']}"
    assert cmake_cache(directory)["CMAKE_BUILD_TYPE"] == "Release"
    box.setup("--remove")
    assert (box.project / USER_PRESETS).read_bytes() == conans


def test_conan_after_setup_adds_its_presets_beside_kitprobes(box, conan_install):
    box.setup(*QUICK)
    conan_install()
    assert {"kitprobe", "conan-release"} <= set(box.listed())
    assert not box.setup(UNPROVED)["written"]
    box.setup(UNPROVED, "--inherit", "conan-release")
    conan_install()
    assert (box.configure() / "told").read_text().startswith("conan ")
    box.setup("--remove")
    assert box.listed() == ["conan-release"]


def test_setup_repairs_the_file_after_conans_build_directory_is_deleted(box, conan_install):
    conan_install()
    box.setup(*QUICK, "--inherit", "conan-release")
    shutil.rmtree(box.project / "build")
    assert "parent-missing" in box.setup(UNPROVED).codes
    assert "kitprobe" in box.listed()
    conan_install()
    box.setup(UNPROVED)
    assert (box.configure() / "told").read_text().startswith("conan ")
