"""lock, and what validate and diff say of a machine that has drifted from it."""

import json
import shutil

import pytest
from sandbox import CPU, UNPROVED, config_schema
from tools import gcc_that_cannot_build, nccl


def lock(box, *flags, **options):
    report = box.kitprobe("lock", *flags, **options)
    locked = json.loads(report["output"])
    config_schema().validate(locked)
    box.write("kitprobe.json", report["output"])
    return locked


def toolkit_like(box, real, version=None, without=None):
    """Links to every file of a real toolkit, around an nvcc of its own."""
    copy = box.directory / "other-cuda"
    box.run("cp", "-as", real, copy)
    nvcc = copy / "bin/nvcc"
    program = nvcc.read_bytes()
    nvcc.unlink()
    nvcc.write_bytes(program.replace(b"V12.4.131", version or b"V12.4.131"))
    nvcc.chmod(0o755)
    for file in copy.rglob(without) if without else ():
        file.unlink()
    return copy


def driver_alone(box, gcc):
    """A GCC that has lost all but its driver."""
    box.write(box.directory / "lone-gcc/bin/g++", gcc.read_bytes()).chmod(0o755)
    return box.directory / "lone-gcc"


def nccl_without_library(box):
    prefix = nccl(box, "hollow-nccl", "12.4")
    (prefix / "lib/libnccl.so.2").unlink()
    return prefix


def test_validate_and_diff_name_exactly_the_part_that_was_removed_upgraded_or_broken(box, cuda12, gcc8, gcc15, cmake4):
    parts = {"cuda": cuda12, "gcc": gcc8.parents[1], "cmake": cmake4.parents[1], "nccl": nccl(box, "nccl", "12.4")}

    def install(**changes):
        box.env["KITPROBE_SEARCH_PATH"] = ":".join(str(one) for one in {**parts, **changes}.values() if one)

    install()
    choice = ("--cuda", "12.4", "--compiler", "gcc@8", "--cmake", "4.4", "--with", "nccl@2.99", "--arch", "80")
    locked = lock(box, *choice, "--gpu", "off", UNPROVED)
    assert (locked["cuda"], locked["compiler"], locked["with"]) == ("12.4.131", "gcc@8.5.0", ["nccl@2.99.1"])
    assert box.validate().kit["verdict"] == "built"
    box.write("good.json", dict(box.kitprobe("scan")))

    wanted = {"cuda": locked["cuda"], "gcc": locked["compiler"], "cmake": locked["cmake"], "nccl": "nccl@2.99.1"}
    changes = [(part, lambda: None, None) for part in parts] + [
        ("cuda", lambda: toolkit_like(box, cuda12, version=b"V12.4.999"), "CUDA 12.4"),
        ("gcc", lambda: gcc15.parents[1], "15."),
        ("cmake", lambda: box.script("new-cmake/bin/cmake", "echo cmake version 4.99.0").parents[1], "4.99.0"),
        ("nccl", lambda: nccl(box, "new-nccl", "12.4", patch=2), "2.99.2"),
        ("cuda", lambda: toolkit_like(box, cuda12, without="cicc"), "cicc"),
        ("gcc", lambda: driver_alone(box, gcc8), "lone-gcc"),
        ("cmake", lambda: box.script("bad-cmake/bin/cmake", "exit 1").parents[1], "bad-cmake"),
        ("nccl", lambda: nccl_without_library(box), None),
    ]
    for part, make, found in changes:
        install(**{part: make()})
        errors = [one for one in box.validate(status=3)["findings"] if one["severity"] == "error"]
        errors = [one for one in errors if one["code"] != "tool-file-broken"]  # the root cause of the other
        assert len(errors) == 1, (part, errors)
        said = errors[0]["message"] + errors[0]["evidence"]
        assert (found == "cicc" or wanted[part] in said) and (found or "") in said, (part, said)

        box.write("drifted.json", dict(box.kitprobe("scan")))
        differences = box.kitprobe("diff", "good.json", "drifted.json", status=1)["groups"][1]["differences"]
        # A compiler that does not answer has no family, whatever is broken has a finding, and cuRAND is the toolkit's.
        beside_it = {"findings", "compiler"} | ({"curand"} if part == "cuda" else set())
        assert {one["part"] for one in differences} - beside_it == {part}, differences
        shutil.rmtree(box.directory / "other-cuda", ignore_errors=True)


def test_the_lock_of_a_whole_machine_names_each_install_once_and_is_met_there(box, cuda12, gcc8, gcc15):
    box.env["KITPROBE_SEARCH_PATH"] = f"{cuda12}:{toolkit_like(box, cuda12)}:{gcc8.parents[1]}:{gcc15.parents[1]}"
    locked = lock(box, UNPROVED, "--gpu", "off")
    scanned = box.kitprobe("scan", "--config", "kitprobe.json")
    kits = locked["kits"]
    assert {kit["cuda"] for kit in kits} - {"none"} == {one["version"] for one in scanned["toolkits"]}
    assert {kit["compiler"] for kit in kits} == {f"{one['family']}@{one['version']}" for one in scanned["compilers"]}
    assert len({json.dumps(kit) for kit in kits}) == len(kits)
    assert "cmake" in locked and not any("cmake" in kit for kit in kits)


def test_lock_prints_only_the_file_and_reads_none_of_the_projects(box):
    box.write("kitprobe.json", "")  # as `kitprobe lock > kitprobe.json` leaves it
    printed = box.text("lock", *CPU, "--compiler", "g++").stdout
    box.write("kitprobe.json", printed)
    assert json.loads(printed)["cuda"] == "none" and box.validate().kit["verdict"] == "built"


def test_a_kit_that_does_not_build_is_not_locked(box):
    done = box.text("lock", *CPU, "--compiler", gcc_that_cannot_build(box), status=1)
    assert done.stdout == "" and "out of luck" in done.stderr


def test_a_toolkit_that_refuses_the_compiler_is_left_out_with_a_warning(box, cuda12, gcc8):
    other = toolkit_like(box, cuda12, version=b"V12.4.999")
    box.env["KITPROBE_SEARCH_PATH"] = f"{cuda12}:{other}:{gcc8.parents[1]}"

    def left_out_and_locked():
        report = box.kitprobe("lock", "--compiler", gcc8, "--gpu", "off", UNPROVED)
        left_out = [one["evidence"] for one in report["findings"] if one["code"] == "kit-left-out"]
        return f"{other}/bin/nvcc" in left_out, "12.4.999" in report["output"]

    assert left_out_and_locked() == (False, True)
    for header in other.rglob("host_config.h"):
        text = header.read_text()
        header.unlink()
        header.write_text(text.replace("__GNUC__ > 13", "__GNUC__ > 7"))
    assert left_out_and_locked() == (True, False)


def test_the_lock_of_a_gpu_asks_for_that_gpu_and_driver(box, cuda12, gcc8, stand_in_driver, no_gpu):
    box.env["KITPROBE_SEARCH_PATH"] = f"{cuda12}:{gcc8.parents[1]}"
    with_gpu = {"LD_LIBRARY_PATH": stand_in_driver}
    locked = lock(box, "--cuda", "12.4", "--compiler", "gcc@8", UNPROVED, env=with_gpu)
    assert (locked["gpu"], locked["driver"]) == ("require", "580.1")
    assert locked["gpus"] == {"count": 1, "name": "Stand-in H100", "memory_gib": 80}
    box.kitprobe("scan", "--config", "kitprobe.json", env=with_gpu)
    assert "gpu-missing" in box.kitprobe("scan", "--config", "kitprobe.json", status=3).errors


def test_a_lock_made_with_no_gpu_warns_that_it_asks_for_none(box, cuda12, gcc8, no_gpu):
    box.env["KITPROBE_SEARCH_PATH"] = f"{cuda12}:{gcc8.parents[1]}"
    report = box.kitprobe("lock", "--cuda", "12.4", "--compiler", "gcc@8", UNPROVED)
    assert json.loads(report["output"])["gpu"] == "auto"
    assert ("gpu-missing", "warning") in [(one["code"], one["severity"]) for one in report["findings"]]
    box.write("kitprobe.json", report["output"])
    assert box.kitprobe("validate", "--gpu", "require", status=3).errors == {"gpu-missing"}


def test_lock_does_not_drop_a_requirement_that_the_machine_misses(box, cuda12, no_gpu):
    assert box.kitprobe("lock", "--cuda", cuda12, "--gpu", "require", UNPROVED, status=3).errors == {"gpu-missing"}


@pytest.mark.parametrize("flags", [("--config", "list.json"), ("project",)])
def test_lock_takes_no_list_of_kits_and_no_project(box, flags):
    box.write("list.json", {"cuda": "none", "kits": [{"std": 17}, {"std": 20}]})
    assert box.kitprobe("lock", *flags, UNPROVED, status=2).errors == {"usage"}
