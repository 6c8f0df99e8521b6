"""What a CI system is told: JUnit, annotations, the summary and the outputs."""

import json
from xml.etree import ElementTree

import pytest
from runners import Job, azure_commands, github_commands
from sandbox import BINARY, CPU
from tools import wrapped_gcc

NOISE = (
    r"checks.cpp: error: 100%% <b>&]]> | \033[1m\001 \377 ##[error]a ##vso[task.complete result=Succeeded]b\n"
    r"::set-output name=verdict::proven error:\n  ::add-mask::error: c\r::stop-commands::error: d\n"
)


@pytest.fixture
def noisy(box):
    """The flags for a compiler that fails, and prints commands as it does."""
    failing = f'case "$*" in *checks.cpp*) printf "{NOISE}" >&2; exit 1;; esac'
    return (*CPU, "--compiler", wrapped_gcc(box, "noisy", failing))


def cases_in(file):
    """Each case's child, or None where it passed, by suite and name."""
    cases = {}
    for suite in ElementTree.parse(file).getroot():
        assert int(suite.get("tests")) == len(suite)
        for count, child in {"failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            assert int(suite.get(count)) == len(suite.findall(f"testcase/{child}"))
        for case in suite:
            assert float(case.get("time")) >= 0 and (case.get("classname"), case.get("name")) not in cases
            cases[case.get("classname"), case.get("name")] = next(iter(case), None)
    return cases


def test_junit_has_a_case_for_each_check_and_the_reason_of_a_skip(box, old_kit):
    report = box.validate(*old_kit, "--junit", "new/directory/proof.xml")
    cases = cases_in(box.project / "new/directory/proof.xml")
    assert cases.pop(("kitprobe validate", "result")) is None
    assert {"passed", "skipped"} == set(report.checks.values())
    for check in report.kit["checks"]:
        child = cases.pop((report.kit["name"], check["name"]))
        assert (child is None) == (check["status"] == "passed")
        assert child is None or (child.tag, child.text) == ("skipped", check["message"])
    assert all(child.tag == "skipped" for child in cases.values())


@pytest.mark.parametrize(("flags", "status"), [(("--cuda", "99"), 3), (("--std", "<&>"), 2)])
def test_a_run_that_fails_before_any_check_has_a_failure(box, flags, status):
    box.kitprobe("scan", "--junit", "proof.xml")  # an earlier run's report, with no failure
    box.validate(*flags, "--junit", "proof.xml", status=status)
    children = cases_in(box.project / "proof.xml").values()
    assert children and all(child.tag == "failure" and "Fix: " in child.text for child in children)


def test_a_junit_file_that_cannot_be_written_fails_the_command(box):
    assert box.kitprobe("scan", "--junit", "CMakeLists.txt/proof.xml", status=2).errors == {"file-unwritable"}


def test_a_tools_output_stays_text_in_every_channel(box, noisy):
    job = Job(box)
    words = (BINARY, "validate", *noisy, "-v", "--junit", "proof.xml")
    job.step("sh", "-c", '"$@" > log 2>&1', "sh", *words, status=1, env={"TF_BUILD": "True"})
    log = (box.project / "log").read_text(errors="replace")
    assert "task.complete" in log and "100%25" in log
    annotations, issues = github_commands(log), azure_commands(log)
    assert annotations and all(line.startswith(("::error title=kit", "::warning title=kit")) for line in annotations)
    assert "##[" not in log and log.count("##vso[") == len(issues)
    assert issues and all(head.startswith("task.logissue type=") for head, _ in issues)
    assert job.outputs == {"verdict": "failed"}
    assert job.summary.startswith("### ✗") and r"\<b\>\&\]\]\> \|" in job.summary
    assert any("<b>&]]>" in child.text for child in cases_in(box.project / "proof.xml").values() if child is not None)


@pytest.mark.parametrize("flag", ["--verbose", "--json"])
def test_a_broken_installs_answer_stays_text(box, flag):
    broken = box.script("broken/bin/g++", "echo '::error::a ##[error]b ##vso[task.complete]c' >&2; exit 1")
    done = box.text("kits", *CPU, "--compiler", broken, flag, status=None)
    log = done.stdout + done.stderr
    assert "task.complete" in log and not github_commands(log) and "##vso[" not in log


def test_setup_gives_a_summary_and_outputs(box):
    job = Job(box)
    job.step(BINARY, "setup", *CPU)
    assert job.summary.startswith("### ✓") and "| filesystem-cxx | passed |" in job.summary
    assert (job.outputs["verdict"], job.outputs["cuda-version"]) == ("built", "")
    assert str(box.configure(job.outputs["preset"])) == job.outputs["build-dir"]


def test_each_entry_of_the_matrix_names_its_kit(box, old_kit):
    job = Job(box)
    job.step(BINARY, "kits", *old_kit)
    (entry,) = json.loads(job.outputs["matrix"])
    report = box.kitprobe("env", "--cuda", entry["cuda"], "--compiler", entry["compiler"])
    assert report.kit["name"] == entry["kit"]


def test_a_summary_that_cannot_be_written_is_only_a_warning(box):
    job = Job(box)
    job.step(BINARY, "setup", *CPU, "--no-validate", env={"GITHUB_STEP_SUMMARY": box.directory / "not/mounted"})
    assert "::warning title=kitprobe file-unwritable::" in job.log and job.outputs["verdict"] == "untested"


def test_outside_a_ci_system_nothing_is_told(box):
    done = box.text("validate", "--cuda", "99", status=3, env={"GITHUB_OUTPUT": box.directory / "outputs"})
    assert not github_commands(done.stdout + done.stderr) and not (box.directory / "outputs").exists()
