"""An install that is cut short leaves a working kit or nothing."""

import json
import os
import signal

import pytest
from mirror import CMAKE, INSTALLERS, entries_in, installs_of
from sandbox import BINARY, CPU, UNPROVED
from tools import assert_no_process_is_left, eventually, processes_of

QUICK = ("--install", *CPU, "--cmake", CMAKE, UNPROVED)
UNFINISHED = ".kitprobe-unfinished"
KINDS = pytest.mark.parametrize("installer", ["micromamba", "pip"])


def assert_nothing_is_found(box, *flags):
    assert box.kitprobe("install", "--list", *flags)["installs"] == []
    tools = box.kitprobe("scan", *(word.replace("--prefix", "--search") for word in flags))["build_tools"]
    assert not [tool for tool in tools if tool["path"].startswith(str(box.directory))]


def assert_next_run_works(box, mirror, *flags):
    mirror.state = None
    mirror.may_go_on.set()
    assert CMAKE in box.run(box.setup(*QUICK, *flags).kit["cmake"], "--version").stdout


def start_and_stall(box, mirror, installer):
    mirror.serve(box, installer)
    mirror.state = "stalls"
    process = box.start(BINARY, "setup", *QUICK, "--json")
    assert mirror.has_stalled.wait(60)
    return process


@pytest.mark.parametrize(
    "installer, number",
    [*((name, signal.SIGINT) for name in INSTALLERS), ("micromamba", signal.SIGKILL), ("pip", signal.SIGKILL)],
)
def test_a_signal_during_the_download_leaves_nothing(box, mirror, installer, number):
    before = box.files()
    with start_and_stall(box, mirror, installer) as process:
        process.send_signal(number)
        assert process.wait(60) == -number
    assert_no_process_is_left(box)
    assert entries_in(installs_of(box)) == ([UNFINISHED] if number == signal.SIGKILL else [])
    assert box.files() == before
    assert_nothing_is_found(box)
    assert_next_run_works(box, mirror)
    assert UNFINISHED not in entries_in(installs_of(box))


@KINDS
def test_a_kill_once_the_program_is_unpacked_leaves_nothing_that_is_found(box, mirror, installer):
    mirror.serve(box, installer)
    real = mirror.programs.get(installer, "/usr/bin/python3")
    waits = f'{real} "$@" || exit\ncase "$*" in *{UNFINISHED}*) touch {box.directory}/unpacked; exec sleep 600;; esac'
    box.put_first_on_path(box.script(f"waits/{'python3' if installer == 'pip' else installer}", waits).parent)
    with box.start(BINARY, "setup", *QUICK) as process:
        assert eventually((box.directory / "unpacked").exists)
        process.kill()
    assert_no_process_is_left(box)
    assert list(installs_of(box).rglob("bin/cmake"))
    assert_nothing_is_found(box, "--prefix", str(installs_of(box)))
    mirror.serve(box, installer)
    assert_next_run_works(box, mirror)


def test_an_installer_that_is_interrupted_alone_installs_nothing_whatever_its_exit_status(box, mirror):
    with start_and_stall(box, mirror, "micromamba") as process:
        # What it forks has the same command line for a moment, and a later id.
        installer = min(pid for pid, line in processes_of(box).items() if b"\0create\0" in line)
        os.kill(installer, signal.SIGINT)
        mirror.may_go_on.set()  # it heeds the signal when more bytes come
        report = json.loads(process.communicate(timeout=60)[0])
    assert report["exit"] == 1 and not entries_in(installs_of(box))


@pytest.mark.parametrize("state", ["dead", "loses packages"])
@pytest.mark.parametrize("installer", ["micromamba", "conda", "pip"])
def test_a_dead_mirror_is_named_and_leaves_nothing(box, mirror, installer, state):
    mirror.serve(box, installer)
    mirror.state = state
    assert "mirror" in box.refused("download-failed", *QUICK, status=1)
    assert not entries_in(installs_of(box))


@pytest.mark.parametrize("installer, holds_cache", [("micromamba", False), ("micromamba", True), ("pip", False)])
def test_a_disk_that_fills_at_any_point_is_named_and_leaves_nothing(mounts, mirror, installer, holds_cache):
    box, flags = mounts, ("--prefix", str(mounts.disk / "installs"))
    mirror.serve(box, installer)
    if holds_cache:
        box.env["CONDA_PKGS_DIRS"] = box.disk / "pkgs"
    for megabytes in (4, 25, 50, 80):
        box.resize(megabytes)
        box.refused("disk-full", *QUICK, *flags, status=1)
        assert not entries_in(box.from_outside / "installs")
    box.resize(1000)
    assert_next_run_works(box, mirror, *flags)


@KINDS
def test_two_runs_at_once_share_one_install(box, mirror, installer):
    with start_and_stall(box, mirror, installer) as first:
        box.use_project("other")
        with box.start(BINARY, "setup", *QUICK, "--json") as second:
            assert "Waiting" in second.stderr.readline()
            mirror.may_go_on.set()
            reports = [json.loads(process.communicate(timeout=120)[0]) for process in (first, second)]
    assert [(report["exit"], len(report.get("installs", []))) for report in reports] == [(0, 1), (0, 0)]
    assert reports[0]["kits"][0]["cmake"] == reports[1]["kits"][0]["cmake"]
    assert len(entries_in(installs_of(box))) == 1 and len(mirror.downloads) == len(set(mirror.downloads))


@KINDS
def test_a_terminal_shows_how_much_has_been_downloaded(box, mirror, installer):
    mirror.serve(box, installer)
    mirror.state = "stalls"
    with box.start("script", "-qefc", f"{BINARY} setup {' '.join(QUICK)}", "/dev/null") as process:
        shown = ""
        while " MB of " not in shown:
            shown += process.stdout.read(1) or pytest.fail(shown)
        mirror.may_go_on.set()
        process.communicate(timeout=120)
    assert process.returncode == 0
