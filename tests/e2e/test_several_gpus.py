"""A fault of one GPU fails the machine, whatever the other GPUs do and in whatever order they stand."""

import json

import pytest
from gpus import BUNDLE_CHECKS, BUSY, ECC_IN_A_CHECK, EXCLUSIVE, WRONG_ANSWER
from seeds import ROUNDS, generator

ECC_COUNT = "ecc=3"
LOST = ("lost", "lost-later", "not-in-cuda")
FAULTS = (BUSY, EXCLUSIVE, ECC_IN_A_CHECK, ECC_COUNT, WRONG_ANSWER, "error=209", "error=719", *LOST)
HARMLESS = ("healthy", "job", "no-permission")
BEST_TO_WORST = (0, 3, 1)


def passed_on(report):
    return {(check["gpu"], check["name"]) for check in report.kit["checks"] if check["status"] == "passed"}


def every_check_on(*ordinals):
    return {(ordinal, name) for ordinal in ordinals for name in BUNDLE_CHECKS}


def test_healthy_gpus_are_each_checked_and_proven(box, gpus):
    gpus.set("healthy", "job", "healthy", "healthy")
    report = box.validate(*gpus.bundle())
    assert (report.kit["verdict"], passed_on(report)) == ("proven", every_check_on(0, 1, 2, 3))
    assert len({gpu["uuid"] for gpu in report["gpus"]}) == 4


def test_a_check_that_needs_every_gpu_runs_alone_and_so_passes_in_exclusive_mode(box, gpus):
    gpus.set("exclusive", "exclusive", "exclusive")
    report = box.validate(*gpus.bundle("full", {"peer-copy": "alone"}), "-j", 3)
    assert report.kit["verdict"] == "proven" and {(gpu, "peer-copy") for gpu in range(3)} <= passed_on(report)
    undeclared = box.validate(*gpus.bundle("full", {"peer-copy": None}), "-j", 3, status=3)
    assert undeclared.errors == {"gpu-exclusive"}


@pytest.mark.parametrize("busy, code", [(BUSY, "gpu-busy"), (EXCLUSIVE, "gpu-exclusive")])
def test_a_busy_gpu_beside_a_healthy_one_exits_3(box, gpus, busy, code):
    gpus.set(busy, "healthy")
    report = box.validate(*gpus.bundle(), status=3)
    assert (report.errors, report.kit["verdict"], passed_on(report)) == ({code}, "built", every_check_on(1))


@pytest.mark.parametrize("level", ["quick", "full"])
@pytest.mark.parametrize("ecc", [ECC_IN_A_CHECK, ECC_COUNT])
@pytest.mark.parametrize("first", [BUSY, EXCLUSIVE, "healthy"])
def test_an_ecc_error_on_the_second_gpu_exits_1_and_names_it(box, gpus, first, ecc, level):
    gpus.set(first, ecc)
    report = box.validate(*gpus.bundle(level), status=1)
    assert "ecc-errors" in report.errors and "GPU 1" in report.finding("ecc-errors")["message"]
    assert report.kit["verdict"] != "proven"


@pytest.mark.parametrize("command", ["validate", "setup"])
@pytest.mark.parametrize(
    "fault, code", [(ECC_IN_A_CHECK, "ecc-errors"), (ECC_COUNT, "ecc-errors"), ("lost", "gpu-lost")]
)
def test_a_kit_that_is_built_here_meets_the_fault_behind_a_busy_gpu_too(box, gpus, cuda_kit, command, fault, code):
    gpus.set(BUSY, fault)
    before = box.files()
    assert code in box.kitprobe(command, *cuda_kit, status=1).errors
    assert box.files() == before


@pytest.mark.parametrize("lost", LOST)
@pytest.mark.parametrize("place", [0, 2])
def test_a_lost_gpu_exits_1_and_the_others_are_still_checked(box, gpus, lost, place):
    gpus.set(*(lost if index == place else "healthy" for index in range(3)))
    report = box.validate(*gpus.bundle(), status=1)
    assert report.errors == {"gpu-lost"} and report.kit["verdict"] != "proven"
    assert passed_on(report) == every_check_on(0, 1)


@pytest.mark.parametrize("fault, code", [(ECC_COUNT, "ecc-errors"), *((lost, "gpu-lost") for lost in LOST)])
def test_a_fault_that_the_full_levels_load_brings_on_exits_1_though_every_check_passed(box, gpus, fault, code):
    gpus.set("healthy", "healthy")
    gpus.set_after_checks_on(1, "healthy", fault)
    report = box.validate(*gpus.bundle("full"), status=1)
    assert (report.errors, report.kit["verdict"], passed_on(report)) == ({code}, "built", every_check_on(0, 1))


@pytest.mark.parametrize(
    "other, env",
    [
        ("no-permission", {}),
        ("mig not-in-cuda", {}),
        ("healthy", {"CUDA_VISIBLE_DEVICES": "0"}),
        (WRONG_ANSWER, {"CUDA_VISIBLE_DEVICES": "GPU-11111111-1111-1111-1111-111111111111"}),
    ],
)
def test_a_gpu_that_is_kept_from_this_process_is_not_lost(box, gpus, other, env):
    gpus.set("healthy", other)
    report = box.validate(*gpus.bundle(), env=env)
    assert (report.kit["verdict"], passed_on(report)) == ("proven", every_check_on(0))
    assert "gpu-lost" not in report.codes


@pytest.mark.parametrize("lost", ["lost", "lost-later"])
def test_a_lost_gpu_is_only_a_warning_while_all_of_cuda_visible_devices_are_there(box, gpus, lost):
    gpus.set("healthy", lost)
    report = box.validate(*gpus.bundle(), env={"CUDA_VISIBLE_DEVICES": "0"})
    assert (report.kit["verdict"], report.finding("gpu-lost")["severity"]) == ("proven", "warning")
    assert box.validate(*gpus.bundle(), env={"CUDA_VISIBLE_DEVICES": "0,1"}, status=1).errors == {"gpu-lost"}


@pytest.mark.parametrize("fault, code", [(ECC_COUNT, "ecc-errors"), ("lost", "gpu-lost"), ("lost-later", "gpu-lost")])
def test_the_daemon_sees_a_new_fault_at_its_next_poll_while_another_gpu_is_busy(serve, gpus, cuda_kit, fault, code):
    gpus.set("healthy", "healthy")
    daemon = serve(*cuda_kit, "--poll", 0.2)
    daemon.until(daemon.is_ready)
    gpus.set(BUSY, fault)
    daemon.until(lambda: not daemon.is_ready() and code in daemon.report().errors, 15)


def test_the_daemon_keeps_its_proof_for_a_busy_gpu_but_not_for_an_ecc_error_behind_it(serve, gpus, cuda_kit):
    gpus.set("healthy", "healthy")
    daemon = serve(*cuda_kit)

    def proved_again(*lines):
        proofs = daemon.settled()["daemon"]["proofs"]
        gpus.set(*lines)
        assert daemon.ask("/v1/validate", "POST").status == 202
        return daemon.settled(proofs + 1)

    assert proved_again(BUSY, "healthy")["daemon"]["ready"]
    report = proved_again(BUSY, ECC_IN_A_CHECK)
    assert (report["daemon"]["ready"], report["exit"]) == (False, 1)
    assert "GPU 1" in report.finding("ecc-errors")["message"]


def outcome_on(box, gpus, lines, level):
    gpus.set(*lines)
    report = json.loads(box.text("validate", *gpus.bundle(level), "--json", status=None).stdout)
    codes = {(finding["code"], finding["severity"]) for finding in report["findings"]}
    return report["exit"], report["kits"][0]["verdict"], codes


@pytest.mark.parametrize("case", range(12 * ROUNDS))
def test_the_order_of_the_gpus_changes_nothing(box, gpus, case):
    random = generator("order", case)
    lines = random.sample(FAULTS, random.randint(1, 3)) + random.choices(HARMLESS, k=random.randint(1, 2))
    level = random.choice(["quick", "full"])
    first = outcome_on(box, gpus, lines, level)
    assert first[0] != 0, lines
    for order in (lines[::-1], random.sample(lines, len(lines)), random.sample(lines, len(lines))):
        assert outcome_on(box, gpus, order, level) == first, (lines, order)


@pytest.mark.parametrize("case", range(6 * ROUNDS))
def test_one_more_faulty_gpu_never_improves_the_exit_status(box, gpus, case):
    random = generator("one more", case)
    lines, status = ["healthy"], 0
    for fault in random.sample(FAULTS, 4):
        lines.insert(random.randint(0, len(lines)), fault)
        before, status = status, outcome_on(box, gpus, lines, "quick")[0]
        assert status != 0 and BEST_TO_WORST.index(status) >= BEST_TO_WORST.index(before), lines
