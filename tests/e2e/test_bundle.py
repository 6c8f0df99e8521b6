"""A suite that is built in one place and run in another."""

import json
import shutil

import pytest
from sandbox import CPU
from tools import gcc_that_cannot_build

MANIFEST = "kitprobe-bundle.json"
OFF = ("--gpu", "off")


def test_a_bundle_runs_moved_and_read_only_with_no_compiler_no_cache_and_no_modes(box, old_kit):
    made = box.kitprobe("bundle", *old_kit, "-o", "made")
    assert (made["bundle"]["kit"], made["bundle"]["architectures"]) == ("cuda12.4-gcc8", ["80"])
    moved = (box.project / "made").rename(box.directory / "moved here")
    for path in moved.rglob("*"):
        path.chmod(0o555 if path.is_dir() else 0o444)
    before = {path: path.stat().st_ctime_ns for path in moved.rglob("*")}

    # A program must find its own libraries beside it, and not in the cache that built it.
    bare = {"PATH": "/nowhere", "KITPROBE_CACHE_DIR": box.directory / "new cache"}
    for program in (moved / "bin").iterdir():
        assert str(box.env["KITPROBE_CACHE_DIR"]) not in box.run("readelf", "-d", program).stdout
    report = box.validate("--bundle", moved, *OFF, env=bare)
    of_the_build = {"configure", "build", "identity"}
    assert report.checks == {name: status for name, status in made.checks.items() if name not in of_the_build}
    assert report.kit["verdict"] == "built" and "12.4" in report.says("built-elsewhere")
    assert before == {path: path.stat().st_ctime_ns for path in moved.rglob("*")}
    (moved / "bin").chmod(0o755)


def test_a_bundle_replaces_an_earlier_one_and_keeps_what_was_put_beside_it(box, old_kit):
    box.kitprobe("bundle", *old_kit, "-o", "out")
    box.write("out/notes.txt", "mine")
    box.write("out/bin/mine.sh", "mine")
    box.kitprobe("bundle", *CPU, "-o", "out")
    listed = json.loads((box.project / "out" / MANIFEST).read_text())["files"]
    assert {path.name for path in (box.project / "out/bin").iterdir()} == {*listed, "mine.sh"}
    assert box.files()["out/notes.txt"] == b"mine"
    assert box.validate("--bundle", "out", *OFF).kit["name"].startswith("cpu-")


def test_a_bundle_with_no_cuda_is_never_proven(box, stand_in_driver):
    box.kitprobe("bundle", *CPU, "-o", "out")
    report = box.validate("--bundle", "out", status=3, env={"LD_LIBRARY_PATH": stand_in_driver})
    assert report.kit["verdict"] == "built"


@pytest.mark.parametrize("output", [".", "CMakeLists.txt", "linked"])
def test_an_output_that_is_no_bundle_is_left_alone(box, sample_bundle, output):
    box.write("tools/checks", "mine")
    box.write(f"linked/{MANIFEST}", (sample_bundle / MANIFEST).read_bytes())
    (box.project / "linked/bin").symlink_to("../tools")
    before = box.files()
    assert box.kitprobe("bundle", *CPU, "-o", output, status=2).errors == {"usage"}
    assert box.files() == before


def test_a_kit_that_fails_leaves_the_earlier_bundle(box, sample_bundle):
    before = box.files()
    box.kitprobe("bundle", *CPU, "--compiler", gcc_that_cannot_build(box), "-o", sample_bundle, status=1)
    assert box.files() == before


def test_the_bundle_of_format_1_is_proven_on_a_gpu_and_fails_with_its_check(box, sample_bundle, stand_in_driver):
    box.env["LD_LIBRARY_PATH"] = stand_in_driver
    report = box.validate("--bundle", sample_bundle)
    assert report.kit["verdict"] == "proven" and set(report.checks) == {"runtime", "copy", "copy-memcpy"}
    assert report["bundle"]["level"] == "full"
    failed = box.validate("--bundle", sample_bundle, status=1, env={"SAMPLE_FAULT": "a wrong byte"})
    assert "a wrong byte" in failed.says("wrong-result")


def test_a_bundle_is_not_proven_with_no_gpu(box, sample_bundle, no_gpu):
    assert box.validate("--bundle", sample_bundle, status=3).errors == {"gpu-missing"}


def test_a_bundle_is_held_against_the_hardwares_requirements_and_a_baseline(box, sample_bundle, stand_in_driver):
    box.env["LD_LIBRARY_PATH"] = stand_in_driver
    box.write("old.json", json.dumps(box.validate("--bundle", sample_bundle)).encode("utf-16"))
    slow = box.validate("--bundle", sample_bundle, "--baseline", "old.json", status=1, env={"SAMPLE_RATE": 2000})
    assert slow.errors == {"rate-dropped"}
    assert [check["baseline"] for check in slow.kit["checks"] if check["name"] == "copy"] == [2600]

    box.write("kitprobe.json", {"cmake": ">=3.21", "gpus": {"count": 2}})
    report = box.validate("--bundle", sample_bundle, status=3)
    assert "2 GPUs" in report.says("requirement-unmet") and "requirement-not-checked" in report.codes


def test_the_flags_that_choose_a_kit_are_refused_with_a_bundle(box, sample_bundle):
    assert box.validate("--bundle", sample_bundle, "--arch", "90", status=2).errors == {"usage"}


def rewrite(file, old, new):
    assert old in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old, new))


DAMAGES = {
    "a byte changed": lambda bundle: rewrite(bundle / "bin/checks", b"2600", b"2601"),
    "line ends converted": lambda bundle: rewrite(bundle / "bin/checks", b"\n", b"\r\n"),
    "a program emptied": lambda bundle: (bundle / "bin/checks").write_bytes(b""),
    "a program gone": lambda bundle: (bundle / "bin/checks").unlink(),
    "the manifest gone": lambda bundle: (bundle / MANIFEST).unlink(),
    "the manifest cut short": lambda bundle: rewrite(bundle / MANIFEST, b"\n}", b""),
    "the manifest emptied": lambda bundle: (bundle / MANIFEST).write_text("{}"),
    "the manifest edited": lambda bundle: rewrite(bundle / MANIFEST, b'"90"', b'"100"'),
    "everything gone": shutil.rmtree,
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_bundle_is_refused_before_anything_runs(box, sample_bundle, damage):
    DAMAGES[damage](sample_bundle)
    report = box.validate("--bundle", sample_bundle, *OFF, status=2)
    assert report.errors == {"bundle-damaged"} and not report["kits"]


def test_a_bundle_of_a_later_format_asks_for_an_update(box, sample_bundle):
    rewrite(sample_bundle / MANIFEST, b'"format": 1', b'"format": 2')
    assert "Update" in box.validate("--bundle", sample_bundle, *OFF, status=2).says("file-invalid")
