"""Each GPU has a state of its own in the daemon, and a fault is remembered."""

import json
import resource
import shutil

import pytest
from gpus import WRONG_ANSWER, address_of, uuid_of
from sandbox import REPOSITORY


def states(report):
    return [gpu["state"] for gpu in report["daemon"]["gpus"]]


@pytest.fixture
def start(serve, gpus):
    bundle = gpus.bundle()
    return lambda *flags, **options: serve(*bundle, "--poll", 0.2, *flags, **options)


def test_a_job_on_one_gpu_does_not_keep_a_broken_idle_one_ready(start, gpus):
    gpus.set("healthy", "healthy", "healthy")
    daemon = start("--interval", 1)
    daemon.until(daemon.is_ready)
    gpus.set("job", "healthy", "healthy")
    daemon.until(lambda: daemon.metric("proof_postponed"))
    before = gpus.runs()
    gpus.set("job", "healthy", WRONG_ANSWER)
    daemon.until(lambda: not daemon.is_ready())
    assert states(daemon.report()) == ["proven", "proven", "failed"]
    assert 0 not in gpus.used_since(before)


def test_a_gpu_that_was_never_free_makes_the_proof_partial_until_it_is(start, gpus):
    gpus.set("job", "job")
    daemon = start()
    assert daemon.status("--wait", 120, status=3).errors == {"gpu-busy"}
    gpus.set("job", "healthy")
    daemon.until(daemon.is_ready)
    assert (states(daemon.report()), daemon.metric("partial"), gpus.used_since()) == (["unproved", "proven"], 1, {1})
    before = gpus.runs()
    gpus.set("healthy", "healthy")
    daemon.until(lambda: not daemon.metric("partial"))
    assert gpus.used_since(before) == {0} and daemon.metric("failures_total") == 0


def test_a_job_that_only_a_check_can_see_is_no_fault_and_is_tried_once_a_poll(start, gpus):
    gpus.set("healthy", "error=46")
    daemon = start("--poll", 600)
    report = daemon.settled()
    assert (report["exit"], report["daemon"]["gpus"][1]["busy"]) == (0, True)
    assert daemon.status("--fresh")["daemon"]["proofs"] == 2


@pytest.mark.parametrize("builds", [False, True])
def test_a_restart_keeps_the_proof_of_a_busy_node(serve, gpus, cuda_kit, builds):
    flags = cuda_kit if builds else gpus.bundle()
    gpus.set("healthy", "healthy")
    daemon = serve(*flags)
    first = daemon.status("--wait", 300)
    daemon.stop()
    gpus.set("job", "job")
    before = gpus.runs()
    daemon = serve(*flags)
    for report in (daemon.status("--wait", 300), daemon.settled()):
        assert (report["exit"], report.kit["verdict"], report.checks) == (0, "proven", first.checks)
        assert report["daemon"]["proved_at"] == first["daemon"]["proved_at"]
    assert gpus.runs() == before
    assert daemon.log.count("not ready") == 1  # until its first scan


@pytest.mark.parametrize("change", ["driver", "config", "gpus", "damage"])
def test_a_restart_drops_the_proof_if_anything_under_it_has_changed(box, start, gpus, change):
    daemon = start()
    daemon.until(daemon.is_ready)
    daemon.stop()
    gpus.set(*["job"] * (2 if change == "gpus" else 1))
    if change == "config":
        box.write("kitprobe.json", {"gpus": {"count": 1}})
    if change == "damage":
        saved = next(box.directory.rglob("proof.json"))
        saved.write_text(saved.read_text().replace('"results"', '"other"'))
    daemon = start(env={"STAND_IN_DRIVER_VERSION": "590.1"} if change == "driver" else {})
    assert daemon.status("--wait", 120, status=3).errors == {"gpu-busy"}


@pytest.mark.parametrize(
    "fault, code",
    [
        (WRONG_ANSWER, "wrong-result"),
        ("error=719", "cuda-error"),
        ("stuck", "check-timeout"),
        ("ecc=1", "ecc-errors"),
        ("lost", "gpu-lost"),
    ],
)
def test_a_fault_is_latched_across_a_restart_until_it_is_cleared(start, gpus, fault, code):
    gpus.set("healthy", "healthy", "healthy")
    daemon = start("--timeout", 5)
    daemon.until(daemon.is_ready)
    gpus.set("healthy", fault, "healthy")
    assert code in daemon.status("--fresh", status=1).errors
    daemon.until(lambda: "fault-latched" in daemon.report().codes)
    gpus.set("healthy", "healthy", "healthy")
    before = gpus.runs()
    assert code in daemon.status("--fresh", status=1).errors
    daemon.stop()

    daemon = start()
    assert daemon.ask("/readyz").status == 503
    report = daemon.settled()
    assert (report.errors, report.finding(code)["gpus"], report.kit["verdict"]) == ({code}, [uuid_of(1)], "built")
    assert f"GPU 1 at {address_of(1)} ({code})" in daemon.ask("/readyz").body.decode()
    assert 1 not in gpus.used_since(before)

    report = daemon.status("--clear")
    assert (states(report), report["daemon"]["failures"]) == (["proven"] * 3, 1)
    assert [entry["finding"]["code"] for entry in report["daemon"]["history"]] == [code, "fault-latched"]


def test_clearing_does_not_resume_a_gpu_that_is_still_faulty_or_cannot_be_proved(start, gpus):
    gpus.set("healthy", WRONG_ANSWER)
    daemon = start()
    daemon.status("--wait", 120, status=1)
    assert daemon.status("--clear", status=1)["daemon"]["failures"] == 2
    gpus.set("healthy", "job")
    assert daemon.status("--clear", "--wait", 3, status=3).errors == {"no-verdict"}
    daemon.stop()
    daemon = start()
    assert "since its faults were cleared" in daemon.settled().says("no-verdict")
    gpus.set("healthy", "healthy")
    daemon.until(daemon.is_ready)


def test_xids_fail_warn_or_are_the_applications_own_and_nothing_listens_while_a_reset_is_due(start, gpus):
    gpus.set("job", "healthy")
    daemon = start()
    daemon.until(lambda: daemon.is_ready() and gpus.has_listener())
    for xid in (13, 31, 43, 94, 94):
        gpus.raise_xid(0, xid)
    daemon.until(lambda: "xid-reported" in daemon.report().codes)
    assert daemon.is_ready()
    gpus.raise_xid(0, 119)
    daemon.until(lambda: not daemon.is_ready() and not gpus.has_listener())
    messages = [entry["finding"]["message"] for entry in daemon.report()["daemon"]["history"]]
    assert messages == ["GPU 0 had Xid 94.", "GPU 0 had Xid 119: its system processor timed out."]
    gpus.set("healthy", "healthy")
    daemon.status("--clear")
    daemon.until(gpus.has_listener)


def test_throttling_that_must_fail_is_not_latched_and_an_allowed_fault_is_released(box, start, gpus):
    box.write("kitprobe.json", {"fail_on": ["gpu-throttled"]})
    daemon = start()
    daemon.until(daemon.is_ready)
    for line, is_ready in (("throttled", False), ("healthy", True), ("remap-pending", False)):
        gpus.set(line)
        daemon.until(lambda is_ready=is_ready: daemon.is_ready() == is_ready)
    box.write("kitprobe.json", {"allow": ["row-remap-pending"]})
    daemon.until(daemon.is_ready)
    assert daemon.metric("failures_total") == 2


def test_fresh_waits_for_a_proof_that_began_after_it_asked(start, gpus):
    daemon = start()
    daemon.settled()
    gpus.set("stuck")
    assert daemon.status("--fresh", "--wait", 1, status=3).errors == {"no-verdict"}


def test_the_metrics_join_on_the_uuid_and_the_page_leads_with_the_gpus(start, gpus):
    gpus.set("healthy", "job ecc=1")
    daemon = start(env={"KITPROBE_HOST_NAME": "node<7>"})
    daemon.settled()
    metrics = daemon.ask("/metrics").body.decode().splitlines()
    assert {
        f'kitprobe_gpu_identity_info{{gpu="1",UUID="{uuid_of(1)}",pci_bus_id="00000000:2B:00.0"}} 1',
        f'kitprobe_gpu_proven{{UUID="{uuid_of(0)}"}} 1',
        f'kitprobe_gpu_proven{{UUID="{uuid_of(1)}"}} 0',
        f'kitprobe_gpu_busy{{UUID="{uuid_of(1)}"}} 1',
        f'kitprobe_gpu_fault{{UUID="{uuid_of(1)}",code="ecc-errors"}} 1',
        'kitprobe_gpu_info{gpu="0",name="Stand-in H100",compute_capability="9.0"} 1',
        'kitprobe_check_status{check="launch",gpu="0",status="passed"} 1',
    } <= set(metrics)
    header, rest = daemon.ask("/").body.decode().split("</header>\n")
    assert "node&lt;7&gt;" in header and rest.startswith('<div class="wide gpus">') and "<h2>History" in rest


def test_the_state_of_the_first_format_opens(box, start):
    state = shutil.copytree(REPOSITORY / "tests/samples/state-1", box.directory / "state")
    report = start("--state", state).settled()
    assert (report.errors, report["daemon"]["failures"], len(report["daemon"]["history"])) == ({"wrong-result"}, 1, 1)


@pytest.mark.parametrize("text", ["", '{"format": 1, "faults": ', json.dumps({"format": 2, "faults": []})])
def test_a_record_of_a_fault_that_cannot_be_read_stays_latched(box, start, text):
    box.write(box.directory / f"state/fault-{uuid_of(0)}.json", text)
    daemon = start("--state", box.directory / "state")
    assert "cannot be read" in daemon.settled().says("file-invalid")
    daemon.status("--clear")
    assert not list(box.directory.glob("state/fault-*"))


def test_a_damaged_bundle_or_an_unusable_state_directory_stops_the_start(box, gpus):
    bundle = gpus.bundle()
    assert box.kitprobe("serve", *bundle, "--state", bundle[1] / "bin/checks", status=2).errors == {"file-unwritable"}
    box.write(bundle[1] / "bin/checks", "other")
    assert box.kitprobe("serve", *bundle, status=2).errors == {"bundle-damaged"}


def test_a_rate_under_the_baseline_ends_readiness(box, serve, gpus):
    bundle = gpus.bundle("full")
    good = box.validate(*bundle)
    next(check for check in good.kit["checks"] if check["name"] == "saxpy")["rate"] = 10
    daemon = serve(*bundle, "--baseline", box.write(box.directory / "good.json", good))
    assert daemon.status("--wait", 120, status=1).errors == {"rate-dropped"}


def test_a_wrong_answer_is_latched_while_another_gpu_still_holds_up_the_proof(start, gpus):
    gpus.set("healthy", "healthy")
    daemon = start("--timeout", 600)
    daemon.settled()
    gpus.set(WRONG_ANSWER, "stuck")
    daemon.ask("/v1/validate", "POST")
    daemon.until(lambda: not daemon.is_ready())
    assert daemon.metric("proofs_total") == 1
    daemon.stop()
    gpus.set("job", "healthy")
    assert start().settled().errors == {"wrong-result"}


@pytest.mark.parametrize("lines", [("healthy", "lost"), ("healthy",)])
def test_a_gpu_that_goes_while_the_daemon_is_down_is_latched_and_must_pass_if_it_returns(start, gpus, lines):
    gpus.set("healthy", "healthy")
    daemon = start()
    daemon.settled()
    daemon.stop()
    gpus.set(*lines)
    daemon = start()
    gone = daemon.settled()["daemon"]["gpus"][1]
    assert (gone["uuid"], gone["latched"], gone["listed"]) == (uuid_of(1), True, False)
    daemon.status("--clear", status=1 if "lost" in lines else 0)
    gpus.set("healthy", "job")
    daemon.until(lambda: "since its faults were cleared" in daemon.ask("/readyz").body.decode())


def test_fresh_does_not_pass_a_proof_that_found_fewer_gpus_than_the_last_scan(start, gpus):
    gpus.set("healthy", "healthy")
    daemon = start("--poll", 600)
    daemon.settled()
    gpus.set("healthy")
    assert daemon.status("--fresh", status=1).errors == {"gpu-lost"}


def test_a_fault_stays_latched_though_the_disk_is_full(start, gpus):
    daemon = start()
    daemon.until(lambda: daemon.is_ready() and gpus.has_listener())
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (0, 0))
    gpus.raise_xid(0, 48)
    daemon.until(lambda: "file-unwritable" in daemon.report().codes and not daemon.is_ready())
    daemon.stop()
    assert start().settled()["exit"] != 0


def test_a_lost_gpu_that_keeps_cuda_from_starting_is_the_only_one_latched(start, gpus):
    gpus.set("healthy", "healthy", "healthy")
    daemon = start()
    daemon.settled()
    daemon.stop()
    gpus.set("healthy", "lost", "healthy")
    report = start(env={"STAND_IN_DRIVER": 999}).settled()
    assert [gpu["uuid"] for gpu in report["daemon"]["gpus"] if gpu["latched"]] == [uuid_of(1)]


def test_a_daemon_with_the_gpus_off_takes_no_notice_of_their_faults(box, start):
    state = shutil.copytree(REPOSITORY / "tests/samples/state-1", box.directory / "state")
    daemon = start("--state", state, "--gpu", "off")
    daemon.until(daemon.is_ready)
    assert list(state.glob("fault-*"))
