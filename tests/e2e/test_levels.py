"""The full level, and narrowing a proof."""

import json

import pytest
from sandbox import CPU, REPOSITORY


def test_the_full_suite_builds_with_the_oldest_kit_and_each_check_has_a_planted_fault(box, old_kit):
    listed = box.text("validate", *old_kit, "--level", "full", "--list", "--timeout", "60").stdout.split()
    assert len(listed) == len(set(listed)) and {"launch", "copy", "gemm-bf16", "softmax", "memory"} <= set(listed)
    assert "soak" not in listed
    faults = [one for file in (REPOSITORY / "tests/gpu/faults").iterdir() for one in json.loads(file.read_text())]
    assert set(listed) - {fault["check"] for fault in faults} <= {"peer-copy"}
    for fault in faults:
        assert (REPOSITORY / "kernels" / fault["file"]).read_text().count(fault["from"]) == 1, fault


def test_listing_the_checks_fails_when_the_suite_cannot_start(box):
    header = box.write("abort.h", "#include <stdlib.h>\nstatic int stops = (abort(), 0);\n")
    box.project_presets({"name": "mine", "cacheVariables": {"CMAKE_CXX_FLAGS": f"-include {header}"}})
    assert box.validate("--preset", "mine", "--list", *CPU, status=1).errors == {"check-crashed"}


def test_a_narrowed_run_says_that_it_is_partial_and_why(box, old_kit):
    assert "partial" not in box.validate(*old_kit)
    rules = [{"check": "fp16", "cuda": "<12.5", "reason": "ours"}, {"check": "saxpy", "cuda": "13", "reason": "later"}]
    box.write("kitprobe.json", {"skip": rules})
    report = box.validate(*old_kit, "--skip", "memcpy-*")
    said = {check["name"]: check.get("message") for check in report.kit["checks"]}
    assert report["partial"] and report.kit["partial"]
    assert "ours" in said["fp16"] and "--skip" in said["memcpy-to-host"] and "left out" not in said["saxpy"]


def test_a_mistyped_name_or_no_check_left_is_bad_usage(box, old_kit):
    assert "sxapy" in box.validate(*old_kit, "--only", "launch,sxapy", status=2).says("usage")
    assert box.validate(*old_kit, "--skip", "*", status=2).errors == {"usage"}


def test_a_skip_needs_its_reason(box):
    box.write("kitprobe.json", {"skip": [{"check": "fp16"}]})
    assert "reason" in box.validate(*CPU, status=2).says("file-invalid")


def test_a_baseline_with_no_rates_is_refused(box):
    box.write("old.json", dict(box.kitprobe("scan")))
    assert "no rates" in box.validate(*CPU, "--baseline", "old.json", status=2).says("file-invalid")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_library_that_does_not_build_fails_and_the_other_checks_still_run(box, generator):
    prefix = box.directory / "onednn"
    box.write(prefix / "include/oneapi/dnnl/dnnl_version.h", "#define DNNL_VERSION_MAJOR 3\n")
    box.write(prefix / "include/dnnl.h", "#error cut short\n")
    box.write(prefix / "lib/libdnnl.so", "")
    report = box.validate(*CPU, "--with", "onednn", "-G", generator, status=1, env={"DNNL_ROOT": prefix})
    assert "cut short" in report.says("build-failed")
    assert (report.kit["verdict"], report.checks["filesystem-cxx"]) == ("failed", "passed")
