"""Values as people paste them from other tools, and paths that no shell has expanded."""

import json
import re

import pytest
from sandbox import CPU, UNPROVED, USER_PRESETS, config_schema

QUICK = (*CPU, UNPROVED)


@pytest.fixture
def pair(cuda12, gcc8):
    return ("--cuda", cuda12, "--compiler", gcc8)


@pytest.mark.parametrize("cuda", ["v12.4", "12.4.x", "cuda-12.4", "12.4.1", "12.4.131"])
def test_pasted_values_choose_the_same_kit_as_flags_and_as_keys(box, cuda12, gcc8, cuda):
    """conda-forge's cuda-compiler 12.4.1 has nvcc 12.4.131. The list is a TORCH_CUDA_ARCH_LIST."""
    box.env["KITPROBE_SEARCH_PATH"] = f"{cuda12}:{gcc8.parents[1]}"
    values = {"cuda": cuda, "compiler": "gcc8", "arch": "8.0;8.6+PTX", "with": "cublas?;cufft?", "gpu": "off"}
    by_flags = box.kitprobe("kits", *(f"--{key}={value}" for key, value in values.items())).kit
    assert (by_flags["name"], by_flags["architectures"]) == ("cuda12.4-gcc8", ["80-real", "86"])
    config_schema().validate(values)
    box.write("kitprobe.json", values)
    assert box.kitprobe("kits").kit["id"] == by_flags["id"]


def test_another_update_of_the_release_is_refused_with_the_numbers_of_the_one_found(box, cuda12):
    report = box.kitprobe("kits", "--search", cuda12, "--cuda", "12.4.0", status=3)
    assert "12.4.131, of release 12.4.1" in report.says("requirement-unmet")


@pytest.mark.parametrize("word", ["all-major", "all"])
def test_a_set_of_architectures_is_what_nvcc_builds_for_that_word(box, pair, cuda12, gcc8, word):
    """CMake hands the word to nvcc as -arch, so nvcc's own plan is the reference."""
    plan = box.run(cuda12 / "bin/nvcc", "-ccbin", gcc8, f"-arch={word}", "--dryrun", "-c", "a.cu").stderr
    machine_code, ptx = (set(re.findall(rf"kind={kind},sm=(\d+)", plan)) for kind in ("elf", "ptx"))
    expected = [number if number in ptx else f"{number}-real" for number in sorted(machine_code, key=int)]
    assert len(expected) > 3
    assert box.kitprobe("kits", *pair, "--arch", word, "--gpu", "off").kit["architectures"] == expected


def test_a_written_preset_is_held_against_the_set_that_the_file_asks_for(box, pair):
    box.write("kitprobe.json", {"arch": "all-major", "gpu": "off"})
    assert "requirement-not-checked" not in box.setup(*pair).codes
    box.write("kitprobe.json", {"arch": "all", "gpu": "off"})
    assert "architecture 52-real" in box.validate(status=3).says("requirement-unmet")


def test_native_without_a_gpu_is_refused(box, pair, no_gpu):
    assert "--arch 80,90" in box.refused("native-without-gpu", *pair, "--arch", "native", status=3)


def test_native_is_written_as_numbers_and_remembered_and_saved_as_the_word(box, pair, gpus):
    """CMake's CUDA_ARCHITECTURES: `native` compiles for the architectures of the host's GPUs."""
    report = box.setup(*pair, "--arch", "native", UNPROVED, env={"CUDAARCHS": "80"})
    own = report["gpus"][0]["compute_capability"].replace(".", "")
    assert own != "80" and box.resolved()[0]["CMAKE_CUDA_ARCHITECTURES"] == own
    assert "--arch native" in box.text("setup", UNPROVED, "--check").stdout
    box.setup(UNPROVED, "--save")
    saved = json.loads((box.project / "kitprobe.json").read_text())
    config_schema().validate(saved)
    assert saved["arch"] == ["native"]
    assert not box.setup(UNPROVED, "--check").errors


@pytest.mark.parametrize("source", ["flags", "file"])
def test_a_leading_tilde_is_the_home_in_options_and_pins(box, gcc8, source):
    """POSIX, "Tilde Expansion": a shell does this for `--flag ~/dir`, but not for `--flag=~/dir`."""
    (box.home / "gcc").symlink_to(gcc8.parents[1])
    box.write(box.home / "own.cmake", "")
    compiler = f"~/gcc/bin/{gcc8.name}"
    if source == "flags":
        report = box.setup(*QUICK, "--build-dir=~/bld", f"--compiler={compiler}", "-DCMAKE_TOOLCHAIN_FILE=~/own.cmake")
    else:
        cache = {"CMAKE_TOOLCHAIN_FILE": "~/own.cmake"}
        box.write("kitprobe.json", {"build_dir": "~/bld", "compiler": compiler, "cache": cache})
        report = box.setup(*QUICK)
    assert report.kit["name"] == "cpu-gcc8"
    assert box.configure() == box.home / "bld"
    assert not (box.project / "~").exists()


def test_a_leading_tilde_is_the_home_in_operands_files_and_variables(box):
    box.write(box.home / "work/asked.json", {"cuda": "none"})
    words = ("~/work", "--config=~/work/asked.json", "--search=~", "--junit=~/a.xml", "--html=~/a.html", UNPROVED)
    box.setup(*words, env={"KITPROBE_CACHE_DIR": "~/cache"})
    assert all((box.home / name).exists() for name in ("a.xml", "a.html", "cache", f"work/{USER_PRESETS}"))
    assert str(box.home / "socket") in box.kitprobe("status", "--socket=~/socket", status=2).says("daemon-unreachable")
    assert not (box.project / "~").exists()


def test_a_home_that_is_not_known_is_refused_and_no_directory_is_named_after_it(box):
    assert "~nosuchuser" in box.refused("usage", *QUICK, "--junit=~nosuchuser/a.xml")
