"""Toolkits that kitprobe lists and cannot prove. The trees are made up, after the vendors' scripts and reports."""

import json
import shutil

import pytest
from sandbox import CPU, UNPROVED


@pytest.fixture
def corex(box):
    box.write(box.directory / "corex/release-corex.txt", "Iluvatar CoreX SDK 4.4.0\n")
    box.script("corex/bin/clang++", "exit 1")
    banner = "nvcc: NVIDIA (R) Cuda compiler driver\\nCuda compilation tools, release 10.2, V10.2.89"
    box.put_first_on_path(box.script("corex/bin/nvcc", f"printf '{banner}\\n'").parent)
    return box.directory / "corex"


def test_corex_is_listed_and_neither_its_nvcc_nor_its_driver_is_taken_for_nvidias(box, corex, stand_in_driver):
    (corex / "lib64").mkdir()
    shutil.copy(stand_in_driver / "libcuda.so.1", corex / "lib64")
    report = box.kitprobe("scan", env={"LD_LIBRARY_PATH": corex / "lib64", "STAND_IN_DRIVER": "healthy"})
    listed = [one for one in report["vendor_toolkits"] if one["vendor"] == "iluvatar"]
    assert [(one["version"], one["root"]) for one in listed] == [("4.4.0", str(corex))]
    assert not any(str(corex) in one["nvcc"] for one in report["toolkits"])
    assert report["driver"] is None and report["gpus"] == []


def test_its_kit_gets_presets_and_an_environment_but_never_passes_for_proved(box, corex):
    report = box.setup("--backend", "corex")
    assert report.kit["name"].startswith("corex4.4-") and report.kit["verdict"] == "untested"
    assert report.finding("backend-unproved")["severity"] == "warning"
    box.configure()
    told = box.text("exec", "--", "sh", "-c", 'echo "$CUDA_HOME $LD_LIBRARY_PATH"', env={"LD_LIBRARY_PATH": ""})
    assert told.stdout.split() == [str(corex), f"{corex}/lib64"]
    for words in ((), ("--gpu", "off"), ("--gpu", "auto", "--all"), ("--gpu", "off", "--backend", "corex")):
        failed = box.validate(*words, status=3)
        assert "backend-unproved" in failed.errors and failed.kit["verdict"] == "untested"
    assert "backend-unproved" in box.kitprobe("bundle", "-o", "bundle", status=3).errors
    box.refused("backend-unproved", "--gpu", "require", status=3)
    box.refused("requirement-unmet", "--backend", "corex", "--arch", "80", status=3)


def test_lock_and_diff_notice_another_release(box, corex):
    box.write("locked.json", box.text("lock", "--backend", "corex", "--compiler", "gcc").stdout)
    before = box.kitprobe("scan", "--config", "locked.json")
    box.write(corex / "release-corex.txt", b"\xef\xbb\xbfILUVATAR COREX SDK  4.5.1 \r\n")
    after = box.kitprobe("scan", "--config", "locked.json", status=3)
    for name, report in (("before", before), ("after", after)):
        box.write(f"{name}.json", json.dumps({**report, "findings": []}))
    groups = box.kitprobe("diff", "before.json", "after.json", status=1)["groups"]
    assert groups[1]["differences"] == [{"part": "corex", "usual": "4.4.0", "found": "4.5.1"}]

    # A report from before kitprobe knew these vendors says nothing of them.
    older = {key: value for key, value in before.items() if not key.startswith("vendor_")}
    box.write("older.json", json.dumps(older))
    box.write("before.json", json.dumps(before))
    box.kitprobe("diff", "older.json", "before.json")


def test_the_daemon_reports_it_and_is_not_ready(box, corex, serve):
    daemon = serve("--backend", "corex", "--gpu", "off")
    report = daemon.settled()
    assert "backend-unproved" in [one["code"] for one in report["findings"]] and not report["daemon"]["ready"]
    assert str(corex) in [one["root"] for one in report["vendor_toolkits"]]


def test_no_toolkit_at_all_and_a_back_end_do_not_go_together(box, corex):
    box.refused("usage", *CPU, "--backend", "corex")
    box.write("kitprobe.json", {"backend": "corex"})
    assert box.setup(*CPU, UNPROVED).kit["backend"] is None
