"""A warm validate starts its GPU checks before it knows that it wants them. That must never change a result."""

import pytest


@pytest.fixture
def validate(box, gpus, cuda_kit, own_cache):
    """Validates once, and gives a function that does so again, and also returns how often GPU checks were started."""
    record = box.directory / "starts"
    box.env["STAND_IN_DRIVER_RUNS"] = record

    def again(*words, **options):
        record.write_text("")
        return box.validate(*cuda_kit, *words, **options), len(record.read_text().splitlines())

    gpus.set("healthy", "exclusive")
    assert again()[0].kit["verdict"] == "proven"
    return again


def test_the_checks_run_anew_once_on_each_gpu_and_nothing_runs_that_was_not_asked_for(box, gpus, validate):
    report, starts = validate()
    assert (report.kit["verdict"], report.was_cached, starts) == ("proven", True, 2)
    assert validate("--gpu", "off")[1] == 0

    # The checks start even though the query for the GPUs never answers, and their passing is no proof.
    report, starts = validate("--timeout", "1", env={"STAND_IN_DRIVER": "hang"}, status=1)
    assert (report.errors, starts) == ({"driver-unresponsive"}, 2) and report.kit["verdict"] != "proven"

    validate()
    gpus.set("healthy", "error=0")
    assert validate(status=1)[0].errors == {"wrong-result"}

    gpus.set("healthy", "exclusive")
    validate()
    gpus.set("healthy", "exclusive", "error=0")
    assert "GPU 2" in validate(status=1)[0].says("wrong-result")
