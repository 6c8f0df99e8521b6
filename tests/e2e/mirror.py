"""A mirror of conda-forge and PyPI on loopback, with the real packages of fill_mirror.py, which can stall or die."""

import base64
import contextlib
import functools
import http.server
import threading
from pathlib import Path

CMAKE = "3.27"  # a small thing to install, which both repositories have and no machine of the tests
INSTALLERS = ["micromamba", "mamba", "conda", "pip"]
IMPATIENT = "remote_max_retries: 1\nremote_backoff_factor: 0\nnumber_channel_notices: 0\nnotify_outdated_conda: false\n"


def is_package(path):
    return path.endswith((".conda", ".tar.bz2", ".whl"))


class Handler(http.server.SimpleHTTPRequestHandler):
    def send_head(self):
        mirror = self.server
        self.path = self.path.removeprefix("http://mirror.invalid")  # as a proxy
        mirror.requests.append((self.command, self.path))
        expected = mirror.login and "Basic " + base64.b64encode(mirror.login.encode()).decode()
        if expected and self.headers["Authorization"] != expected:
            return self.send_error(401)
        if mirror.state == "dead" or (mirror.state == "loses packages" and self.is_download()):
            return None  # the connection is closed with no answer
        return super().send_head()

    def is_download(self):
        return self.command == "GET" and is_package(self.path) and "cuda_toolkit-" not in self.path

    def copyfile(self, source, target):
        with contextlib.suppress(OSError):  # the installer was killed
            if self.server.state == "stalls" and self.is_download() and "/cmake-" in self.path:
                target.write(source.read(4 << 20))
                self.server.has_stalled.set()
                self.server.may_go_on.wait(120)
            super().copyfile(source, target)

    def log_message(self, *_):
        pass


class Mirror(http.server.ThreadingHTTPServer):
    """`state` may be set to "dead", to "loses packages", or to "stalls" in the midst of CMake's."""

    def __init__(self, directory, programs):
        super().__init__(("127.0.0.1", 0), functools.partial(Handler, directory=directory))
        self.programs = programs
        self.address = f"127.0.0.1:{self.server_port}"
        self.state = self.login = None
        self.requests = []
        self.has_stalled, self.may_go_on = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def __exit__(self, *_):
        self.may_go_on.set()
        self.shutdown()
        self.server_close()

    @property
    def downloads(self):
        return [Path(path).name for method, path in self.requests if method == "GET" and is_package(path)]

    def serve(self, box, installer, url=None, condarc="channel_alias: {url}"):
        """Sets the user's own settings to this mirror, and leaves only that installer and pip on PATH."""
        url = url or f"http://{self.address}"
        box.write(box.home / ".condarc", f"{condarc.format(url=url)}\npkgs_dirs: [{box.home}/pkgs]\n{IMPATIENT}")
        box.write(box.home / ".config/pip/pip.conf", f"[global]\nindex-url = {url}/simple\nretries = 1\n")
        box.env.update(PATH="/usr/bin:/bin", PIP_TRUSTED_HOST="mirror.invalid")
        if installer != "pip":
            program = box.script(f"{installer}/{installer}", f'exec {self.programs[installer]} "$@"')
            box.put_first_on_path(program.parent)
        self.requests.clear()


def installs_of(box):
    return box.home / ".local/share/kitprobe/installs"


def entries_in(directory):
    return sorted(path.name for path in directory.iterdir()) if directory.exists() else []
