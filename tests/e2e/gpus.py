"""A machine with any number of the stand-in driver's GPUs, and a bundle to run on them."""

import fcntl
import platform

from digests import compact, digest

BUSY, EXCLUSIVE, ECC_IN_A_CHECK, WRONG_ANSWER = "job error=2", "job error=46", "error=214", "error=0"
BUNDLE_CHECKS = ("launch", "saxpy")

# The driver answers for any program that loads it and was started with `run DEVICE CHECK...`.
PROGRAM = """\
#!/bin/sh
if [ "$1" = run ]; then
  env LD_PRELOAD=libcuda.so.1 true "$@"
  [ ! -e "$STAND_IN_DRIVER_GPUS.after-$2" ] || mv "$STAND_IN_DRIVER_GPUS.after-$2" "$STAND_IN_DRIVER_GPUS"
  exit
fi
"""


def listing_of(name, schedule):
    event = {"protocol": 1, "event": "listed", "check": name, "place": "gpu"}
    return f"echo '{compact({**event, 'schedule': schedule} if schedule else event)}'\n"


def uuid_of(gpu):
    return f"GPU-11111111-1111-1111-1111-11111111{0x1111 + gpu:04x}"


def address_of(gpu):
    return f"0000:{0x1B + 0x10 * gpu:02x}:00.0"


class Gpus:
    def __init__(self, box, driver):
        self.box = box
        self.file = box.directory / "gpus/lines"
        box.env.update(LD_LIBRARY_PATH=driver, STAND_IN_DRIVER_GPUS=self.file)
        self.set("healthy")

    def set(self, *lines):
        """Takes a line for each GPU, in the words of stand_ins/driver.c. A running daemon never sees half of them."""
        self.box.write(self.file.with_name("draft"), "".join(f"{line}\n" for line in lines)).replace(self.file)

    def set_after_checks_on(self, ordinal, *lines):
        """Like set(), once the bundle's checks have run on that GPU."""
        self.box.write(self.file.with_name(f"lines.after-{ordinal}"), "".join(f"{line}\n" for line in lines))

    def runs(self):
        """The GPU and the name of each check that has started, in order."""
        log = self.file.with_name("lines.ran")
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [(int(gpu), check) for gpu, check in map(str.split, lines)]

    def used_since(self, earlier_runs=()):
        return {gpu for gpu, _ in self.runs()[len(earlier_runs) :]}

    def has_listener(self):
        with open(self.file.with_name("lines.listener"), "a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def raise_xid(self, gpu, xid):
        with open(self.file.with_name("lines.xids"), "a") as events:
            events.write(f"{gpu} {xid}\n")

    def bundle(self, level="quick", more=None):
        """The flags that run a bundle of format 1, which says that CUDA 12.4 and GCC 8 built it.

        `more` has further checks, each with its schedule or None.
        """
        checks = {**dict.fromkeys(BUNDLE_CHECKS), **(more or {})}
        program = PROGRAM + "".join(listing_of(name, schedule) for name, schedule in checks.items())
        manifest = {
            "format": 1,
            "kitprobe": "0.1.0",
            "system": f"linux-{platform.machine()}",
            "kit": "cuda12.4-gcc8",
            "versions": "CUDA 12.4.131, GCC 8.5.0, architectures 80, C++17, Ninja",
            "cuda": "12.4.131",
            "architectures": ["80"],
            "level": level,
            "programs": ["checks"],
            "files": {"checks": digest(program)},
        }
        directory = self.box.directory / f"{level}-bundle"
        self.box.write(directory / "bin/checks", program)
        self.box.write(directory / "kitprobe-bundle.json", {**manifest, "checksum": digest(compact(manifest))})
        return ("--bundle", directory)
