"""A proof with checks left out says so wherever its verdict is shown, and a whole one does not."""

import json

import pytest
from runners import Job
from sandbox import BINARY

SKIP = {"skip": [{"check": "fp16", "reason": "ours"}]}


@pytest.fixture(params=[True, False], ids=["partial", "whole"])
def is_partial(box, request):
    box.write("kitprobe.json", SKIP if request.param else {})
    return request.param


@pytest.mark.parametrize("mode, verdict", [("require", "proven"), ("off", "built")])
def test_the_daemon_tells_every_client(box, serve, gpus, cuda_kit, is_partial, mode, verdict):
    labels = box.directory / "labels"
    daemon = serve(*cuda_kit, "--gpu", mode, "--labels", labels)
    report = daemon.status("--wait", 300)
    daemon.until(labels.exists)
    lines = labels.read_text().splitlines()
    assert report.kit["verdict"] == verdict and f"feature.node.kubernetes.io/kitprobe.verdict={verdict}" in lines

    texts = {route: daemon.ask(route).body.decode() for route in ("/readyz", "/")}
    texts["status"] = box.text("status", "--socket", daemon.socket).stdout
    said = {place: "in part" in text for place, text in texts.items()}
    for route in ("/v1/report", "/v1/presets", "/v1/env"):
        said[route] = json.loads(daemon.ask(route).body).get("partial", False)
    assert said == dict.fromkeys(said, is_partial)
    assert f"feature.node.kubernetes.io/kitprobe.partial={json.dumps(is_partial)}" in lines
    assert daemon.metric("partial") == is_partial


@pytest.mark.parametrize("command", ["setup", "validate"])
def test_a_github_step_tells_later_steps_and_its_reader(box, gpus, cuda_kit, is_partial, command):
    job, page = Job(box), box.directory / "page.html"
    job.step(BINARY, command, *cuda_kit, "--html", page)
    assert (job.outputs["verdict"], job.outputs.get("partial")) == ("proven", json.dumps(is_partial))
    assert ("in part" in job.summary, "in part" in page.read_text()) == (is_partial, is_partial)


@pytest.mark.parametrize("flag", ["--only", "--skip"])
def test_a_flag_makes_a_bundles_proof_partial_too(box, gpus, flag):
    job = Job(box)
    job.step(BINARY, "validate", *gpus.bundle(), flag, "launch")
    assert (job.outputs["verdict"], job.outputs.get("partial")) == ("proven", "true")


def test_the_action_hands_the_output_on(box, gpus, cuda12, gcc8, is_partial):
    outputs = Job(box).uses_action({"kitprobe": BINARY, "cuda": cuda12, "compiler": gcc8, "arch": "80"})
    assert (outputs["verdict"], outputs.get("partial")) == ("proven", json.dumps(is_partial))
