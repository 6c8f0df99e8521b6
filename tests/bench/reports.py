"""Writes a fleet's reports from this machine's, and measures `kitprobe diff` on them.

The inventory and the kits are real. The GPUs, their checks and their rates are made up.
"""

import argparse
import copy
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_SECONDS = 2
MOST_MEGABYTES = 200
UNTIMED_CHECKS = 55
RATES = {"copy": 2650, "copy-memcpy": 2680, "reduce": 2900, "host-to-device": 52, "device-to-host": 51}


def proven(report, gpus):
    """As `validate --level full` would have it."""
    gpu = {"name": "NVIDIA H100 80GB HBM3", "compute_capability": "9.0", "memory_bytes": 85_017_493_504}
    report["gpus"] = [{**gpu, "uuid": f"GPU-{ordinal}", "ordinal": ordinal} for ordinal in range(gpus)]
    report["driver"] = {"version": "580.65.06", "cuda_version": "13.0", "library": "/usr/lib/libcuda.so.1"}
    checks = [{"name": f"check-{number}"} for number in range(UNTIMED_CHECKS)]
    checks += [{"name": name, "rate": rate, "unit": "GB/s"} for name, rate in RATES.items()]
    ran = [{**check, "status": "passed", "seconds": 0.0123, "gpu": gpu} for gpu in range(gpus) for check in checks]
    report["kits"][0].update(verdict="proven", checks=ran)
    return {**report, "command": "validate", "findings": []}


def write_fleet(usual, directory, count):
    """Every rate has noise. One machine in 100 has an older driver, one in 250 is slow, and one lacks a compiler."""
    noise = random.Random(0)
    for number in range(count):
        report = copy.deepcopy(usual)
        for check in report["kits"][0]["checks"]:
            if "rate" in check:
                check["rate"] *= noise.uniform(0.97, 1.03)
            if check["name"] == "host-to-device" and number % 250 == 17:
                check["rate"] /= 2
        if number % 100 == 3:
            report["driver"].update(version="550.54.15", cuda_version="12.4")
        if number == 5:
            report["compilers"].pop()
        (directory / f"runner-{number:04}.json").write_text(json.dumps(report, indent=2))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kitprobe")
    parser.add_argument("--search", action="append", default=[], help="more toolchains, for larger reports")
    parser.add_argument("--reports", type=int, default=1000)
    parser.add_argument("--gpus", type=int, default=1, help="in each machine")
    parser.add_argument("--keep", type=Path, help="a directory to leave the reports in")
    options = parser.parse_args()

    search = [f"--search={directory}" for directory in options.search]
    here = json.loads(subprocess.check_output([options.kitprobe, "kits", "--json", *search]))
    with tempfile.TemporaryDirectory() as scratch:
        directory = options.keep or Path(scratch)
        directory.mkdir(parents=True, exist_ok=True)
        write_fleet(proven(here, options.gpus), directory, options.reports)
        size = sum(file.stat().st_size for file in directory.iterdir())
        start = time.monotonic()
        _, status, usage = os.wait4(subprocess.Popen([options.kitprobe, "diff", directory]).pid, 0)
        seconds = time.monotonic() - start

    megabytes = usage.ru_maxrss / 1000
    print(f"{options.reports} reports, {size / 1e6:.0f} MB: {seconds:.2f} s,", end=" ")
    print(f"{usage.ru_utime + usage.ru_stime:.2f} s of CPU, {megabytes:.0f} MB at most")
    holds = os.waitstatus_to_exitcode(status) == 1 and seconds < MOST_SECONDS and megabytes < MOST_MEGABYTES
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main()
