"""A real one-node Slurm runs packaging/slurm/kitprobe-healthcheck."""

import ctypes
import fcntl
import json
import os
import socket
import struct

import pytest
from sandbox import BINARY
from site_of_servers import PACKAGING

HOST = socket.gethostname().split(".")[0]
CLONE_NEWNET, SIOCSIFFLAGS, SIOCSIFADDR, IFF_UP = 0x40000000, 0x8914, 0x8916, 1


@pytest.fixture
def private_network():
    """Slurm's programs listen on every interface, so they get a network that has only loopback."""
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as before:
        if libc.unshare(CLONE_NEWNET) != 0:
            pytest.skip(f"Slurm needs root and a network namespace: {os.strerror(ctypes.get_errno())}")
        with socket.socket() as control:
            fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
            # Slurm resolves with AI_ADDRCONFIG, which finds nothing while 127.0.0.1 is the only address.
            second = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton("127.0.0.2"))
            fcntl.ioctl(control, SIOCSIFADDR, second)
        yield
        assert libc.setns(before.fileno(), CLONE_NEWNET) == 0


class Slurm:
    def __init__(self, site, daemon):
        self.site = site
        directory = site.directory
        self.passes = site.write(directory / "passes", "")
        config = site.env["SLURM_CONF"] = directory / "slurm.conf"
        # This stands in for /etc/default/kitprobe, and counts the passes.
        check = site.script(
            "check",
            f"""
            export SLURM_CONF={config} KITPROBE={BINARY} KITPROBE_SOCKET={daemon.socket}
            {PACKAGING}/slurm/kitprobe-healthcheck
            echo $? >>{self.passes}""",
        )
        site.write(
            config,
            f"""
            ClusterName=test
            SlurmctldHost={HOST}(127.0.0.1)
            AuthInfo=socket={directory}/munge.sock
            StateSaveLocation={directory}/state
            SlurmdSpoolDir={directory}/spool
            SlurmctldPidFile={directory}/slurmctld.pid
            SlurmdPidFile={directory}/slurmd.pid
            ProctrackType=proctrack/pgid
            MailProg=/bin/true
            HealthCheckProgram={check}
            HealthCheckInterval=2
            NodeName=one NodeAddr=127.0.0.1
            PartitionName=gpu Nodes=one Default=YES
            """,
        )
        site.write(directory / "munge.key", os.urandom(128)).chmod(0o600)
        files = (f"--{kind}-file={directory}/munge.{kind}" for kind in ("key", "pid", "seed"))
        site.serve("munged", "munged", "--foreground", "--force", f"--socket={directory}/munge.sock", *files)
        site.eventually((directory / "munge.sock").exists)
        site.serve("slurmctld", "slurmctld", "-D")
        site.serve("slurmd", "slurmd", "-D", "-N", "one")
        self.becomes("IDLE")

    def node(self):
        """Its state, and the reason for it."""
        record = self.site.run("scontrol", "show", "node", "one", status=None).stdout
        reason = record.partition("Reason=")[2].partition(" [root@")[0]
        return record.partition(" State=")[2].partition(" ")[0], reason

    def becomes(self, state, reason_ending=""):
        self.site.eventually(lambda: (node := self.node())[0] == state and node[1].endswith(reason_ending))
        return self.node()[1]

    def wait_for_a_whole_pass(self):
        before = len(self.passes.read_text().split())
        self.site.eventually(lambda: len(self.passes.read_text().split()) >= before + 2)
        assert self.passes.read_text().split()[-1] == "0"


@pytest.fixture
def slurm(private_network, site, daemon):
    daemon.start()
    return Slurm(site, daemon)


def test_a_failing_node_is_drained_with_its_finding_and_resumed_when_it_is_mended(site, daemon, slurm):
    slurm.wait_for_a_whole_pass()
    assert slurm.node() == ("IDLE", "")

    daemon.break_builds()
    reason = slurm.becomes("IDLE+DRAIN", "[build-failed]")
    finding = site.kitprobe("status", "--socket", daemon.socket, status=1).finding("build-failed")
    assert reason == f"kitprobe: {finding['message']} [build-failed]"

    daemon.repair()
    assert slurm.becomes("IDLE") == ""


@pytest.mark.parametrize("partition_nodes", ["one", ""], ids=["in a partition", "in none"])
def test_someone_elses_drain_is_neither_written_over_nor_resumed(site, daemon, slurm, partition_nodes):
    site.run("scontrol", "update", "PartitionName=gpu", f"Nodes={partition_nodes}")
    site.run("scontrol", "update", "NodeName=one", "State=DRAIN", "Reason=a new fan")
    slurm.wait_for_a_whole_pass()
    assert slurm.node() == ("IDLE+DRAIN", "a new fan")

    daemon.break_builds()
    site.eventually(lambda: site.text("status", "--socket", daemon.socket, status=None).returncode == 1)
    slurm.wait_for_a_whole_pass()
    assert slurm.node() == ("IDLE+DRAIN", "a new fan")


def test_a_node_is_drained_while_its_daemon_is_down(daemon, slurm):
    daemon.stop()
    assert slurm.becomes("IDLE+DRAIN", "[daemon-unreachable]").startswith("kitprobe: No daemon answers")
    daemon.start()
    assert slurm.becomes("IDLE") == ""


def test_one_srun_validates_a_partition_and_leaves_a_report_for_each_node(site, slurm):
    srun = ("srun", "-p", "gpu", "-N", "1", "--ntasks-per-node=1", "-o", "%N.json", "-e", "%N.log")
    for compiler, status in (("gcc", 0), ("gcc@99", 3)):
        site.run(*srun, BINARY, "validate", "--json", "--compiler", compiler, status=status)
        assert json.loads((site.project / f"{HOST}.json").read_text())["exit"] == status
