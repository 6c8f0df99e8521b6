"""Disks, permissions, links, caches and clocks that are not as they should be."""

import os
import random
import shutil
from pathlib import Path

import pytest
from sandbox import BINARY, CPU, UNPROVED, USER_PRESETS
from serving import NO_KIT
from tools import accident, logged

QUICK = (*CPU, UNPROVED)
MINE = {"version": 3, "configurePresets": [{"name": "mine"}]}
YEAR = 365 * 86400


@pytest.mark.parametrize("was_set_up", [False, True])
def test_a_disk_that_fills_at_any_write_of_setup_leaves_the_project_as_it_was(mounts, was_set_up):
    mounts.project = mounts.from_outside / "project"
    mounts.write(USER_PRESETS, MINE)
    words = ("setup", mounts.disk / "project", *QUICK)
    if was_set_up:
        mounts.text(*words)
    before = mounts.files()
    for pages in range(100):
        mounts.leave_free(pages)
        done = mounts.text(*words, "--std", 20, status=None)
        if done.returncode == 0:
            break
        assert done.returncode == 2 and "No space left" in done.stdout + done.stderr
        assert mounts.files() == before
    assert pages > 0 and "kitprobe" in mounts.presets()


def test_a_full_disk_under_the_cache_stops_a_proof_with_that_cause_and_nothing_else(mounts):
    mounts.env["KITPROBE_CACHE_DIR"] = mounts.disk / "cache"
    mounts.leave_free(0)
    assert mounts.setup(mounts.project, *QUICK)["written"]
    assert "No space left" in mounts.validate(mounts.project, status=2).says("file-unwritable")
    assert not list(mounts.from_outside.rglob("*.tmp"))


def test_a_limit_on_the_size_of_files_is_named_and_kills_nothing(box):
    before = box.files()
    done = box.run("sh", "-c", 'ulimit -f 1; exec "$@"', "sh", BINARY, "setup", *QUICK, status=2)
    assert "File too large" in done.stdout + done.stderr
    assert box.files() == before


@pytest.mark.parametrize("name", [USER_PRESETS, ".kitprobe"])
def test_a_link_to_itself_in_the_project_is_refused_and_kept(box, name):
    (box.project / name).symlink_to(name)
    assert name in box.refused("file-unwritable", *QUICK)
    assert (box.project / name).is_symlink()


def test_a_setup_that_is_undone_keeps_a_link_to_a_file_that_is_not_there_yet(box):
    box.project_presets({"name": "theirs", "colour": "red"})
    (box.project / USER_PRESETS).symlink_to(box.directory / "presets.json")
    box.refused("file-invalid", *QUICK)
    assert (box.project / USER_PRESETS).is_symlink() and not (box.directory / "presets.json").exists()


def test_link_loops_where_tools_are_looked_for_hide_nothing(box):
    healthy = box.kitprobe("kits", *CPU).kit
    maze = box.directory / "maze"
    (maze / "bin").mkdir(parents=True)
    for name in ("loop", "bin/g++", "bin/nvcc", "bin/cmake", "bin/ninja", "include"):
        (maze / name).symlink_to(maze / name)
    for name in ("up", "cuda", "lib"):
        (maze / name).symlink_to(".")
    box.put_first_on_path(f"{maze}/loop:{maze}/bin")
    env = {"CUDA_HOME": maze / "loop", "CONDA_PREFIX": maze, "KITPROBE_CACHE_DIR": maze / "loop"}
    assert box.kitprobe("kits", *CPU, "--search", maze, env=env).kit["id"] == healthy["id"]
    assert str(maze) in str(box.kitprobe("kits", *CPU, "--compiler", maze / "bin/g++", status=3)["findings"])


def test_presets_that_include_themselves_through_a_link_are_refused(box):
    (box.project / "again").symlink_to(".")
    box.write("CMakePresets.json", {"version": 4, "include": ["again/CMakePresets.json"]})
    assert "CMake" in box.setup(*QUICK, status=2).says("file-invalid")
    assert not (box.project / USER_PRESETS).exists()


def test_a_cache_full_of_noise_changes_no_answer(box, own_cache):
    healthy = box.validate(*CPU).kit
    noise = random.Random(10)
    for file in filter(Path.is_file, own_cache.rglob("*")):
        file.write_bytes(noise.randbytes(min(file.stat().st_size, 10_000)))
    report = box.validate(*CPU)
    assert not report.was_cached and report.kit["fingerprint"] == healthy["fingerprint"]

    fact = next(own_cache.glob("facts*/*"))
    for make, remove in ((os.mkfifo, os.unlink), (os.mkdir, os.rmdir)):
        fact.unlink(missing_ok=True)
        make(fact)
        assert box.kitprobe("kits", *CPU).kit["id"] == healthy["id"]
        if fact.is_dir():
            remove(fact)


def test_a_compiler_replaced_in_place_is_asked_again_though_size_time_and_clock_deny_it(box, own_cache):
    compiler, calls = logged(box, "g++")
    logged(box, "gcc")
    flags = ("kits", *CPU, "--compiler", compiler)
    box.kitprobe(*flags, env=accident(box, clock=YEAR))
    calls.unlink()
    box.kitprobe(*flags)
    assert not calls.exists()

    old, real = compiler.stat(), shutil.which("g++").encode()
    compiler.write_bytes(compiler.read_bytes().replace(real, real[:-1] + b"-"))
    os.utime(compiler, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert (compiler.stat().st_ino, compiler.stat().st_size) == (old.st_ino, old.st_size)
    assert str(compiler) in box.kitprobe(*flags, status=3, env=accident(box, clock=-YEAR)).says("tool-broken")


def test_a_clock_set_back_neither_spoils_the_cache_nor_keeps_the_daemon_from_being_ready(box, serve):
    box.validate(*CPU, env=accident(box, clock=0))
    set_back = accident(box, clock=-20 * YEAR)
    assert box.validate(*CPU, env=set_back).was_cached
    daemon = serve(*CPU, env=set_back)
    daemon.until(daemon.is_ready)
    assert daemon.status()["daemon"]["ready"]


def test_a_scan_that_hangs_on_a_dead_mount_ends_the_daemons_verdict_until_it_returns(box, serve):
    mount = box.directory / "mount"
    box.put_first_on_path(mount)
    daemon = serve(*NO_KIT, "--poll", 0.1, "--timeout", 0.1, env=accident(box, dead_mount=mount))
    daemon.until(lambda: daemon.metric("proofs_total") > 0)
    mount.mkdir()

    def is_stuck():
        return "A scan is stuck" in str(daemon.report()["findings"])

    daemon.until(is_stuck)
    assert (daemon.ask("/healthz").status, daemon.ask("/readyz").status) == (200, 503)
    assert "network mount" in daemon.status(status=3).says("no-verdict")
    mount.rmdir()
    daemon.until(lambda: not is_stuck())
