"""Stand-ins for installed tools and libraries, and a look at the processes that they leave."""

import contextlib
import shutil
import time
from pathlib import Path

from sandbox import HERE


def wrapped_gcc(box, prefix, first="", flags=""):
    """The machine's GCC as an install of its own. `first` is shell code that runs before it."""
    for name in ("gcc", "g++"):
        file = box.script(f"{prefix}/bin/{name}", f'{first}\n:\nexec {shutil.which(name)} -DWRAPPED {flags} "$@"')
    return file


def gcc_that_cannot_build(box):
    """It answers every question well, so only a build exposes it."""
    return wrapped_gcc(
        box, "broken", 'case "$*" in *checks.cpp*) echo "checks.cpp: error: out of luck" >&2; exit 1;; esac'
    )


def logged(box, program):
    """A real executable that runs `program`, and the file in which it notes each call. A script is never cached."""
    file = box.directory / "logged/bin" / program
    file.parent.mkdir(parents=True, exist_ok=True)
    log = box.directory / f"{program}.calls"
    box.run("cc", f'-DPROGRAM="{shutil.which(program)}"', f'-DLOG="{log}"', HERE / "stand_ins/logged.c", "-o", file)
    return file, log


def nccl(box, name, cuda, patch=1):
    """A prefix with as much of NCCL as is looked at. The real one also carries "+cuda12.4" in its version text."""
    prefix = box.directory / name
    header = f"""\
        #define NCCL_MAJOR 2
        #define NCCL_MINOR 99
        #define NCCL_PATCH {patch}
        #define NCCL_VERSION_CODE {29900 + patch}
        #ifdef __cplusplus
        extern "C"
        #endif
        int ncclGetVersion(int* version);
        """
    box.write(prefix / "include/nccl.h", header)
    source = f"""\
        const char text[] = "NCCL version 2.99.{patch}+cuda{cuda}";
        int ncclGetVersion(int* version) {{ *version = {29900 + patch}; return 0; }}
        """
    (prefix / "lib").mkdir()
    box.run(
        "cc",
        "-shared",
        "-fPIC",
        "-nostdlib",
        "-Wl,-soname,libnccl.so.2",
        box.write(prefix / "nccl.c", source),
        "-o",
        prefix / "lib/libnccl.so.2",
    )
    (prefix / "lib/libnccl.so").symlink_to("libnccl.so.2")
    return prefix


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
    except OSError:
        return False


def all_ended(pid_file):
    """Whether the processes that noted their ids in this file are gone. A killed one takes a moment to go."""
    pids = pid_file.read_text().split()
    return bool(pids) and eventually(lambda: not any(map(is_running, pids)))


def processes_of(box):
    """The command lines of the living processes that have this sandbox's home, by their ids."""
    found = {}
    for directory in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"HOME={box.home}".encode() in (directory / "environ").read_bytes().split(b"\0"):
                found[int(directory.name)] = (directory / "cmdline").read_bytes()
    return found


def assert_no_process_is_left(box):
    assert eventually(lambda: not processes_of(box)), processes_of(box)


def accident(box, **variables):
    """The environment in which stand_ins/accidents.c befalls kitprobe or its suite, and none of its tools."""
    library = box.directory / "accidents.so"
    if not library.exists():
        box.run("cc", "-shared", "-fPIC", HERE / "stand_ins/accidents.c", "-o", library, "-ldl")
    return {"LD_PRELOAD": library, **{f"ACCIDENT_{name.upper()}": value for name, value in variables.items()}}
