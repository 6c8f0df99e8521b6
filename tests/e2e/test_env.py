"""Which kit `env` takes, and what its variables come to."""

import json
import os
import shutil
from pathlib import Path

import pytest
from runners import environment_after
from sandbox import BINARY, CPU, UNPROVED
from tools import nccl, wrapped_gcc


def exported(box, *flags, **options):
    return json.loads(box.text("env", "--format", "json", *flags, **options).stdout)


def test_it_is_the_presets_environment_and_what_other_builds_need(box, old_kit, cuda12, gcc8):
    box.write("kitprobe.json", {"environment": {"ASSETS": "${sourceDir}/assets"}})
    box.env.update(NVCC_PREPEND_FLAGS="-O1", LDLIBS="-lm")
    box.env["PATH"] = ":".join(dict.fromkeys(box.env["PATH"].split(":")))  # env drops a repeated directory
    box.setup(*old_kit, UNPROVED)
    variables = exported(box)
    roots = dict.fromkeys(["CUDA_HOME", "CUDA_PATH"], variables["CUDA_HOME"])  # laid out for Makefiles
    assert (box.resolved()[1] | roots).items() <= variables.items()
    assert variables["ASSETS"] == f"{box.project}/assets"
    assert variables["CXX"] == str(gcc8)
    assert os.path.samefile(variables["CUDA_HOME"] + "/bin/nvcc", cuda12 / "bin/nvcc")
    assert variables["PATH"].startswith(f"{cuda12}/bin:")
    assert variables["TORCH_CUDA_ARCH_LIST"] == "8.0+PTX"
    assert variables["NVCC_GENCODE"] == "-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_80,code=compute_80"
    assert variables["LDLIBS"] == "-lm -lstdc++fs"


def test_with_no_setup_the_kit_is_untested_and_the_project_is_left_alone(box):
    before = box.files()
    report = box.kitprobe("env", *CPU)
    assert "kit-untested" in report.codes and report.kit["verdict"] == "untested"
    assert Path(report["environment"]["CMAKE_TOOLCHAIN_FILE"]).is_file()
    assert "untested" in box.text("exec", *CPU, "--", "true").stderr
    assert box.files() == before


def test_it_takes_setups_kit_unless_the_flags_ask_for_another(box, old_kit, gcc8):
    box.setup(*old_kit, UNPROVED)
    for flags in ((), ("--cuda", "12.4"), ("--compiler", "gcc@8", "--arch", "80"), old_kit):
        report = box.kitprobe("env", *flags)
        assert "kit-untested" not in report.codes and report["environment"]["CXX"] == str(gcc8)
        assert report["environment"]["CMAKE_TOOLCHAIN_FILE"].startswith(f"{box.project}/.kitprobe/")
    for flags in (CPU, ("--cuda", "12.4", "--arch", "86")):
        assert "kit-untested" in box.kitprobe("env", *flags).codes


@pytest.mark.parametrize("change", [{"std": 20}, {"environment": {"NEW": "1"}}])
def test_presets_that_are_behind_the_config_are_refused(box, change):
    box.write("kitprobe.json", {"cuda": "none"})
    box.setup(UNPROVED)
    box.write("kitprobe.json", {"cuda": "none", **change})
    assert box.kitprobe("env", status=1).errors == {"presets-outdated"}


def test_a_named_config_is_not_passed_over_for_the_presets(box):
    box.setup(*CPU, UNPROVED)
    other = box.write("other.json", {"environment": {"NEW": "1"}})
    assert "NEW" in box.kitprobe("env", "--config", other, status=1).says("presets-outdated")


def test_a_written_kit_whose_compiler_is_gone_is_not_replaced(box):
    box.setup(*CPU, "--compiler", wrapped_gcc(box, "own"), UNPROVED)
    shutil.rmtree(box.directory / "own")
    assert box.kitprobe("env", status=3).errors == {"kit-changed"}


def test_a_failure_prints_nothing_that_a_shell_would_run(box):
    for flags, status in ((("--cuda", "99"), 3), (("--format", "csh"), 2), (("--no-such-flag",), 2)):
        done = box.text("env", *flags, status=status)
        assert done.stdout == "" and "Fix:" in done.stderr


def test_a_gpu_that_is_required_must_be_there(box, old_kit, no_gpu):
    assert "gpu-missing" in box.kitprobe("env", *old_kit, "--gpu", "require", status=3).errors


@pytest.mark.parametrize("after_setup", [False, True])
def test_applying_it_twice_changes_nothing(box, old_kit, cmake4, after_setup):
    box.write("kitprobe.json", {"environment": {"LIST": "a:$penv{LIST}:b", "FLAGS": "$penv{FLAGS} -x"}})
    box.env.update(LIST="old", NVCC_PREPEND_FLAGS="-O1", CMAKE_TOOLCHAIN_FILE=box.write("mine.cmake", ""))
    flags = (*old_kit, "--cmake", cmake4, "--with", "nccl", "--search", nccl(box, "nccl", "12.4"))
    if after_setup:
        box.setup(*flags, UNPROVED)
    applied = (BINARY, "exec", *(() if after_setup else flags), "--")
    once = environment_after(box, *applied, "env", "-0")
    assert (once["LIST"], once["FLAGS"]) == ("a:old:b", "-x")
    assert shutil.which("cmake", path=once["PATH"]) == str(cmake4)
    assert "mine.cmake" in Path(once["CMAKE_TOOLCHAIN_FILE"]).read_text()
    assert environment_after(box, *applied, *applied, "env", "-0") == once


def test_with_no_path_it_adds_the_linker_once(box):
    box.env["PATH"] = box.directory / "nothing"
    applied = (BINARY, "exec", *CPU, "--compiler", "gcc", "--")
    env = (shutil.which("env"), "-0")
    once = environment_after(box, *applied, *env)
    assert shutil.which("ld", path=once["PATH"])
    assert environment_after(box, *applied, *applied, *env) == once


def test_a_second_kit_takes_the_first_ones_host_compiler_away(box, old_kit, cuda12):
    box.env.update(exported(box, *old_kit))
    second = exported(box, "--cuda", cuda12, "--compiler", shutil.which("g++"), "--gpu", "off")
    assert second["NVCC_PREPEND_FLAGS"] == "-ccbin=" + second["CXX"]
    assert '$env:NVCC_PREPEND_FLAGS = ""' in box.text("env", *CPU, "--format", "powershell").stdout


def test_the_toolchain_file_outlives_a_trimmed_cache_and_is_not_written_again(box, own_cache):
    file = Path(exported(box, *CPU)["CMAKE_TOOLCHAIN_FILE"])
    written = file.stat().st_mtime_ns
    facts = set(own_cache.glob("facts-*/*"))
    box.validate(*CPU, env={"KITPROBE_CACHE_LIMIT_MB": 0})
    assert facts and not any(fact.exists() for fact in facts)
    assert file.stat().st_mtime_ns == written
    assert exported(box, *CPU)["CMAKE_TOOLCHAIN_FILE"] == str(file) and file.stat().st_mtime_ns == written


# Not even root can write in /proc.
@pytest.mark.parametrize("home", [None, "/proc", "/proc/no/such/home"])
def test_a_home_that_is_missing_or_read_only_is_no_obstacle(box, home):
    del box.env["KITPROBE_CACHE_DIR"], box.env["HOME"]
    box.env.update({"HOME": home} if home else {})
    file = Path(exported(box, *CPU)["CMAKE_TOOLCHAIN_FILE"])
    assert file.is_relative_to(box.directory / "tmp") and file.is_file()
    assert exported(box, *CPU)["CMAKE_TOOLCHAIN_FILE"] == str(file)
    box.setup(*CPU, UNPROVED)
    box.text("exec", "--", "cmake", "-B", "build")


def test_a_link_in_the_temporary_directory_is_not_followed(box):
    (box.directory / "elsewhere").mkdir()
    (box.directory / f"tmp/kitprobe-kits-{os.geteuid()}").symlink_to(box.directory / "elsewhere")
    assert Path(exported(box, *CPU, "--no-cache")["CMAKE_TOOLCHAIN_FILE"]).is_file()
    assert not list((box.directory / "elsewhere").iterdir())


def test_many_jobs_fill_one_cache_at_once(box, own_cache):
    jobs = [box.start(BINARY, "exec", *CPU, "--", "sh", "-c", 'cat "$CMAKE_TOOLCHAIN_FILE"') for _ in range(8)]
    texts = {job.communicate()[0] for job in jobs}
    assert [job.returncode for job in jobs] == [0] * 8
    assert texts == {file.read_text() for file in own_cache.rglob("*.cmake")} and len(texts) == 1
