"""The daemon as a process: its start, its signals, its service manager and its client."""

import shutil
import signal
import socket
import stat

import pytest
from sandbox import BINARY, CPU
from serving import LOOPBACK, NO_KIT, Gate
from tools import all_ended


def test_status_exits_2_with_no_daemon_and_waits_for_one_to_start_and_prove(box, serve):
    flags = ("status", "--socket", box.directory / "socket")
    assert box.kitprobe(*flags, status=2).errors == {"daemon-unreachable"}
    with box.start(BINARY, *flags, "--wait", 120) as waiting:
        serve(*CPU)
        assert "ready: cpu-" in waiting.communicate()[0]
    assert waiting.returncode == 0


def test_status_exits_3_before_a_verdict_and_sigterm_then_ends_the_children_too(box, serve):
    gate = Gate(box)
    gate.shut()
    daemon = serve(*gate.flags)
    daemon.until(gate.holds_a_proof)
    assert daemon.status(status=3).errors == daemon.status("--wait", 0.3, status=3).errors == {"no-verdict"}
    assert (daemon.ask("/healthz").status, daemon.ask("/readyz").status) == (200, 503)
    daemon.process.terminate()
    assert daemon.process.wait(20) == 0
    assert all_ended(gate.pids)
    assert not list((box.directory / "tmp").glob("kitprobe*"))


def test_sigterm_removes_the_socket_and_the_labels(box, serve):
    labels = box.directory / "labels"
    daemon = serve(*CPU, "--labels", labels)
    daemon.until(lambda: daemon.is_ready() and labels.exists())
    assert stat.S_IMODE(daemon.socket.stat().st_mode) == 0o600
    daemon.process.terminate()
    assert daemon.process.wait(20) == 0
    assert not daemon.socket.exists() and not labels.exists()


def test_sighup_reads_the_token_again_and_proves_again(box, serve):
    token = box.write(box.directory / "token", "old\n")
    daemon = serve(*NO_KIT, *LOOPBACK, "--token-file", token)
    daemon.settled()
    token.write_text("new\n")
    daemon.process.send_signal(signal.SIGHUP)
    assert daemon.settled(2)["daemon"]["proofs"] == 2
    statuses = [daemon.ask("/metrics", tcp=True, Authorization=f"Bearer {word}").status for word in ("old", "new")]
    assert statuses == [401, 200]


def test_after_kill_9_in_a_proof_it_starts_again_and_no_child_is_left(box, serve):
    gate = Gate(box)
    gate.shut()
    first = serve(*gate.flags, *LOOPBACK)
    first.until(gate.holds_a_proof)
    port = first.port
    first.process.kill()
    first.process.wait()
    assert first.socket.exists()
    second = serve(*CPU, "--listen", f"127.0.0.1:{port}")
    assert second.status("--wait", 120)["daemon"]["ready"]
    assert all_ended(gate.pids)


def test_a_second_daemon_is_refused_and_leaves_the_first_alone(box, serve):
    labels = box.directory / "labels"
    daemon = serve(*CPU, *LOOPBACK, "--labels", labels)
    daemon.until(lambda: daemon.is_ready() and labels.exists())
    for place in (("--socket", daemon.socket), ("--listen", f"127.0.0.1:{daemon.port}")):
        assert box.kitprobe("serve", *CPU, *place, "--labels", labels, status=2).errors == {"address-unavailable"}
    assert daemon.is_ready() and "verdict=built" in labels.read_text()


@pytest.mark.parametrize("with_directory", [False, True])
def test_a_socket_that_is_deleted_is_made_again(box, serve, with_directory):
    """systemd-tmpfiles deletes old files and directories in /tmp, and unix(7) says that the listener is not told."""
    path = box.directory / "run/socket"
    path.parent.mkdir()
    daemon = serve(*NO_KIT, "--socket", path)
    for times in (1, 2):
        shutil.rmtree(path.parent) if with_directory else path.unlink()
        daemon.until(lambda times=times: daemon.log.count("listening again") == times, 30)
        assert "daemon" in box.kitprobe("status", "--socket", path, status=3)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    daemon.process.terminate()
    assert daemon.process.wait(20) == 0 and not path.exists()


def test_a_daemon_whose_socket_is_replaced_ends_and_leaves_the_new_file(box, serve):
    daemon = serve(*NO_KIT)
    box.write("mine", "precious").replace(daemon.socket)
    assert daemon.process.wait(30) == 2
    assert "cannot listen" in daemon.log and daemon.socket.read_text() == "precious"


def test_a_daemon_does_not_listen_again_in_a_directory_that_others_can_write(box, serve):
    directory, other = box.directory / "run", box.directory / "other"
    directory.mkdir()
    other.mkdir()
    other.chmod(0o777)
    (box.directory / "link").symlink_to(directory)
    daemon = serve(*NO_KIT, "--socket", box.directory / "link/socket")
    (box.directory / "new").symlink_to(other)
    (box.directory / "new").replace(box.directory / "link")
    assert daemon.process.wait(30) == 2
    assert not list(other.iterdir())


def test_a_file_of_the_users_is_taken_for_neither_socket_nor_labels(box):
    mine = box.write("mine", "precious")
    assert box.kitprobe("serve", "--socket", mine, status=2).errors == {"address-unavailable"}
    assert box.kitprobe("serve", "--socket", box.directory / "socket", "--labels", mine, status=2).errors == {"usage"}
    assert mine.read_text() == "precious"


def test_systemd_hears_that_it_is_ready_alive_and_stopping(box, serve):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(box.directory / "notify"))
        manager.settimeout(30)
        daemon = serve(*NO_KIT, env={"NOTIFY_SOCKET": box.directory / "notify", "WATCHDOG_USEC": 400_000})

        def hears(message):
            return any(manager.recv(4096) == message for _ in range(100))

        assert hears(b"READY=1") and hears(b"WATCHDOG=1") and hears(b"WATCHDOG=1")
        daemon.process.terminate()
        assert hears(b"STOPPING=1")
