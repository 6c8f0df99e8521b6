"""The real daemon and the real Slurm script on eight stand-in GPUs, through jobs, restarts and faults.

An hour is one interval of the daemon. This runs a day; with KITPROBE_TEST_ROUNDS=7 it runs a week. It counts proofs and
not seconds. tests/unit/probe/daemon/week_test.cpp runs weeks on a simulated clock, and checks the times.
"""

from gpus import WRONG_ANSWER, address_of
from sandbox import BINARY, REPOSITORY
from seeds import ROUNDS, generator

GPUS = range(8)
SHOWN_BY_A_CHECK = ("stuck", WRONG_ANSWER)
FAULTS = (*SHOWN_BY_A_CHECK, "ecc=2", "lost")

# Keeps the node's reason in a file, and prints it as Slurm 22.05 does.
WITH_SCONTROL = """
scontrol() {
  case $1:$3 in
    show:*) [ ! -e "$REASON" ] || echo "   Reason=$(cat "$REASON") [root@2030-01-01T00:00:00]" ;;
    update:State=RESUME) rm "$REASON" ;;
    update:State=DRAIN) printf %s "${4#Reason=}" >"$REASON" ;;
  esac
}
. "$0"
"""


class Node:
    def __init__(self, box, serve, gpus):
        self.box, self.gpus = box, gpus
        self.jobs, self.faults = set(), {}
        self.show()
        bundle = gpus.bundle()
        self.start = lambda: serve(*bundle, "--interval", 1, "--poll", 0.3, "--timeout", 5)
        self.daemon = self.start()
        self.daemon.until(self.daemon.is_ready)

    def show(self):
        self.gpus.set(*(f"{'job' if gpu in self.jobs else 'healthy'} {self.faults.get(gpu, '')}" for gpu in GPUS))

    def reason(self):
        """Why Slurm has the node drained after a health check, or None."""
        file = self.box.directory / "reason"
        env = {"SLURMD_NODENAME": "n", "KITPROBE": BINARY, "KITPROBE_SOCKET": self.daemon.socket, "REASON": file}
        self.box.run("sh", "-c", WITH_SCONTROL, REPOSITORY / "packaging/slurm/kitprobe-healthcheck", env=env)
        return file.read_text() if file.exists() else None

    def pass_an_hour(self):
        """Waits, without asking for anything, until each free and sound GPU has been checked again."""
        self.show()
        self.daemon.until(lambda: not self.daemon.metric("proving"))  # a proof that began before the jobs did
        before = self.gpus.runs()
        free = set(GPUS) - self.jobs - set(self.faults)
        self.daemon.until(lambda: free <= self.gpus.used_since(before))
        assert not self.jobs & self.gpus.used_since(before)

    def restart(self):
        self.daemon.stop()
        self.daemon = self.start()

    def break_gpu(self, gpu, fault):
        """The daemon must notice by itself. A fault that only a check shows must be found by the first."""
        before = self.gpus.runs()
        self.faults[gpu] = fault
        self.show()
        self.daemon.until(lambda: address_of(gpu) in self.daemon.ask("/readyz").body.decode())
        assert self.gpus.runs()[len(before) :].count((gpu, "launch")) <= 2  # one may have been under way

    def repair(self):
        self.jobs -= set(self.faults)
        self.faults = {}
        self.show()
        self.daemon.status("--clear", status=3 if self.jobs == set(GPUS) else 0)


def test_it_never_drains_a_healthy_node_nor_resumes_a_faulty_one(box, serve, gpus):
    random = generator("week")
    node = Node(box, serve, gpus)
    kinds = list(FAULTS)
    for hour in range(24 * ROUNDS):
        ended = {gpu for gpu in node.jobs if random.random() < 0.3}
        started = set() if node.faults else set(random.sample(GPUS, random.choice([0, 1, 2, 4, 8])))
        node.jobs = (node.jobs - ended) | started
        node.pass_an_hour()
        if random.random() < 0.2:
            node.restart()
        elif node.faults and random.random() < 0.5:
            node.repair()
        elif random.random() < 0.3:
            kinds.append(kinds.pop(0))
            gpu = random.choice([gpu for gpu in GPUS if gpu not in node.faults])
            if kinds[0] in SHOWN_BY_A_CHECK:
                node.jobs.discard(gpu)
            node.break_gpu(gpu, kinds[0])
            if kinds[0] in SHOWN_BY_A_CHECK:
                node.faults[gpu] = ""  # the card is still bad, and would pass its next check
        reason = node.reason()
        assert (reason is not None) == bool(node.faults), (hour, reason, node.faults, node.daemon.log)
        assert all(address_of(gpu) in reason for gpu in node.faults), (hour, reason)
    assert node.daemon.metric("failures_total") > 0
