"""A whole proof, with MinGW's GCC behind a cl.exe. It builds and runs, and must not pass for MSVC."""

import re
import subprocess
import threading
from pathlib import Path

import pytest
from machine import cl_of
from sandbox import CPU


def compile_for(job, drive):
    def for_linux(text):
        return text.replace("\\", "/").replace("C:/", f"{drive}/").replace("Z:/", "/")

    def for_windows(text):
        return re.sub(r"(?m)(^| )/usr/", r"\1Z:/usr/", text.replace(str(drive), "C:"))

    folder, *words = for_linux(job.read_text()).split("\n")
    driver = "gcc" if any(word.endswith(".c") for word in words) else "g++"
    command = [f"x86_64-w64-mingw32-{driver}-posix", "-static", *words]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if "-MF" in words and done.returncode == 0:
        depfile = Path(folder, words[words.index("-MF") + 1])
        depfile.write_text(for_windows(depfile.read_text()))
    job.write_bytes(bytes([done.returncode]) + for_windows(done.stdout).encode())
    job.rename(job.with_suffix(".done"))


@pytest.fixture
def gcc_as_cl(pc):
    cl = pc.write(cl_of(pc.studio()), (pc.stand_ins / "relay.exe").read_bytes())
    pc.tool(cl.with_name("windres.exe"))
    (pc.folder / "relay").mkdir()
    over = threading.Event()

    def serve():
        while not over.wait(0.02):
            for job in list(pc.folder.glob("relay/*.job")):
                compile_for(job, pc.drive)

    server = threading.Thread(target=serve)
    server.start()
    yield
    over.set()
    server.join()


def test_another_compiler_behind_cl_builds_and_runs_the_suite_and_fails_on_identity(pc, cmake, gcc_as_cl):
    report = pc.validate(*CPU, status=1)
    passed = dict.fromkeys(("configure", "build", "start-cxx", "filesystem-cxx"), "passed")
    assert (report.kit["verdict"], report.checks) == ("failed", {**passed, "identity": "failed"})
    assert re.search("shows gcc .* has msvc 194435207", report.says("identity-mismatch"))
    assert "/AppData/Local/kitprobe/builds-" in report.kit["log"]
