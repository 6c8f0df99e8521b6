"""The memory check and the soak, on the stand-in driver's GPUs."""

import json
import signal

import pytest
from gpus import BUSY
from sandbox import BINARY, CPU, Report, report_schema
from tools import assert_no_process_is_left, eventually


@pytest.fixture
def bundle(gpus):
    return gpus.bundle("full", {"memory": "idle", "soak": "soak"})


def statuses_of(report, name):
    return [check["status"] for check in report.kit["checks"] if check["name"] == name]


def test_memory_says_how_much_it_tested_and_the_soak_is_absent_unless_asked_for(box, bundle):
    report = box.validate(*bundle)
    memory = next(check for check in report.kit["checks"] if check["name"] == "memory")
    assert (report.kit["verdict"], memory["tested_bytes"], memory["free_bytes"]) == ("proven", 78 << 30, 80 << 30)
    assert "soak" not in report.kit and "soak" not in report.checks
    assert "78.0 GiB, 97.5% of the free memory" in box.text("validate", *bundle).stdout


def test_memory_leaves_a_gpu_with_a_job_alone_and_says_so(box, gpus, bundle):
    gpus.set("healthy", "job")
    report = box.validate(*bundle)
    assert statuses_of(report, "memory") == ["passed", "skipped"]
    assert report.finding("gpu-busy")["severity"] == "warning" and "GPU 1" in report.says("gpu-busy")


def test_a_soak_loads_all_gpus_at_once_whatever_the_jobs_and_reads_their_sensors(box, gpus, bundle):
    gpus.set("healthy", "exclusive", "hot new-corrected=2")
    report = box.validate(*bundle, "--soak", "2s", "-j", 1)
    assert (report.kit["verdict"], statuses_of(report, "soak")) == ("proven", ["passed"] * 3)
    cool, _, hot = soaked = report.kit["soak"]["gpus"]
    times = [[point["seconds"] for point in gpu["rates"][0]["points"]] for gpu in soaked]
    assert max(map(min, times)) < min(map(max, times))
    assert (cool["rates"][0]["lowest"], cool["rates"][0]["peak"], cool["power"]["peak"]) == (600, 609, 650.5)
    assert (cool["temperature"]["peak"], cool["throttled_percent"], cool["new_corrected_errors"]) == (60, 0, 0)
    assert (hot["temperature"]["peak"], hot["new_corrected_errors"]) == (91, 2) and hot["throttled_percent"] > 0
    warnings = [finding for finding in report["findings"] if finding["severity"] == "warning"]
    assert {finding["code"] for finding in warnings} == {"gpu-throttled", "ecc-corrected"}
    assert all("GPU 2" in finding["message"] for finding in warnings)


def test_the_text_has_the_soaks_figures_and_a_log_gets_its_progress(box, bundle):
    done = box.text("validate", *bundle, "--soak", "1.5s", "--only", "soak")
    assert all(part in done.stdout for part in ("not throttled", "no new ECC errors", "TFLOP/s", "60.0 °C", "650.5 W"))
    assert "Soaking: 0s of 1s" in done.stderr


@pytest.mark.parametrize(
    "fault, code, status",
    [
        ("flips", "wrong-result", 1),
        ("hangs", "check-timeout", 1),
        ("new-ecc=1", "ecc-errors", 1),
        ("samples=0", "soak-incomplete", 3),
        (BUSY, "gpu-busy", 3),
    ],
)
def test_a_fault_of_one_gpu_fails_the_soak_and_the_other_goes_on(box, gpus, bundle, fault, code, status):
    gpus.set(fault, "healthy")
    report = box.validate(*bundle, "--soak", "1s", "--only", "soak", "--timeout", 2, status=status)
    assert (report.errors, statuses_of(report, "soak")[1]) == ({code}, "passed") and report.kit["verdict"] != "proven"
    assert [gpu["new_uncorrected_errors"] for gpu in report.kit["soak"]["gpus"]] == [int(code == "ecc-errors"), 0]


def test_hours_of_samples_neither_hit_the_output_limit_nor_swell_the_report(box, gpus, bundle):
    gpus.set("samples=50000")  # 4.4 MiB
    report = box.validate(*bundle, "--soak", "4h")
    assert report.kit["verdict"] == "proven" and report.kit["soak"]["requested_seconds"] == 4 * 3600
    assert len(json.dumps(report)) < 20000


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_soak_reports_is_no_pass_and_dies_of_the_signal(box, gpus, bundle, sent):
    gpus.set("healthy", "hangs")
    with box.start(BINARY, "validate", *bundle, "--soak", "2h", "--json", "--html", "page.html") as process:
        assert eventually(lambda: len(list(gpus.file.parent.glob("*.soaked-*"))) == 2)
        process.send_signal(sent)
        process.send_signal(sent)  # as timeout(1) does
        report = Report(json.loads(process.communicate(timeout=15)[0]))
    report_schema().validate(report)
    assert (process.returncode, report.errors, report.kit["verdict"]) == (-sent, {"soak-incomplete"}, "built")
    assert report.kit["soak"]["interrupted"] and statuses_of(report, "soak") == ["skipped"] * 2
    assert "The soak was interrupted" in (box.project / "page.html").read_text()
    assert_no_process_is_left(box)
    assert not list((box.directory / "tmp").iterdir())


def test_a_soak_that_cannot_run_is_no_pass(box, gpus, bundle):
    gpus.set()
    assert box.validate(*bundle, "--soak", "1s", "--gpu", "auto", status=3).errors == {"soak-incomplete"}
    gpus.set("healthy")
    released = box.validate(*gpus.bundle("full"), "--soak", "1s", status=3)
    assert (released.errors, released.kit["verdict"]) == ({"soak-incomplete"}, "built")
    assert "--level full" in box.validate(*gpus.bundle("quick"), "--soak", "1s", status=2).says("usage")


@pytest.mark.parametrize("duration", ["", "10", "0s", "0.5s", "1h30m", "1001h", "ten"])
def test_a_bad_duration_is_bad_usage(box, duration):
    assert "30s" in box.validate("--soak", duration, status=2).says("usage")


@pytest.mark.parametrize("flags", [("--level", "quick"), ("--gpu", "off"), CPU, ("--all",), ("--list",)])
def test_a_flag_that_rules_out_the_soak_is_bad_usage(box, flags):
    assert "--soak" in box.validate("--soak", "1s", *flags, status=2).says("usage")


@pytest.mark.parametrize("flags", [("--skip", "s*"), ("--only", "launch")])
def test_leaving_out_the_soak_that_was_asked_for_is_bad_usage(box, bundle, flags):
    assert flags[0] in box.validate(*bundle, "--soak", "1s", *flags, status=2).says("usage")
