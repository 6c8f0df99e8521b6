"""A sandbox that runs servers, and the daemon as one of them."""

import shutil
import socket
import subprocess
import time

from sandbox import BINARY, REPOSITORY, Sandbox

PACKAGING = REPOSITORY / "packaging"
TOKEN = "a-token-for-tests"


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in sockets]
    for one in sockets:
        one.close()
    return ports


class Site(Sandbox):
    def __init__(self, directory, cache):
        super().__init__(directory, cache)
        self.env["PATH"] += ":/usr/sbin"
        self.servers = {}

    def serve(self, name, *words):
        with open(self.directory / f"{name}.log", "a") as log:
            self.servers[name] = subprocess.Popen(
                [str(word) for word in words],
                cwd=self.directory,
                env={name: str(value) for name, value in self.env.items()},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def stop(self, name):
        process = self.servers.pop(name)
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()

    def stop_all(self):
        for name in reversed(list(self.servers)):
            self.stop(name)

    def logs(self):
        return "\n".join(f"{log.name}:\n{log.read_text()[-1500:]}" for log in self.directory.glob("*.log"))

    def eventually(self, look, seconds=90):
        """Gives the first true value of `look`. A server that ends meanwhile fails the test."""
        deadline = time.monotonic() + seconds
        while not (seen := look()):
            assert all(server.poll() is None for server in self.servers.values()), self.logs()
            assert time.monotonic() < deadline, self.logs()
            time.sleep(0.2)
        return seen


class Daemon:
    """It proves a CPU kit whose CMake is a script around the real one, so that a test can break it."""

    def __init__(self, site):
        self.site = site
        self.socket = site.directory / "kitprobe.sock"
        self.cmake = site.directory.parent / "tools/cmake"  # one path for all tests, so that they share the build
        self.repair()
        site.write("kitprobe.json", {"cuda": "none", "cmake": str(self.cmake)})

    def start(self, *flags):
        self.site.serve("kitprobe", BINARY, "serve", self.site.project, "--socket", self.socket, *flags)
        self.site.text("status", "--socket", self.socket, "--wait", "300")

    def stop(self):
        self.site.stop("kitprobe")

    def repair(self):
        self.use_cmake("")

    def break_builds(self):
        self.use_cmake('if [ "$1" = --build ]; then echo "error: the disk is on fire"; exit 1; fi')

    def use_cmake(self, first_line):
        body = f'{first_line}\nexec "{shutil.which("cmake")}" "$@"'
        if not self.cmake.exists() or self.cmake.read_text() != f"#!/bin/sh\n{body}\n":
            self.site.script(self.cmake.with_suffix(".new"), body).replace(self.cmake)
