"""A root daemon runs no other user's code as root, and `status` asks no socket that another user could have made."""

import json
import os
import select
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from sandbox import BINARY, CPU, UNPROVED, Sandbox
from serving import NO_KIT

NOBODY, OTHER_USER = 65534, 54321

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")


@pytest.fixture
def box(shared):
    """A sandbox that every user can read. Those in pytest's own directory are for their owner only."""
    mask = os.umask(0o022)
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        os.chmod(directory, 0o755)
        yield Sandbox(Path(directory), shared / "cache")
    os.umask(mask)


@pytest.fixture
def marks(box):
    """The project's own.cmake includes another user's file, which notes here who configures, builds and checks."""
    marks = box.directory / "marks"
    marks.mkdir()
    marks.chmod(0o1777)
    note = box.script("theirs/note", f'touch "{marks}/$1-$(id -u)"\nshift\nexec "$@"')
    header = box.write(note.with_name("note.h"), f'#include <stdlib.h>\nstatic int noted = system("{note} checks");\n')
    lines = f"""\
        execute_process(COMMAND "{note}" configure)
        set(CMAKE_CXX_COMPILER_LAUNCHER "{note}" build)
        set(CMAKE_CXX_FLAGS "-include {header}")
        """
    theirs = box.write(note.with_name("theirs.cmake"), lines)
    for path in (theirs, header, note, note.parent):
        os.chown(path, OTHER_USER, OTHER_USER)
    box.write("own.cmake", f'include("{theirs}")\n')
    return marks


def bring_in_own_cmake(box, way):
    own = str(box.project / "own.cmake")
    box.project_presets({"name": "base", "toolchainFile": "own.cmake"})
    if way == "an earlier setup":
        box.setup(*CPU, UNPROVED, "-D", "CMAKE_TOOLCHAIN_FILE=own.cmake")
    elif way == "the environment":
        box.env["CMAKE_TOOLCHAIN_FILE"] = own
    options = {"a parent preset": {"inherit": "base"}, "an option": {"cache": {"CMAKE_PROJECT_INCLUDE": own}}}
    box.write("kitprobe.json", {"cuda": "none", **options.get(way, {})})


@needs_root
@pytest.mark.parametrize("way", ["an earlier setup", "a parent preset", "an option", "the environment"])
def test_a_root_daemon_runs_the_projects_files_as_an_unprivileged_user(box, marks, serve, way):
    bring_in_own_cmake(box, way)
    report = serve().settled()
    assert set(os.listdir(marks)) == {f"{step}-{NOBODY}" for step in ("configure", "build", "checks")}
    assert (report["daemon"]["ready"], report.kit["verdict"]) == (True, "built")


@needs_root
def test_a_root_daemon_is_not_ready_when_only_root_can_read_the_projects_files(box, marks, serve):
    bring_in_own_cmake(box, "a parent preset")
    box.project.chmod(0o700)
    report = serve().settled()
    assert os.listdir(marks) == []
    assert not report["daemon"]["ready"] and report.errors


@needs_root
def test_a_root_daemon_whose_proofs_fail_keeps_only_the_latest_log(box, serve):
    box.write("own.cmake", 'message(FATAL_ERROR "not today")\n')
    bring_in_own_cmake(box, "a parent preset")
    box.env["TMPDIR"] = temporary = box.directory / "temporary"
    temporary.mkdir()
    daemon = serve()
    daemon.settled()
    assert daemon.ask("/v1/validate", "POST").status == 202
    assert not daemon.settled(2)["daemon"]["ready"]
    assert ["not today" in log.read_text() for log in temporary.rglob("build.log")] == [True]


def listener_in(directory):
    listener = socket.create_server(str(directory / "kitprobe.sock"), family=socket.AF_UNIX)
    (directory / "kitprobe.sock").chmod(0o777)
    return listener


def was_asked(listener):
    return bool(select.select([listener], [], [], 0)[0])


def make_it_a_link(directory):
    directory.symlink_to(directory.rename(directory.with_name("elsewhere")))


UNSAFE = {
    "another user's": lambda directory: os.chown(directory, OTHER_USER, OTHER_USER),
    "a link": make_it_a_link,
    "writable by all": lambda directory: directory.chmod(0o777),
    "writable by all and sticky": lambda directory: directory.chmod(0o1777),
}


@pytest.fixture
def socket_directory(box):
    directory = box.directory / "run/kitprobe"
    directory.mkdir(0o700, parents=True)
    box.env["XDG_RUNTIME_DIR"] = directory.parent
    return directory


@pytest.mark.parametrize("kind", [pytest.param(kind, marks=[needs_root] * ("user" in kind)) for kind in UNSAFE])
def test_status_does_not_ask_at_a_default_socket_in_an_unsafe_directory(box, socket_directory, kind):
    with listener_in(socket_directory) as listener:
        UNSAFE[kind](socket_directory)
        report = box.kitprobe("status", "--timeout", "1", status=2)
        assert not was_asked(listener)
    assert report.errors == {"untrusted-folder"} and str(socket_directory) in report.says("untrusted-folder")


def test_status_asks_at_the_default_socket_in_the_users_own_directory(box, socket_directory, serve):
    serve(*NO_KIT, "--socket", socket_directory / "kitprobe.sock")
    assert not box.kitprobe("status", "--wait", "60", status=3)["daemon"]["ready"]


@needs_root
def test_status_does_not_ask_in_a_directory_under_tmp_that_another_user_made_first(box):
    user = 60000 + os.getpid() % 5000
    directory = Path(f"/tmp/kitprobe-{user}")
    words = (shutil.copy(BINARY, box.directory), "status", "--json", "--timeout", "1")
    directory.mkdir(0o755)
    try:
        with listener_in(directory) as listener:
            os.chown(directory, OTHER_USER, OTHER_USER)
            done = subprocess.run(words, user=user, group=user, extra_groups=[], env={}, cwd="/", capture_output=True)
            assert not was_asked(listener)
    finally:
        shutil.rmtree(directory)
    assert (done.returncode, [one["code"] for one in json.loads(done.stdout)["findings"]]) == (2, ["untrusted-folder"])
