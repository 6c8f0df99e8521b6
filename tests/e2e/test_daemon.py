"""The daemon's answer follows the machine."""

import json
import os
import shutil
import threading

import pytest
from sandbox import CPU
from serving import NO_KIT, Gate
from tools import wrapped_gcc

FOLLOWS_WITHIN = 5  # the poll comes once a minute, so only a notification is this prompt


@pytest.fixture
def installs(box):
    directory = box.directory / "installs"
    directory.mkdir()
    yield directory
    shutil.rmtree(directory)


def compilers_in(daemon, directory):
    return [one for one in daemon.report().get("compilers", []) if one["cxx"].startswith(str(directory))]


def test_report_and_readiness_follow_a_toolchain_that_is_added_broken_repaired_and_removed(box, serve, gcc8, installs):
    # A true copy: a new hard link changes the original's ctime, and so voids what other tests have cached.
    staged, prefix = box.directory / "staged", installs / "gcc"
    box.run("cp", "-R", "--reflink=auto", gcc8.parents[1], staged)
    daemon = serve(*CPU, "--compiler", prefix / "bin" / gcc8.name, "--search", installs)
    assert daemon.settled()["exit"] == 3 and not daemon.is_ready()

    staged.rename(prefix)
    daemon.until(lambda: compilers_in(daemon, prefix), FOLLOWS_WITHIN)
    daemon.until(daemon.is_ready)
    assert daemon.report().kit["compiler"].startswith(str(prefix))

    backend = next(prefix.glob("libexec/**/cc1plus"))
    backend.rename(box.directory / "backend")
    daemon.until(lambda: not daemon.is_ready(), FOLLOWS_WITHIN)
    daemon.until(lambda: not compilers_in(daemon, prefix)[0]["usable"], FOLLOWS_WITHIN)

    (box.directory / "backend").rename(backend)
    daemon.until(lambda: compilers_in(daemon, prefix)[0]["usable"], FOLLOWS_WITHIN)
    daemon.until(daemon.is_ready)

    box.script("assembler", "exit 1").replace(next(prefix.glob("bin/*-conda-linux-gnu-as")))
    daemon.until(lambda: not daemon.is_ready(), FOLLOWS_WITHIN)
    assert daemon.status("--wait", 120, status=1).kit["verdict"] == "failed"

    shutil.rmtree(prefix)
    daemon.until(lambda: not daemon.is_ready() and not compilers_in(daemon, prefix), FOLLOWS_WITHIN)
    daemon.until(lambda: daemon.report()["exit"] == 3 and "no-verdict" not in daemon.report().errors)


def test_a_header_that_breaks_ends_readiness_and_its_labels(box, serve):
    header, labels = box.write(box.directory / "forced.h", "\n"), box.directory / "labels"
    daemon = serve(*CPU, "--labels", labels, env={"CXXFLAGS": f"-include {header}"})
    assert daemon.status("--wait", 120).kit["verdict"] == "built"
    daemon.until(lambda: labels.exists() and "kitprobe.verdict=built" in labels.read_text())
    header.write_text("#error broken\n")
    daemon.until(lambda: not daemon.is_ready() and not labels.exists(), FOLLOWS_WITHIN)
    assert daemon.status("--wait", 120, status=1).kit["verdict"] == "failed"
    assert daemon.ask("/v1/presets").status == daemon.ask("/v1/env").status == 409
    header.write_text("\n")
    daemon.until(lambda: daemon.report().errors <= {"no-verdict"}, FOLLOWS_WITHIN)


def test_an_unrelated_install_is_reported_and_never_drops_readiness(box, serve, installs):
    daemon = serve(*CPU, "--compiler", shutil.which("g++"), "--search", installs)
    proofs = daemon.settled()["daemon"]["proofs"]
    before = len(daemon.log)
    (installs / "notes.txt").write_text("nothing of a kit's")
    wrapped_gcc(box, "installs/other")
    daemon.until(lambda: compilers_in(daemon, installs), FOLLOWS_WITHIN)
    assert daemon.settled(proofs + 1)["daemon"]["ready"]
    assert "not ready" not in daemon.log[before:]


def test_a_directory_that_never_stops_changing_does_not_hold_back_a_proof(serve, installs):
    daemon = serve(*NO_KIT, "--search", installs)
    daemon.settled()
    done = threading.Event()

    def churn():
        while not done.wait(0.002):
            (installs / "busy.log").write_text("more")

    writer = threading.Thread(target=churn)
    writer.start()
    try:
        for proofs in (2, 3):  # the first may start before the daemon has seen the writer
            assert daemon.ask("/v1/validate", "POST").status == 202
            daemon.until(lambda proofs=proofs: daemon.metric("proofs_total") >= proofs, 30)
    finally:
        done.set()
        writer.join()


def test_queries_are_answered_during_a_proof_and_requests_that_overlap_share_it(box, serve):
    gate = Gate(box)
    daemon = serve(*gate.flags)
    assert daemon.settled()["daemon"]["proofs"] == 1
    gate.shut()
    assert daemon.ask("/v1/validate", "POST").status == 202
    daemon.until(gate.holds_a_proof)
    assert [daemon.ask("/v1/validate", "POST").status for _ in range(5)] == [202] * 5
    for route in ("/", "/healthz", "/readyz", "/metrics", "/v1/report", "/v1/report?std=20", "/v1/presets", "/v1/env"):
        assert daemon.ask(route).status == 200, route
    assert daemon.report()["daemon"]["proving"]
    gate.open()
    state = daemon.settled(2)["daemon"]
    assert (state["proofs"], state["ready"]) == (2, True)


def test_a_compiler_that_changes_during_its_proof_is_not_called_ready(box, serve):
    gate = Gate(box)
    gate.shut()
    daemon = serve(*gate.flags)
    daemon.until(gate.holds_a_proof)
    os.utime(box.directory / "gated/bin/g++")
    gate.open()
    daemon.until(lambda: daemon.metric("proofs_total") >= 1)
    state = daemon.report()["daemon"]
    assert not state["ready"] or state["proofs"] > 1


def test_a_query_for_another_kit_is_not_answered_with_the_proof_of_this_one(serve):
    daemon = serve(*CPU)
    assert daemon.settled().kit["verdict"] == daemon.report("?std=17").kit["verdict"] == "built"
    other = daemon.report("?std=20")
    assert (other.kit["verdict"], other.errors, other["daemon"]["ready"]) == ("untested", {"no-verdict"}, False)
    assert json.loads(daemon.ask("/v1/presets?std=20").body)["verdict"] == "untested"
    assert daemon.ask("/v1/env?compiler=gcc@1").status == 409


def test_it_proves_again_at_each_interval_and_stays_ready(serve):
    daemon = serve(*CPU, "--interval", 0.5)
    daemon.until(daemon.is_ready)
    before, proofs = len(daemon.log), daemon.metric("proofs_total")
    daemon.until(lambda: daemon.metric("proofs_total") >= proofs + 2, 30)
    assert "not ready" not in daemon.log[before:]


def test_a_periodic_proof_is_put_off_while_a_job_uses_the_gpu(box, serve, gpus):
    job, queries = box.directory / "job", box.directory / "queries"
    box.env.update(STAND_IN_DRIVER_JOB=job, STAND_IN_DRIVER_PIDS=queries)
    daemon = serve(*gpus.bundle(), "--interval", 0.2, "--poll", 0.2)
    daemon.until(daemon.is_ready)
    job.touch()
    daemon.until(lambda: daemon.metric("proof_postponed") and not daemon.metric("proving"))
    proofs, asked = daemon.metric("proofs_total"), len(queries.read_text().split())
    daemon.until(lambda: len(queries.read_text().split()) >= asked + 3)
    assert daemon.metric("proofs_total") == proofs
    line = daemon.ask("/readyz").body.decode()
    assert "put off" in line and " s old" in line
    job.unlink()
    daemon.until(lambda: daemon.metric("proofs_total") > proofs, 30)


@pytest.mark.parametrize(("mode", "is_ready"), [((), False), (("--gpu", "auto"), True), (("--gpu", "off"), True)])
def test_with_no_gpu_it_is_ready_only_when_told_that_none_is_needed(serve, no_gpu, cuda12, gcc8, mode, is_ready):
    daemon = serve("--cuda", cuda12, "--compiler", gcc8, "--arch", "80", *mode)
    report = daemon.status("--wait", 300, status=0 if is_ready else 3)
    assert (report.kit["verdict"], daemon.is_ready()) == ("built", is_ready)
    assert report.errors == (set() if is_ready else {"gpu-missing"})


def test_a_configuration_that_breaks_ends_readiness_until_it_is_repaired(box, serve):
    box.write("kitprobe.json", {"cuda": "none"})
    daemon = serve()
    daemon.until(daemon.is_ready)
    box.write("kitprobe.json", "{")
    daemon.until(lambda: not daemon.is_ready(), FOLLOWS_WITHIN)
    assert daemon.status("--wait", 60, status=2).errors == {"file-invalid"}
    box.write("kitprobe.json", {"cuda": "none"})
    daemon.until(daemon.is_ready)
