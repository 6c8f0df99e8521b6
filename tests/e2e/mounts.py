"""A sandbox whose programs run in a mount namespace of their own, with a small disk or with directories hidden."""

import os
import subprocess
from pathlib import Path

from sandbox import Sandbox

PAGE = os.sysconf("SC_PAGE_SIZE")


class WithMounts(Sandbox):
    """`disk` is a file system of 4 MiB at first."""

    def mount(self):
        self.disk = self.directory / "disk"
        self.disk.mkdir()
        script = 'mount -t tmpfs -o size=4m,huge=never none "$0" && echo mounted && exec cat'
        words = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, self.disk]
        self.holder = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.from_outside = Path(f"/proc/{self.holder.pid}/root{self.disk}")
        return self.holder

    def start(self, *words, env=None):
        enter = ("nsenter", f"--target={self.holder.pid}", "--user", "--mount", "--preserve-credentials")
        return super().start(*enter, "env", f"--chdir={self.project}", *words, env=env)

    def leave_free(self, pages):
        filler = self.from_outside / "filler"
        filler.unlink(missing_ok=True)
        filler.write_bytes(bytes((os.statvfs(self.from_outside).f_bavail - pages) * PAGE))

    def resize(self, megabytes):
        self.run("mount", "-o", f"remount,size={megabytes}m", "--options-mode=ignore", self.disk)

    def hide_toolkits(self):
        for toolkit in self.kitprobe("scan")["toolkits"]:
            directory = "/usr/lib/nvidia-cuda-toolkit" if toolkit["root"] == "/usr" else toolkit["root"]
            self.run("mount", "-t", "tmpfs", "none", directory)
        assert not any(toolkit["usable"] for toolkit in self.kitprobe("scan")["toolkits"])
