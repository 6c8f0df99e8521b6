"""kitprobe.exe as a Windows program: its DLLs, its children, and the driver."""

import re
import subprocess
import time
from pathlib import Path

import pytest
from machine import EXE, runs_of, vcvars_of


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


def running(tool):
    """How many copies of a program run. Each is a Linux process with the program's Windows name."""
    count = 0
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            count += file.read_bytes().split(b"\0")[0].endswith(b"\\" + tool.name.encode())
        except OSError:
            continue
    return count


@pytest.fixture
def hanging(pc):
    """A program that vcvars starts, and that hangs with a child and a grandchild."""
    tool = pc.tool(pc.directory / f"hangs-{time.time_ns()}.exe", {"hangs": ""})
    pc.batch(vcvars_of(pc.studio()), f"@{pc.native(tool)} parent\n")
    return tool


def test_it_imports_only_the_dlls_of_the_system():
    headers = subprocess.run(["x86_64-w64-mingw32-objdump", "-p", EXE], capture_output=True, text=True, check=True)
    imported = set(re.findall(r"dll name: (\S+)\.dll", headers.stdout.lower()))
    assert {"kernel32"} <= imported <= {"kernel32", "advapi32", "shell32", "msvcrt", "bcrypt", "ws2_32", "mswsock"}


def test_a_hung_tool_is_killed_with_all_that_it_started(pc, hanging):
    assert "vcvars-failed" in pc.scan("--timeout", "1.5").codes
    assert runs_of(hanging) == ["parent", "child", "grandchild"]
    assert eventually(lambda: running(hanging) == 0)


def test_killing_kitprobe_kills_all_that_it_started(pc, hanging):
    with pc.start(EXE, "scan") as process:
        # Counting is not enough: while Wine starts a process, a fork of its parent has the same name.
        all_started = eventually(lambda: "grandchild" in runs_of(hanging) and running(hanging) == 3)
        process.kill()
    assert all_started
    assert eventually(lambda: running(hanging) == 0)


def test_the_driver_is_loaded_from_the_system_directory_and_from_no_other(pc):
    dll = (pc.stand_ins / "driver.dll").read_bytes()
    mark = pc.directory / "driver-was-loaded"
    copy = pc.write(pc.directory / "own/kitprobe.exe", EXE.read_bytes())
    pc.put_first_on_path(pc.directory / "on-path")
    for directory in (pc.project, pc.directory / "on-path", copy.parent):
        pc.write(directory / "nvcuda.dll", dll)
        pc.write(directory / "nvml.dll", dll)
    pc.run(copy, "scan")
    assert not mark.exists()

    pc.write(pc.drive / "windows/system32/nvcuda.dll", dll)
    driver = pc.scan()["driver"]
    assert (driver["library"].lower(), driver["cuda_version"]) == ("c:/windows/system32/nvcuda.dll", "13.0")
    assert mark.exists()


def test_text_goes_to_a_pipe_as_utf8(pc):
    assert "C:/t/project/ñ 工具" in pc.text("scan", "--search", "ñ 工具", status=2).stderr
