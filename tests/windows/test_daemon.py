"""The daemon on Windows, where it has TCP on loopback only."""

import json
import time
import urllib.request

from machine import EXE


def test_it_serves_its_report_on_loopback_and_notices_a_new_toolkit(pc):
    pc.studio()
    with pc.start(EXE, "serve", "--listen", "127.0.0.1:0") as daemon:
        try:
            address = daemon.stderr.readline().split()[-1]
            assert "toolkit-missing" in json.dumps(pc.kitprobe("status", "--listen", address, "--wait", "60", status=3))
            pc.toolkit("Program Files/NVIDIA GPU Computing Toolkit/CUDA/v13.0", "13.0")
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            deadline = time.monotonic() + 30
            while not json.load(direct.open(f"http://{address}/v1/report"))["toolkits"]:
                assert time.monotonic() < deadline
                time.sleep(0.2)
        finally:
            daemon.kill()


def test_a_socket_file_is_refused(pc):
    assert pc.kitprobe("serve", "--socket", "daemon.sock", status=2).errors == {"usage"}
