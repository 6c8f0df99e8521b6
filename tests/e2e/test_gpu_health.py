"""What NVML reports of a GPU counts at every level, and kitprobe.json can move it to or from failing."""

import threading

import pytest
from gpus import BUSY, ECC_IN_A_CHECK, WRONG_ANSWER, address_of, uuid_of
from sandbox import BINARY
from tools import eventually

FAULTS = {
    "ecc=2": "ecc-errors",
    "remap-pending": "row-remap-pending",
    "sm=70 page-pending": "row-remap-pending",
    "remap-failed": "gpu-needs-replacement",
    "past-sram-limit": "gpu-needs-replacement",
    "recovery=1": "gpu-needs-reset",
    "recovery=2": "gpu-needs-reset",
}


@pytest.mark.parametrize("line, code", FAULTS.items())
def test_what_needs_a_reset_or_a_replacement_fails_the_quick_level_and_names_the_card(box, gpus, line, code):
    gpus.set("healthy", line)
    report = box.validate(*gpus.bundle(), status=1)
    assert (report.errors, report.kit["verdict"]) == ({code}, "built")
    assert report.finding(code)["gpus"] == [uuid_of(1)]
    assert "GPU 1" in report.says(code) and address_of(1) in report.says(code)


@pytest.mark.parametrize(
    "lines, warnings",
    [
        (("throttled", "healthy"), {"gpu-throttled"}),
        (("links=18 switch", "links=17 switch"), {"nvlink-down"}),
        (("links=18 switch", "links=0"), {"nvlink-down"}),
        (("links=12", "links=12", "links=0"), set()),  # a bridged pair, and a card with no bridge
        (("links=0", "links=0"), set()),
        (("links=18 switch", "links=0 mig=1"), set()),
        (("links=18", "links=6 sm=70"), set()),
        (("recovery=5",), set()),
    ],
)
def test_the_rest_warns_and_a_healthy_machine_is_silent(box, gpus, lines, warnings):
    gpus.set(*lines)
    report = box.validate(*gpus.bundle(), "--html", box.directory / "page.html")
    assert (report.kit["verdict"], report.codes - {"built-elsewhere"}) == ("proven", warnings)
    assert f'<header class="{"warn" if warnings else "good"}">' in (box.directory / "page.html").read_text()


def test_an_xid_under_the_full_levels_load_fails_it(box, gpus):
    gpus.set("healthy", "exclusive")  # whose checks take a while
    bundle = gpus.bundle("full", {f"slow-{number}": None for number in range(20)})

    def raise_xid():
        assert eventually(gpus.has_listener)
        gpus.raise_xid(1, 48)

    driver = threading.Thread(target=raise_xid)
    driver.start()
    report = box.validate(*bundle, status=1)
    driver.join()
    assert report.errors == {"xid-fault"} and "GPU 1 had Xid 48" in report.says("xid-fault")


def test_fail_on_and_allow_move_a_code_either_way(box, gpus):
    gpus.set("throttled", "remap-pending")
    box.write("kitprobe.json", {"allow": [" Row-Remap-Pending"]})
    report = box.validate(*gpus.bundle())
    assert (report.kit["verdict"], report.finding("row-remap-pending")["severity"]) == ("proven", "warning")
    box.write("kitprobe.json", {"allow": "row-remap-pending", "fail_on": ["gpu-throttled"]})
    report = box.validate(*gpus.bundle(), status=1)
    assert (report.kit["verdict"], report.errors) == ("built", {"gpu-throttled"})


def test_fail_on_takes_a_code_that_is_not_about_a_gpu(box, gpus):
    box.write("kitprobe.json", {"fail_on": ["built-elsewhere"]})
    assert box.validate(*gpus.bundle(), status=3).errors == {"built-elsewhere"}


def test_allow_never_hides_a_check_that_failed(box, gpus):
    gpus.set(ECC_IN_A_CHECK)
    box.write("kitprobe.json", {"allow": ["ecc-errors"]})
    assert box.validate(*gpus.bundle(), status=1).errors == {"ecc-errors"}


@pytest.mark.parametrize(
    "config, words",
    [
        ({"allow": ["wrong-result"]}, "cannot be allowed"),
        ({"fail_on": ["gpu-throtled"]}, '"gpu-throttled"?'),
        ({"allow": ["ecc-errors"], "fail_on": ["ecc-errors"]}, "in both"),
    ],
)
def test_a_rule_that_cannot_hold_is_refused(box, gpus, config, words):
    box.write("kitprobe.json", config)
    assert words in box.validate(*gpus.bundle(), status=2).says("file-invalid")


@pytest.mark.parametrize("fault", [WRONG_ANSWER, "error=719"])
def test_each_card_that_fails_where_another_passes_is_blamed(box, gpus, fault):
    gpus.set("healthy", fault, "healthy", fault)
    errors = [one for one in box.validate(*gpus.bundle(), status=1)["findings"] if one["severity"] == "error"]
    assert [one["gpus"] for one in errors] == [[uuid_of(1)], [uuid_of(3)]]
    assert all("passed on GPUs 0, 2, so another kit will not help" in one["fix"] for one in errors)


@pytest.mark.parametrize("other", [WRONG_ANSWER, "sm=100"])
def test_no_card_is_blamed_unless_the_same_machine_code_passed_elsewhere(box, gpus, other):
    gpus.set(WRONG_ANSWER, other)
    assert "Do not trust this kit" in box.validate(*gpus.bundle(), status=1).says("wrong-result")


def test_a_faulty_gpu_does_not_fail_its_neighbours_copies(box, gpus):
    gpus.set("healthy", WRONG_ANSWER, "healthy")
    report = box.validate(*gpus.bundle("full", {"peer-copy": "alone"}), status=1)
    assert {check["gpu"] for check in report.kit["checks"] if check["status"] == "failed"} == {1}


def test_the_first_hang_ends_that_gpus_checks(box, gpus):
    gpus.set("healthy", "stuck")
    report = box.validate(*gpus.bundle("full", {"memory": "idle", "peer-copy": "alone"}), "--timeout", 3, status=1)
    assert report.errors == {"check-timeout"}
    assert [check for gpu, check in gpus.runs() if gpu == 1] == ["launch"]
    assert len([check for gpu, check in gpus.runs() if gpu == 0]) == 4


@pytest.mark.parametrize("busy", ["job", "working", "mps=1"])
def test_free_gpus_runs_nothing_on_a_busy_one_and_says_which_to_use(box, gpus, busy):
    gpus.set(busy, "healthy", busy, "healthy")
    report = box.validate(*gpus.bundle("full", {"peer-copy": "alone"}), "--free-gpus", 2)
    assert (report.kit["verdict"], report["partial"], report.kit["spared_gpus"]) == ("proven", True, [0, 2])
    assert gpus.used_since() == {check["gpu"] for check in report.kit["checks"]} == {1, 3}
    assert f"CUDA_VISIBLE_DEVICES={uuid_of(1)},{uuid_of(3)}" in report.says("gpu-busy")


@pytest.mark.parametrize(
    "lines, status, code",
    [
        (("job", "healthy"), 3, "gpu-busy"),
        (("error=46", "healthy"), 3, "gpu-busy"),  # a job that only a check can see
        (("healthy",), 3, "requirement-unmet"),
        ((BUSY, "healthy", WRONG_ANSWER, "healthy"), 1, "wrong-result"),
        (("job ecc=1", "healthy", "healthy"), 1, "ecc-errors"),
    ],
)
def test_free_gpus_fails_with_too_few_or_with_any_fault(box, gpus, lines, status, code):
    gpus.set(*lines)
    assert box.validate(*gpus.bundle(), "--free-gpus", 2, status=status).errors == {code}


def test_wait_goes_on_once_enough_gpus_are_free(box, gpus):
    gpus.set("job", "job")
    with box.start(BINARY, "validate", *gpus.bundle(), "--free-gpus", 1, "--wait", 300) as process:
        while "Waiting for free GPUs: 0 of 1" not in process.stderr.readline():
            assert process.poll() is None
        gpus.set("job", "healthy")
        assert process.wait(120) == 0
    assert gpus.used_since() == {1}


def test_a_report_names_its_machine_and_each_gpus_address(box, gpus):
    gpus.set("healthy", "not-in-cuda job links=18")
    report = box.kitprobe("scan", env={"KITPROBE_HOST_NAME": "node7"})
    assert (report["host_name"], type(report.time)) == ("node7", int)
    assert [(gpu["pci_address"], gpu["index"], gpu["busy"]) for gpu in report["gpus"]] == [
        (address_of(0), 0, False),
        (address_of(1), 1, True),
    ]
    assert [gpu["health"]["active_links"] for gpu in report["gpus"]] == [None, 18]


def test_diff_tells_real_reports_apart_by_their_odd_gpu_and_not_by_their_host(box, gpus):
    for host, second in (("a", "healthy"), ("b", "job"), ("c", "remap-pending")):
        gpus.set("healthy", second)
        done = box.text("validate", *gpus.bundle(), "--json", status=None, env={"KITPROBE_HOST_NAME": f"node-{host}"})
        box.write(f"reports/{host}.json", done.stdout)
    usual, odd = box.kitprobe("diff", "reports", status=1)["groups"]
    assert len(usual["reports"]) == 2 and [gpu["uuid"] for gpu in odd["gpus"]] == [uuid_of(1)]
