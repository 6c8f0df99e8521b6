"""An include that the user wrote stays while its file is missing, however much its path looks like Conan's."""

import pytest
from sandbox import CPU, UNPROVED, USER_PRESETS

INCLUDE = "../team/generators/conan-2/CMakePresets.json"
TEAM = {"version": 3, "configurePresets": [{"name": "team"}]}


@pytest.fixture(autouse=True)
def conanfile(box):
    box.write("conanfile.txt", "[generators]\nCMakeToolchain\n")


@pytest.mark.parametrize("include", [INCLUDE, "build/Release/generators/CMakePresets.json"])
@pytest.mark.parametrize("vendor", [{}, {"vendor": {"conan": {}}}], ids=["plain", "marked by Conan"])
def test_a_first_setup_names_the_missing_include_and_changes_nothing(box, vendor, include):
    box.write(USER_PRESETS, {"version": 4, **vendor, "include": [include]})
    assert include.removeprefix("../") in box.refused("file-invalid", *CPU, UNPROVED)


@pytest.fixture(params=["unused", "holds the parent", "unused, in a file that Conan made"])
def include_gone_after_setup(box, request):
    vendor = {"vendor": {"conan": {}}} if "Conan" in request.param else {}
    team = box.write(INCLUDE, TEAM)
    box.write(USER_PRESETS, {"version": 4, **vendor, "include": [INCLUDE]})
    box.setup(*CPU, UNPROVED, *(("--inherit", "team") if "parent" in request.param else ()))
    team.unlink()


def test_a_later_setup_names_it_too_and_passes_once_it_is_back(box, include_gone_after_setup):
    assert INCLUDE.removeprefix("../") in box.refused("file-invalid", UNPROVED)
    box.write(INCLUDE, TEAM)
    assert not box.setup(UNPROVED)["written"]


def test_remove_takes_out_kitprobes_presets_and_keeps_it(box, include_gone_after_setup):
    box.setup("--remove")
    assert "configurePresets" not in box.user_file()
    assert f'  "include": [\n    "{INCLUDE}"\n  ]' in (box.project / USER_PRESETS).read_text()
