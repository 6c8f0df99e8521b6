"""Whom the daemon lets in, what it takes from a request, and what it will not run."""

import contextlib
import os
import re
import socket

import pytest
from sandbox import CPU
from serving import LOOPBACK, NO_KIT
from tools import wrapped_gcc

GUARDED = ("/", "/metrics", "/v1/report", "/v1/presets", "/v1/env")


def test_on_tcp_only_the_probes_answer_without_the_token(box, serve):
    token = box.write(box.directory / "token", "secret\n")
    daemon = serve(*NO_KIT, *LOOPBACK, "--token-file", token)
    daemon.settled()
    assert {daemon.ask(route, tcp=True).status for route in GUARDED} == {401}
    assert daemon.ask("/v1/validate", "POST", tcp=True).status == 401
    for wrong in ("Bearer", "Bearer secre", "Bearer secretsecret", "Basic secret", "secret"):
        assert daemon.ask("/v1/report", tcp=True, Authorization=wrong).status == 401, wrong
    assert daemon.ask("/v1/report", tcp=True, Authorization="Bearer secret").status == 200
    assert daemon.ask("/healthz", tcp=True).status == 200
    assert re.fullmatch(rb"not ready: [a-z-]+\n", daemon.ask("/readyz", tcp=True).body)

    status = ("status", "--listen", f"127.0.0.1:{daemon.port}")
    assert box.kitprobe(*status, status=2).errors == {"daemon-unreachable"}
    assert box.kitprobe(*status, "--token-file", token, status=3)["daemon"]["proofs"] == 1


def test_a_foreign_host_or_origin_is_refused_but_for_the_probes(serve):
    daemon = serve(*NO_KIT, *LOOPBACK, "--allow-host", "node7.test")

    def status(route="/v1/report", method="GET", **headers):
        return daemon.ask(route, method, tcp=True, **headers).status

    for host in ("localhost", f"127.0.0.1:{daemon.port}", "[::1]:80", "NODE7.test:80"):
        assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 200, host
    for host in ("other.test", "127.0.0.1.other.test", "127.0.0.1-x.test", "localhost.other.test", ""):
        assert (status(Host=host), status("/healthz", Host=host)) == (403, 200), host
    for origin in ("http://other.test", "null", "http://localhost:1"):
        assert status(Origin=origin) == status("/v1/validate", "POST", Origin=origin) == 403, origin


def test_an_address_off_loopback_is_refused_without_a_token_before_it_is_bound(box):
    # The port is taken, so a daemon that did try could not bind it, and would give another finding.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        report = box.kitprobe("serve", "--listen", f"0.0.0.0:{taken.getsockname()[1]}", status=2)
    assert report.errors == {"usage"} and "--token-file" in report.says("usage")


def test_a_request_supplies_no_path_program_or_flag(box, serve):
    ran = box.directory / "ran"
    program = box.script("tools/mine", f"touch {ran}")
    box.put_first_on_path(program.parent)
    daemon = serve(*NO_KIT)
    daemon.settled()
    paths = (f"compiler={program}", f"compiler={str(program).replace('/', '%2F')}", f"cuda={box.directory}", "cuda=..")
    others = ("compiler=mine", "cmake=mine", "search=.", "config=x", "arch=-O3", "generator=mine", "with=mine")
    for query in (*paths, *others, "cuda=.", "cuda=~", "std=%", "std=%ff", "std=17&std=20"):
        for route in ("/v1/report", "/v1/presets", "/v1/env"):
            assert daemon.ask(f"{route}?{query}").status == 400, query
    assert daemon.ask("/v1/validate?compiler=gcc", "POST").status == 400
    assert (daemon.ask("/v1/validate").status, daemon.ask("/../etc").status) == (405, 404)
    assert not ran.exists()


def first_line_after(daemon, request):
    with daemon.connect() as client:
        with contextlib.suppress(ConnectionError):  # it may be refused before it is all sent
            client.sendall(request)
        return client.makefile("rb").readline()


def test_oversized_and_malformed_requests_are_refused_and_others_still_served(serve):
    daemon = serve(*NO_KIT)
    post = b"POST /v1/validate HTTP/1.1\r\n"
    for request, status in (
        (b"GET / HTTP/1.1\r\nX: " + b"x" * 9000 + b"\r\n\r\n", 431),
        (b"GET /" + b"x" * 100_000, 431),
        (post + b"Content-Length: 4097\r\n\r\n", 413),
        (post + b"Transfer-Encoding: chunked\r\n\r\n2000\r\n" + b"x" * 0x2000, 413),
        (post + b"Content-Length: -1\r\n\r\n", 400),
        (b"GET / HTTP/9.9\r\n\r\n", 400),
        (b"\x16\x03\x01\x00\xff\r\n\r\n", 400),
        (b"GET / HTTP/1.1\r\nHost: localhost\r\nHost: other.test\r\n\r\n", 403),
    ):
        assert first_line_after(daemon, request).startswith(b"HTTP/1.1 %d " % status), request[:60]
        assert daemon.ask("/v1/report").status == 200


def test_silent_clients_make_room_for_others_and_are_closed_in_the_end(serve):
    daemon = serve(*NO_KIT)
    with contextlib.ExitStack() as stack:
        silent = [stack.enter_context(daemon.connect()) for _ in range(520)]
        silent[-1].sendall(b"GET /healthz HTTP/1.1\r\nX: ")
        assert daemon.ask("/v1/report").status == 200
        silent[0].setblocking(False)
        assert silent[0].recv(1) == b""
        assert silent[-2].recv(1) == silent[-1].recv(1) == b""
    assert daemon.ask("/healthz").status == 200


def test_markup_and_odd_bytes_in_a_tools_name_stay_text(box, serve):
    name = os.fsdecode(b'<script>"&\xff\nkitprobe_ready 1\n')
    wrapped_gcc(box, f"installs/{name}")
    daemon = serve(*NO_KIT, "--search", box.directory / "installs")
    assert any("<script>" in compiler["cxx"] for compiler in daemon.settled()["compilers"])

    page = daemon.ask("/")
    assert "&lt;script&gt;&quot;&amp;" in page.body.decode() and b"<script" not in page.body
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    metrics = daemon.ask("/metrics").body.decode()
    assert r"<script>\"&" in metrics and "\nkitprobe_ready 1" not in metrics
    sample = r'kitprobe_\w+(\{(\w+="([^"\\]|\\["\\n])*",?)+\})? [-+.e\d]+'
    assert [line for line in metrics.splitlines() if not re.fullmatch(f"# .*|{sample}", line)] == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root is this careful")
@pytest.mark.parametrize("way", ["--search", "--compiler", "PATH", "CXX"])
def test_as_root_nothing_is_run_from_a_directory_that_others_can_write(box, serve, way):
    ran = box.directory / "ran"
    compiler = wrapped_gcc(box, "open", f"touch {ran}")
    box.script("open/bin/cmake", f"touch {ran}")
    compiler.parent.chmod(0o777)
    flags = {"--search": (way, compiler.parents[1]), "--compiler": (way, compiler)}.get(way, ())
    env = {"PATH": {way: f"{compiler.parent}:{box.env['PATH']}"}, "CXX": {way: compiler}}.get(way)
    daemon = serve(*NO_KIT, *flags, env=env)
    assert str(compiler.parent) in daemon.settled().says("untrusted-folder")
    assert "Other users can write" in daemon.log
    assert not ran.exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root is this careful")
def test_as_root_a_kit_whose_directory_is_opened_to_others_ends_readiness(box, serve):
    compiler = wrapped_gcc(box, "own")
    daemon = serve(*CPU, "--compiler", compiler)
    daemon.until(daemon.is_ready)
    compiler.parent.chmod(0o777)
    daemon.until(lambda: not daemon.is_ready(), 5)
    assert "untrusted-folder" in daemon.settled(2).codes


@pytest.mark.skipif(os.geteuid() != 0, reason="only root is this careful")
def test_as_root_a_cache_that_others_can_write_stops_the_start(box, own_cache):
    own_cache.mkdir()
    own_cache.chmod(0o777)
    assert str(own_cache) in box.kitprobe("serve", "--listen", "127.0.0.1:0", status=2).says("untrusted-folder")


@pytest.mark.parametrize("address", ["127.0.0.1", ":80", "127.0.0.1:65536", "[ 127.0.0.1]:80", "127.0.0.1 :80"])
def test_what_is_no_address_is_refused(box, address):
    assert "is not an address" in box.kitprobe("serve", "--listen", address, status=2).says("usage")
