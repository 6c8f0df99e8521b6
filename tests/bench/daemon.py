"""Measures `kitprobe serve` under load from wrk, on loopback, with a CPU kit."""

import argparse
import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections import namedtuple
from pathlib import Path

CONNECTIONS = 100
LEAST_RATE = 5000
MOST_MEGABYTES = 30
REQUESTS_FOR_GROWTH = 100_000
FOLLOW_UP_SECONDS = 35  # for which the daemon goes on scanning after its start
POLL_SECONDS = 60

SUMMARY = """
done = function(summary, latency)
  local e = summary.errors
  io.write(string.format("%d %d %d %d %d\\n", summary.requests, summary.duration,
    e.connect + e.read + e.write + e.status + e.timeout, latency:percentile(50), latency:percentile(99)))
end
"""

Load = namedtuple("Load", "requests seconds errors median_ms p99_ms")


class Daemon:
    def __init__(self, process, scratch):
        self.pid = process.pid
        self.script = scratch / "summary.lua"
        self.script.write_text(SUMMARY)
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        log, deadline = scratch / "log", time.monotonic() + 120
        while not re.search("^ready", log.read_text(), re.MULTILINE):
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"the daemon did not turn ready:\n{log.read_text()}")
            time.sleep(0.1)
        self.url = "http://" + re.search(r"listening at (\S+)", log.read_text())[1]

    def ask(self, route, data=None):
        with self.opener.open(self.url + route, data, timeout=30) as response:
            return response.read()

    def load(self, seconds, connections=CONNECTIONS):
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", self.script, self.url + "/v1/report"]
        out = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        requests, microseconds, errors, median, p99 = map(int, out.splitlines()[-1].split())
        if requests == 0:
            sys.exit(f"no request was answered:\n{out}")
        return Load(requests, microseconds / 1e6, errors, median / 1e3, p99 / 1e3)

    def megabytes(self, field="VmRSS"):
        return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1]) * 1024 / 1e6

    def cpu_seconds(self):
        """With that of the children which its scans ran."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    @contextlib.contextmanager
    def proving(self):
        """Asks for the next proof as soon as one has ended."""
        done = threading.Event()

        def keep_asking():
            while not done.wait(0.05):
                self.ask("/v1/validate", b"")

        self.ask("/v1/validate", b"")
        asker = threading.Thread(target=keep_asking)
        asker.start()
        try:
            yield
        finally:
            done.set()
            asker.join()


def verdict(is_met):
    return "met" if is_met else "MISSED"


def show_load(work, load, target=""):
    figures = f"{load.requests / load.seconds:6.0f} requests/s, {load.errors} errors"
    print(f"{work:<34}{figures}; median {load.median_ms:.2f} ms, 99% {load.p99_ms:.2f} ms{target}")


def measure(daemon, seconds):
    report = daemon.ask("/v1/report")
    cores = len(os.sched_getaffinity(0))
    print(f"serve: {json.loads(report)['kits'][0]['name']}, /v1/report of {len(report)} bytes, {cores} cores with wrk")

    show_load("1 connection", daemon.load(seconds, 1))
    load = daemon.load(seconds)
    is_met = load.requests / load.seconds >= LEAST_RATE and load.errors == 0
    show_load(f"{CONNECTIONS} connections", load, f"; at least {LEAST_RATE} with no error: {verdict(is_met)}")

    before, requests = daemon.megabytes(), 0
    while requests < REQUESTS_FOR_GROWTH:
        requests += daemon.load(1).requests
    print(f"{'growth':<34}{daemon.megabytes() - before:+.2f} MB over {requests} requests")

    time.sleep(FOLLOW_UP_SECONDS)
    start = daemon.cpu_seconds()
    time.sleep(POLL_SECONDS)
    print(f"{'idle':<34}{(daemon.cpu_seconds() - start) / POLL_SECONDS:.2%} of a core over {POLL_SECONDS} s")

    with daemon.proving():
        show_load("1 connection, in a proof", daemon.load(seconds, 1))
        show_load(f"{CONNECTIONS} connections, in a proof", daemon.load(seconds))
    peak = daemon.megabytes("VmHWM")
    figures = f"{daemon.megabytes():.1f} MB, {peak:.1f} MB at its peak"
    print(f"{'resident':<34}{figures}; under {MOST_MEGABYTES}: {verdict(peak < MOST_MEGABYTES)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kitprobe", type=Path)
    parser.add_argument("--seconds", type=int, default=5, help="of each load")
    arguments = parser.parse_args()

    # With no cache every proof compiles, which is the hardest case for the queries beside it.
    command = [arguments.kitprobe.resolve(), "serve", "--cuda", "none", "--no-cache", "--listen", "127.0.0.1:0"]
    with tempfile.TemporaryDirectory() as scratch, open(Path(scratch, "log"), "w") as log:
        with subprocess.Popen(command, cwd=scratch, stderr=log) as process:
            try:
                measure(Daemon(process, Path(scratch)), arguments.seconds)
            finally:
                process.terminate()


if __name__ == "__main__":
    main()
