"""Faults of the driver, played by a stand-in, and a machine with no GPU."""

import shutil

import pytest
from sandbox import CPU, UNPROVED
from tools import all_ended


@pytest.fixture
def driver(box, stand_in_driver):
    box.env.update(LD_LIBRARY_PATH=stand_in_driver, STAND_IN_DRIVER_PIDS=box.directory / "pids")
    return stand_in_driver


@pytest.fixture
def kit(cuda12, gcc8):
    return ("--cuda", cuda12, "--compiler", gcc8, "--arch", "80")


def test_with_no_gpu_setup_says_built_and_validate_exits_3(box, no_gpu, kit):
    report = box.setup(*kit)
    assert report.kit["verdict"] == "built"
    assert report.finding("gpu-missing")["severity"] == "note"
    assert (report.checks["filesystem-cuda"], report.checks["identity"]) == ("passed", "passed")
    assert report.checks["saxpy"] == "skipped"

    report = box.validate(status=3)
    assert (report.errors, report.kit["verdict"]) == ({"gpu-missing"}, "built")
    assert box.validate("--gpu", "auto").kit["verdict"] == "built"


def test_with_no_gpu_a_setup_that_requires_one_writes_nothing(box, no_gpu, kit):
    assert "no GPU" in box.refused("gpu-missing", *kit, "--gpu", "require", status=3)


def test_scan_lists_the_driver_and_its_gpu_once(box, driver):
    report = box.kitprobe("scan")
    assert [(gpu["name"], gpu["compute_capability"]) for gpu in report["gpus"]] == [("Stand-in H100", "9.0")]
    assert report["driver"] == {"version": "580.1", "cuda_version": "13.0", "library": str(driver / "libcuda.so.1")}


def test_the_architecture_is_the_gpus_by_default(box, driver, cuda12, gcc8):
    assert box.kitprobe("kits", "--cuda", cuda12, "--compiler", gcc8).kit["architectures"] == ["90"]


@pytest.mark.parametrize(
    "behaviour, codes",
    [
        ("crash", {"driver-unresponsive"}),
        ("34", {"driver-stub"}),
        ("100", {"driver-not-loaded", "cuda-error"}),  # by whether this machine has the kernel module
        ("802", {"fabric-manager-missing"}),
        ("803", {"driver-library-mismatch"}),
    ],
)
def test_a_gpu_that_cannot_be_reached_exits_1_with_its_cause(box, driver, kit, behaviour, codes):
    box.env["STAND_IN_DRIVER"] = behaviour
    assert box.kitprobe("scan").codes & codes
    before = box.files()
    for command in ("validate", "setup"):
        report = box.kitprobe(command, *kit, status=1)
        assert len(report.errors) == 1 and report.errors <= codes
        assert report.kit["verdict"] != "proven"
    assert box.files() == before


def test_a_hung_driver_is_given_up_and_leaves_no_process(box, driver):
    report = box.kitprobe("scan", "--timeout", "2", env={"STAND_IN_DRIVER": "hang"})
    assert "driver-unresponsive" in report.codes
    assert any(compiler["usable"] for compiler in report["compilers"])
    assert all_ended(box.directory / "pids")


@pytest.mark.parametrize(
    "directory, error, code", [("stubs", 34, "driver-stub"), ("compat", 803, "compat-driver-too-old")]
)
def test_the_fix_names_the_directory_that_hides_the_driver(box, driver, directory, error, code):
    copy = shutil.copytree(driver, box.directory / directory)
    report = box.kitprobe("scan", env={"LD_LIBRARY_PATH": copy, "STAND_IN_DRIVER": error})
    assert report.finding(code)["fix"] == f"Take {copy} off LD_LIBRARY_PATH."


def test_a_gpu_that_is_listed_but_runs_nothing_is_never_proven(box, driver, kit):
    report = box.validate(*kit, status=1)
    assert report.kit["verdict"] == "failed"
    assert all(check["status"] != "passed" for check in report.kit["checks"] if "gpu" in check)


def test_a_broken_driver_does_not_stop_a_cpu_kit(box, driver):
    assert box.setup(*CPU, UNPROVED, env={"STAND_IN_DRIVER": "crash"})["written"]


def test_a_driver_older_than_the_toolkit_rejects_the_kit(box, driver, kit):
    box.env["STAND_IN_DRIVER_CUDA"] = "11080"
    assert "11.8" in box.refused("driver-too-old", *kit, status=3)


def test_architectures_that_the_gpu_cannot_run_reject_the_kit(box, driver, cuda12, gcc8):
    assert "90" in box.refused("no-kernel-image", "--cuda", cuda12, "--compiler", gcc8, "--arch", "80-real", status=3)


@pytest.mark.parametrize(
    "needs, status",
    [
        ({"driver": ">=550", "gpus": {"count": 1, "name": "H100", "memory_gib": 79}}, 0),
        ({"driver": ">=600"}, 3),
        ({"gpus": {"count": 8}}, 3),
        ({"gpus": {"name": "A100"}}, 3),
        ({"gpus": {"memory_gib": 100}}, 3),
    ],
)
def test_the_hardware_is_held_against_kitprobe_json(box, driver, kit, needs, status):
    box.write("kitprobe.json", needs)
    assert box.setup(*kit, UNPROVED, status=status)["written"] == (status == 0)
