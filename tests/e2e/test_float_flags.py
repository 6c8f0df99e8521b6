"""A preset's floating-point flags are read from the real build, and reach the checks. Nothing else can set them."""

import json

import pytest


def flags_given_to_checks(box, *words, env=None):
    record = box.directory / "given"
    record.unlink(missing_ok=True)
    report = box.validate(*words, env={"STAND_IN_DRIVER_RUNS": record, **(env or {})})
    assert report.kit["verdict"] == "proven"
    return report, set(record.read_text().splitlines())


def test_a_variable_of_the_users_loosens_no_check(box, gpus, cuda_kit):
    report, given = flags_given_to_checks(box, *cuda_kit, env={"KITPROBE_FLOAT_FLAGS": "--use_fast_math"})
    assert given == {""} and "relaxed-math" not in report.codes


@pytest.mark.parametrize("as_bundle", [False, True], ids=["build", "bundle"])
def test_flags_are_noted_however_they_are_spelled_and_set(box, gpus, cuda_kit, as_bundle):
    box.env["NVCC_APPEND_FLAGS"] = "-use_fast_math --fmad false --prec-sqrt true"
    expected = "--use_fast_math -ftz=true -prec-div=false -fmad=false"
    words = (*cuda_kit, "--arch", "90")
    if as_bundle:
        box.kitprobe("bundle", "-o", box.directory / "bundle", *words)
        assert (
            json.loads((box.directory / "bundle/kitprobe-bundle.json").read_text())["float_flags"] == expected.split()
        )
        del box.env["NVCC_APPEND_FLAGS"]
        words = ("--bundle", box.directory / "bundle")
    report, given = flags_given_to_checks(box, *words)
    assert given == {expected}
    assert report.finding("relaxed-math")["severity"] == "note" and expected in report.says("relaxed-math")
