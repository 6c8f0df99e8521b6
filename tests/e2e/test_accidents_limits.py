"""Low limits and noexec mounts are named, and no tool is blamed. setrlimit(2) and mount(8) say how each one fails."""

import json
import os
import shutil
import subprocess

import pytest
from sandbox import BINARY, CPU, Report
from tools import gcc_that_cannot_build, wrapped_gcc

KIB = 1024


def validate_behind(box, wrapper, *flags, env=None):
    done = box.run(*wrapper, BINARY, "validate", *CPU, "--json", *flags, status=None, env=env)
    assert done.returncode in (0, 1, 2, 3), done.stderr
    return Report(json.loads(done.stdout))


def assert_names(report, command):
    assert report.errors <= {"limit-too-low", "file-unwritable"}, report["findings"]
    assert report.errors and all(command in report.finding(code)["fix"] for code in report.errors), report["findings"]


@pytest.mark.parametrize(
    "resource, command, values",
    [
        ("nofile", "ulimit -n", (4, 6, 8, 12, 16, 20)),
        ("as", "ulimit -v", (20_000 * KIB, 30_000 * KIB, 60_000 * KIB, 100_000 * KIB)),
        ("data", "ulimit -d", (4_000 * KIB, 30_000 * KIB)),
        ("stack", "ulimit -s", (64 * KIB, 128 * KIB, 512 * KIB)),
        ("fsize", "ulimit -f", (KIB, 40 * KIB)),
    ],
)
def test_a_limit_that_stops_a_proof_is_named(box, resource, command, values):
    for value in values:
        assert_names(validate_behind(box, ("prlimit", f"--{resource}={value}"), "--no-cache"), command)


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs a user with no other process")
@pytest.mark.parametrize("processes", [1, 2, 4])
def test_a_limit_on_processes_is_named(box, processes):
    user = 50000 + os.getpid() % 5000
    with open(BINARY, "rb") as program:  # that user may not be able to reach it by its name
        words = ("prlimit", f"--nproc={processes}", f"/proc/self/fd/{program.fileno()}", "kits", "--json", "--no-cache")
        as_user = {"user": user, "group": user, "extra_groups": [], "pass_fds": [program.fileno()]}
        done = subprocess.run(words, env={"PATH": "/usr/bin:/bin"}, cwd="/", capture_output=True, **as_user)
    assert_names(Report(json.loads(done.stdout)), "ulimit -u")


def test_what_a_run_found_under_a_low_limit_does_not_outlive_it_in_the_cache(box, own_cache):
    healthy = box.kitprobe("kits", "--no-cache")
    for limit in range(4, 24):
        box.run("prlimit", f"--nofile={limit}", BINARY, "kits", status=None)
    assert box.kitprobe("kits") == healthy


@pytest.mark.parametrize("limit", ["--nofile=4", "--nofile=6", f"--as={25_000 * KIB}"])
def test_a_daemon_that_a_limit_keeps_from_starting_names_it(box, limit):
    done = box.run(
        "timeout", 20, "prlimit", limit, BINARY, "serve", *CPU, "--socket", box.directory / "socket", status=2
    )
    assert "Raise it with `ulimit" in done.stderr


def test_a_limit_that_is_not_reached_changes_nothing(box):
    limits = ("prlimit", "--nofile=256", f"--stack={1024 * KIB}", f"--as={64 * KIB**3}", f"--fsize={100 * KIB**2}")
    assert validate_behind(box, limits, "--no-cache")["findings"] == box.validate(*CPU)["findings"]


def test_a_failure_with_no_known_cause_mentions_a_low_limit_as_a_guess(box):
    flags = ("--compiler", gcc_that_cannot_build(box), "--no-cache")
    low, usual = (validate_behind(box, ("prlimit", f"--stack={size * KIB}"), *flags) for size in (1024, 8192))
    assert "may be the cause" in low.says("build-failed") and "`ulimit -s` is 1024 KiB" in low.says("build-failed")
    assert "ulimit -s" not in usual.says("build-failed")


@pytest.fixture
def noexec(box):
    """A wrapper behind which the sandbox's directory `closed` is mounted noexec."""
    directory = box.directory / "closed"
    directory.mkdir()
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,noexec "$0" && exec "$@"'
    wrapper = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, directory)
    if box.run(*wrapper, "true", status=None).returncode != 0:
        pytest.skip("this user can make no mount namespace")
    return wrapper


def test_with_the_cache_on_a_noexec_mount_the_suite_is_built_in_a_temporary_directory(box, noexec):
    report = validate_behind(box, noexec, env={"KITPROBE_CACHE_DIR": box.directory / "closed"})
    assert (report.kit["verdict"], report.errors) == ("built", set())
    assert not list((box.directory / "tmp").iterdir())


@pytest.mark.parametrize("flags, variable", [((), "KITPROBE_CACHE_DIR"), (("--no-cache",), "TMPDIR")])
def test_with_no_place_that_lets_programs_run_the_mount_is_named(box, noexec, flags, variable):
    closed = dict.fromkeys(("KITPROBE_CACHE_DIR", "TMPDIR"), box.directory / "closed")
    report = validate_behind(box, noexec, *flags, env=closed)
    assert report.errors == {"command-not-started"}
    assert "noexec" in report.says("command-not-started") and variable in report.finding("command-not-started")["fix"]


def test_a_tool_on_a_noexec_mount_is_to_be_moved_and_not_reinstalled(box, noexec):
    report = validate_behind(box, noexec, "--compiler", wrapped_gcc(box, "closed"))
    assert "noexec" in report.finding("tool-broken")["fix"]
    program = shutil.copy(shutil.which("true"), box.directory / "closed")
    assert "noexec" in box.run(*noexec, BINARY, "exec", *CPU, "--", program, status=126).stderr
