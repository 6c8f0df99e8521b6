"""A running `kitprobe serve`, and its clients."""

import http.client
import json
import re
import socket
import subprocess
import time
from collections import namedtuple

from sandbox import BINARY, Report, report_schema
from tools import wrapped_gcc

NO_KIT = ("--cuda", "1.0")  # its proof ends at once, for the tests that need none
LOOPBACK = ("--listen", "127.0.0.1:0")

Answer = namedtuple("Answer", "status headers body")


class Daemon:
    def __init__(self, box, *flags, env=None):
        self.box = box
        self.socket = box.directory / "socket"
        self.log_file = box.directory / "serve.log"
        with open(self.log_file, "w") as log:
            self.process = subprocess.Popen(
                [str(word) for word in (BINARY, "serve", "--socket", self.socket, *flags)],
                cwd=box.project,
                env={name: str(value) for name, value in {**box.env, **(env or {})}.items()},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        try:
            self.until(lambda: "\nnot ready" in self.log)  # its first state, which follows the addresses
        except BaseException:
            self.__exit__()
            raise
        return self

    def stop(self):
        self.__exit__()

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
        assert "ThreadSanitizer" not in self.log, self.log  # for `./dev test threads`

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    @property
    def port(self):
        return int(re.search(r"listening at 127\.0\.0\.1:(\d+)", self.log)[1])

    def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert self.process.poll() is None and time.monotonic() < deadline, self.log
            time.sleep(0.05)

    def connect(self, tcp=False):
        if tcp:
            return socket.create_connection(("127.0.0.1", self.port), timeout=30)
        client = socket.socket(socket.AF_UNIX)
        client.connect(str(self.socket))
        client.settimeout(30)
        return client

    def ask(self, target, method="GET", tcp=False, **headers):
        connection = http.client.HTTPConnection("localhost")
        with self.connect(tcp) as connection.sock:
            connection.request(method, target, headers=headers)
            response = connection.getresponse()
            answer = Answer(response.status, response.headers, response.read())
        if answer.body and answer.headers["Content-Type"] == "application/json" and "exit" in json.loads(answer.body):
            report_schema().validate(json.loads(answer.body))
        return answer

    def report(self, query=""):
        return Report(json.loads(self.ask("/v1/report" + query).body))

    def metric(self, name):
        return float(re.search(rf"^kitprobe_{name} (\S+)$".encode(), self.ask("/metrics").body, re.MULTILINE)[1])

    def is_ready(self):
        return self.ask("/readyz").status == 200

    def settled(self, proofs=1):
        """Its report, once it has made that many proofs and plans no other."""
        self.until(lambda: self.metric("proofs_total") >= proofs and not self.metric("proving"))
        return self.report()

    def status(self, *flags, status=0):
        return self.box.kitprobe("status", "--socket", self.socket, *flags, status=status)


class Gate:
    """A compiler that holds a proof still while the gate is shut, and notes the process that waits."""

    def __init__(self, box):
        self.bar = box.directory / "bar"
        self.pids = box.directory / "waiting"
        # The count ends a waiter whose daemon was killed, should its test fail.
        wait = f'n=0; while [ -e "{self.bar}" ] && [ $((n += 1)) -lt 2400 ]; do sleep 0.05; done'
        first = f'case "$*" in *checks.cpp*) [ -e "{self.bar}" ] && echo $$ >>"{self.pids}"; {wait};; esac'
        self.flags = ("--cuda", "none", "--compiler", wrapped_gcc(box, "gated", first), "--no-cache")

    def shut(self):
        self.bar.touch()

    def open(self):
        self.bar.unlink()

    def holds_a_proof(self):
        return self.pids.exists()
