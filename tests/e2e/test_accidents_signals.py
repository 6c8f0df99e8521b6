"""kill -9 and Ctrl-C at any moment, and many runs at once: the presets stay whole, and no process is left."""

import contextlib
import itertools
import json
import os
import random
import signal
import stat
import subprocess

import pytest
from sandbox import BINARY, CPU, UNPROVED, USER_PRESETS
from tools import accident, assert_no_process_is_left, eventually, wrapped_gcc

QUICK = (*CPU, UNPROVED)
MINE = '{\n  "version": 3,\n  "configurePresets": [{"name": "mine"}]\n}\n'


def restore(box, files):
    for name in sorted(box.files().keys() - files.keys(), reverse=True):
        path = box.project / name
        path.rmdir() if path.is_dir() else path.unlink()
    for name, content in files.items():
        if content is not None:
            (box.project / name).parent.mkdir(exist_ok=True)
            (box.project / name).write_bytes(content)


def assert_old_or_new(box, old, new):
    """The presets are those of one state, and each file that goes with them is there."""
    now = box.files()
    state = old if now[USER_PRESETS] == old[USER_PRESETS] else new
    assert state.items() <= now.items()


@pytest.fixture
def change(box):
    """The words of a setup that replaces one kit's files by another's, and the project before and after it."""
    box.write(USER_PRESETS, MINE)
    box.setup(*QUICK, "--std", 17)
    old, words = box.files(), ("setup", *QUICK, "--std", 20)
    box.text(*words)
    new = box.files()
    assert old.keys() != new.keys()
    return words, old, new


def test_kill_9_at_200_random_moments_of_setup_leaves_the_old_presets_or_the_new(box, change):
    words, old, new = change
    moments = random.Random(10)
    span, killed = 0.05, 0
    while killed < 200:
        restore(box, old)
        with box.start(BINARY, *words) as process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=moments.uniform(0, span))
            process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
        assert_old_or_new(box, old, new)
        killed += process.returncode != 0
        # The span settles a little past the length of a run, whatever this machine's speed.
        span *= 0.85 if process.returncode == 0 else 1.02
        if process.returncode != 0 and box.files() != old:
            box.text(*words)
            assert box.files() == new
    assert_no_process_is_left(box)


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_at_each_write_of_setup_is_repaired_by_the_next_run(box, change, sent):
    words, old, new = change
    for rename in itertools.count(1):
        restore(box, old)
        done = box.text(*words, status=None, env=accident(box, signal=int(sent), at_rename=rename))
        assert done.returncode in (0, -sent)
        assert_old_or_new(box, old, new)
        assert sent == signal.SIGKILL or not list(box.project.rglob("*.tmp"))
        box.text(*words)
        assert box.files() == new
        if done.returncode == 0:
            break
    assert rename > 3


@pytest.mark.parametrize("rename", [1, 4])
def test_remove_takes_the_drafts_of_a_killed_setup_and_no_file_of_the_users(box, rename):
    private = box.write(box.directory / "dotfiles/presets.json", MINE)
    private.chmod(0o600)
    (box.project / USER_PRESETS).symlink_to(private)
    mine = [box.write(private.parent / name, "mine") for name in (".notes.1-2.tmp", ".presets.json.old.tmp")]
    before = box.files()
    env = accident(box, signal=int(signal.SIGKILL), at_rename=rename)
    box.text("setup", *QUICK, "--no-cache", status=-signal.SIGKILL, env=env)
    (draft,) = {*box.project.rglob("*.tmp"), *private.parent.glob(".*.tmp")} - {*mine}
    assert draft.parent != private.parent or stat.S_IMODE(draft.stat().st_mode) == 0o600
    box.setup("--remove")
    assert box.files() == before
    assert {*private.parent.iterdir()} == {private, *mine}


# Each holds setup in one phase: (the tool, a shell pattern for its arguments).
PHASES = {
    "discovery": ("g++", "*-dM*"),
    "configure": ("g++", "*CompilerId*"),
    "build": ("g++", "*checks.cpp*"),
    "verification": ("cmake", "*--list-presets*"),
    "advice": ("git", "*ls-files*"),
}
# One stays in the tool's group, one leaves its session, and one clears its environment.
HELPERS = 'sleep 300 & setsid sleep 300 & env -i HOME="$HOME" sleep 300 &'


def stop_when_held(box, sent, *words, env=None):
    with box.start("setsid", BINARY, *words, "--timeout", 60, env=env) as process:
        was_held = eventually((box.directory / "held").exists)
        os.killpg(process.pid, sent)  # as a terminal and `timeout` send it
        output = process.communicate()
    assert was_held and process.returncode == -sent, output
    assert_no_process_is_left(box)


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("phase", PHASES)
def test_a_signal_in_each_phase_ends_every_descendant_and_the_next_run_works(box, phase, sent):
    tool, pattern = PHASES[phase]
    held = box.directory / "held"
    hold = f'case "$*" in {pattern}) [ -e {held} ] || {{ {HELPERS} touch {held}; wait; }};; esac'
    flags = CPU
    if tool == "g++":
        flags += ("--compiler", wrapped_gcc(box, "own", hold))
    else:
        box.put_first_on_path(box.script(f"own/bin/{tool}", f'{hold}\nPATH=${{PATH#*:}} {tool} "$@"').parent)
        flags += (UNPROVED,)
    box.write(USER_PRESETS, MINE)
    old = box.files()
    stop_when_held(box, sent, "setup", *flags)
    left = box.files()
    # A whole proof is slow, and is needed once: to show that half a build in the cache does no harm.
    box.setup(*flags, *(() if UNPROVED in flags or (phase, sent) == ("build", signal.SIGKILL) else (UNPROVED,)))
    assert left == (old if tool == "g++" else box.files())


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_during_the_checks_writes_nothing_and_the_next_run_builds_the_kit(box, sent):
    box.write(USER_PRESETS, MINE)
    old = box.files()
    box.validate(*CPU)  # so that the wait for the checks does not include a build
    stop_when_held(box, sent, "setup", *CPU, env=accident(box, checks_held=box.directory / "held"))
    assert box.files() == old
    assert box.setup(*CPU).kit["verdict"] == "built"


def test_ctrl_c_in_the_projects_trial_leaves_no_scratch_directory(box):
    hold = box.script("hold", f"{HELPERS} touch {box.directory}/held; wait")
    box.cmake_lists("NONE", f"execute_process(COMMAND {hold})")
    before = box.files()
    stop_when_held(box, signal.SIGINT, "setup", *CPU, "--project")
    assert box.files() == before and not list((box.directory / "tmp").iterdir())


def test_sixteen_runs_at_once_beside_a_daemon_all_pass(box, own_cache, serve):
    box.write(USER_PRESETS, MINE)
    daemon = serve(*CPU)
    runs = [box.start(BINARY, command, *CPU, "--json") for command in ("setup", "validate") * 8]
    reports = [json.loads(run.communicate()[0]) for run in runs]
    assert [report["exit"] for report in reports] == [0] * 16, [report["findings"] for report in reports]
    assert sum(report.get("written", False) for report in reports) == 1
    assert not box.setup("--check").errors and "mine" in box.presets()
    daemon.until(daemon.is_ready)
    daemon.process.terminate()
    assert_no_process_is_left(box)
