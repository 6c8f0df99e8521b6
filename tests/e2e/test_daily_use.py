"""Remembered flags, --save, --kit, the grid of kits, and builds without a preset."""

import json
import re

import pytest
from sandbox import BINARY, CPU, UNPROVED, cmake_cache, config_schema


def test_what_is_kept_and_what_is_dropped_are_both_said(box, old_kit, cuda12):
    box.setup(*old_kit, UNPROVED, "-D", "A=1")
    assert {"--arch 80", "-D A=1"} <= set(box.setup(UNPROVED)["remembered"])
    report = box.setup("--cuda", cuda12, "--gpu", "off", UNPROVED)
    assert "--arch 80" in report.says("options-dropped") and "--cuda" not in report.says("options-dropped")
    assert report["remembered"] == ["-D A=1"]


def test_one_flag_or_variable_can_be_forgotten(box, old_kit, cuda12):
    box.setup(*old_kit, UNPROVED, "-D", "A=1", "-D", "B=2")
    report = box.setup(UNPROVED, "--gpu", "off", "-U", "A", "--forget", "arch")
    assert report.kit["toolkit"] == str(cuda12) and report.kit["architectures"] != ["80"]
    assert "A" not in box.resolved()[0] and box.resolved()[0]["B"] == "2"
    assert "-D B=2" in box.refused("usage", UNPROVED, "--forget", "A")


def test_saved_choices_give_a_teammate_the_same_presets_and_name_no_path(box, old_kit, cuda12, gcc8):
    options = ("-D", "A=1", "-D", f"DATA={box.project}/data", "-D", "TOOL=/opt/mine/tool", "-D", "FLAGS=-I/opt/mine")
    report = box.setup(*old_kit, UNPROVED, *options, "--save")
    saved = json.loads((box.project / "kitprobe.json").read_text())
    config_schema().validate(saved)
    cache = {"A": "1", "DATA": "${sourceDir}/data"}
    assert saved == {"cuda": "12.4", "compiler": "gcc@8", "arch": ["80"], "cache": cache}
    assert "TOOL" in report.says("options-not-carried") and "FLAGS" in report.says("options-not-carried")
    assert box.resolved()[0]["TOOL"] == "/opt/mine/tool"
    box.setup(UNPROVED, "--gpu", "off", "--check")

    box.use_project("teammate")
    box.write("kitprobe.json", saved)
    theirs = box.setup(UNPROVED, "--gpu", "off", "--search", cuda12, "--search", gcc8.parents[1])
    assert theirs.kit["id"] == report.kit["id"] and box.resolved()[0]["DATA"] == f"{box.project}/data"


def test_saving_leaves_the_rest_of_the_file_as_it_was(box):
    text = '\ufeff{\r\n  // ours\r\n  "CUDA": "12",\r\n  "cache": {"KEEP": true, "A:BOOL": false}\r\n}\r\n'
    file = box.write("kitprobe.json", text.encode())
    box.setup(*CPU, "--compiler", "gcc", UNPROVED, "-D", "A=ON", "--save", "--dry-run")
    assert file.read_bytes() == text.encode()
    box.setup(*CPU, "--compiler", "gcc", UNPROVED, "-D", "A=ON", "--save")
    expected = text.replace('"12"', '"none"').replace("false}", '"ON"},\r\n  "compiler": "gcc"')
    assert file.read_bytes() == expected.encode()


def test_two_kits_by_name_stand_side_by_side(box, cuda12, gcc8):
    search = ("--search", cuda12, "--search", gcc8.parents[1], "--gpu", "off", UNPROVED)
    box.write("kitprobe.json", {"compiler": "clang"})
    box.setup(*search, "--kit", "cuda12.4-gcc8", "--kit", "CPU-gcc8")
    box.setup(UNPROVED, "--gpu", "off", "--check")
    assert {"cuda12.4-gcc8", "cpu-gcc8"} <= set(box.listed())
    assert box.presets()["kitprobe"]["inherits"] == "cuda12.4-gcc8"
    assert box.validate("--preset", "cpu-gcc8", "--gpu", "off").kit["verdict"] == "built"
    assert "Did you mean cuda12.4-gcc8?" in box.refused("requirement-unmet", *search, "--kit", "cuda12.4-gc8", status=3)


def test_kits_is_a_grid_with_the_list_behind_verbose(box, cuda12, gcc8, gcc15):
    search = [word for prefix in (cuda12, gcc8.parents[1], gcc15.parents[1]) for word in ("--search", prefix)]
    lines = box.text("kits", *search, "--gpu", "off").stdout.splitlines()
    column = lines[0].split().index("cuda12.4") + 1
    cells = {line.split()[0]: line.split()[column] for line in lines if re.match(r"  (gcc|clang)", line)}
    assert cells["gcc8"] in ("ok", "best")
    assert f"· {cells['gcc15'].removeprefix('no')} host-compiler-too-new" in "\n".join(lines)
    assert "cuda12.4-gcc15" in box.text("kits", *search, "-v").stdout


def test_exec_finds_the_project_above_but_not_past_a_repository_or_a_shared_directory(box):
    box.setup(*CPU, UNPROVED, "-D", "A=1")
    top = box.project

    def is_found_from(directory):
        box.project = top / directory
        box.project.mkdir(parents=True, exist_ok=True)
        return "preset" in box.kitprobe("env").kit

    assert is_found_from("src/deep")
    (top / "src/.git").mkdir()
    assert not is_found_from("src/deep")
    top.chmod(0o777)
    assert not is_found_from("other")


def test_options_reach_a_plain_cmake_and_pip_and_no_other_project(box):
    box.cmake_lists("NONE", 'option(A "" OFF)')
    box.setup(*CPU, UNPROVED, "-D", "A=ON", "-D", 'TEXT=a "b" ${c}', "-D", "B=1")
    box.text("exec", "--", "cmake", "-B", "plain", "-DB=2")
    cache = cmake_cache(box.project / "plain")
    assert (cache["A"], cache["TEXT"], cache["B"]) == ("ON", 'a "b" ${c}', "2")
    other = box.write(box.directory / "other/CMakeLists.txt", (box.project / "CMakeLists.txt").read_text()).parent
    box.text("exec", "--", "cmake", "-S", other, "-B", "elsewhere")
    assert cmake_cache(box.project / "elsewhere")["A"] == "OFF"

    report = box.kitprobe("env", env={"CMAKE_ARGS": "-DMINE=1"})
    assert report["environment"]["CMAKE_ARGS"] == "-DA=ON -DB=1 -DMINE=1"
    assert "TEXT" in report.says("options-not-carried")
    assert box.kitprobe("env", env=report["environment"])["environment"] == report["environment"]


def test_a_build_type_reaches_a_plain_cmake_only_if_the_user_set_it(box):
    for directory, flags, expected in (("plain", (), ""), ("debug", ("-D", "CMAKE_BUILD_TYPE=Debug"), "Debug")):
        box.setup(*CPU, UNPROVED, *flags)
        box.text("exec", "--", "cmake", "-B", directory)
        assert cmake_cache(box.project / directory).get("CMAKE_BUILD_TYPE", "") == expected


@pytest.mark.parametrize("variable", ["CUDA_HOME", "CUDA_PATH"])
def test_a_makefile_gets_the_headers_and_libraries_of_a_conda_toolkit(box, old_kit, variable):
    (box.project / "CMakeLists.txt").unlink()
    box.write("a.cpp", '#include <cuda_runtime_api.h>\nstatic_assert(CUDART_VERSION == 12040, "");\nint main() {}\n')
    box.write("b.cu", 'static_assert(CUDART_VERSION == 12040, "");\n')
    rules = ("$(CXX) -I$(CUDA_HOME)/include a.cpp -L$(CUDA_HOME)/lib64 -lcudart", "$(CUDA_HOME)/bin/nvcc -c b.cu")
    box.write("Makefile", ("all:\n" + "".join(f"\t{rule}\n" for rule in rules)).replace("CUDA_HOME", variable).encode())
    next_step = box.setup(*old_kit, UNPROVED)["next"]
    assert next_step == "kitprobe exec -- make"
    box.run(BINARY, *next_step.split()[1:])
    assert (box.project / "b.o").exists()


def test_the_summary_gives_the_reason_for_another_cmake_and_the_targets(box, old_kit, cmake4):
    if re.search(r"version 4\.", box.run("cmake", "--version").stdout):
        pytest.skip("the CMake on PATH is new enough")
    box.write("CMakeLists.txt", "cmake_minimum_required(VERSION 4.0)\nproject(p NONE)\n")
    text = box.text("setup", *old_kit, UNPROVED, "--search", cmake4.parents[1]).stdout
    assert re.search(r"CMake .*PATH has 3\..*needs CMake 4\.0", text) and re.search(r"C\+\+17 +architectures 80", text)


def test_lock_says_how_many_kits_there_are_before_it_proves_them(box):
    assert re.match(
        r"Testing about \d+ of \d+ kits?.*`--compiler` narrow", box.text("lock", *CPU, "--compiler", "g++").stderr
    )
