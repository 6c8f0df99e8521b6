"""Plants one small fault at a time in a copy of kernels/, and sees that the kernel's own check catches it.

It needs a GPU. Arguments go to CMake, such as -DCMAKE_CUDA_ARCHITECTURES=90 and -DSUITE_LIBRARIES=cublas.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent


def events(program, *words):
    out = subprocess.run([program, *words], capture_output=True, text=True, timeout=120).stdout
    return [json.loads(line) for line in out.splitlines() if line.startswith('{"protocol"')]


# The memory check takes the whole GPU, so nothing else may run beside it.
GPU = threading.Lock()


def ending_of(program, check):
    with GPU:
        return events(program, "run", "0", "--seconds", "2", check)[-1]["event"]  # only the soak takes that long


class Copy:
    def __init__(self, directory):
        self.source = shutil.copytree(HERE.parents[1] / "kernels", directory / "kernels")
        self.build = directory / "build"
        options = ["-G", "Ninja", "-DSUITE_FULL=ON", "-DCMAKE_BUILD_TYPE=Release", *sys.argv[1:]]
        self.cmake("-S", self.source, "-B", self.build, *options)

    def cmake(self, *words):
        done = subprocess.run(["cmake", *words], capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(done.stdout[-2000:] + done.stderr)

    def ending_with(self, fault, program):
        file = self.source / fault["file"]
        sound = file.read_text()
        file.write_text(sound.replace(fault["from"], fault["to"]))
        self.cmake("--build", self.build, "--target", program)
        file.write_text(sound)
        return ending_of(self.build / "out" / program, fault["check"])


def main():
    faults = [fault for file in sorted(HERE.glob("faults/*.json")) for fault in json.loads(file.read_text())]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(workers := os.cpu_count() * 3 // 4 or 1) as pool:
        sound, *copies = pool.map(Copy, [Path(scratch) / str(number) for number in range(workers + 1)])
        sound.cmake("--build", sound.build)
        programs = [Path(line) for line in (sound.build / "programs-Release.txt").read_text().splitlines()]
        homes = {one["check"]: file for file in programs for one in events(file, "list") if one["place"] == "gpu"}
        without = dict(zip(homes, pool.map(ending_of, homes.values(), homes), strict=True))
        faults = [fault for fault in faults if without.get(fault["check"]) == "passed"]
        faults.sort(key=lambda fault: homes[fault["check"]])  # so that a copy builds few programs

        def try_share(number):
            share = faults[len(faults) * number // workers : len(faults) * (number + 1) // workers]
            return [copies[number].ending_with(fault, homes[fault["check"]].name) for fault in share]

        endings = [ending for share in pool.map(try_share, range(workers)) for ending in share]

    tried = {fault["check"] for fault in faults}
    missed = [fault for fault, ending in zip(faults, endings, strict=True) if ending != "failed"]
    untried = {check: ending for check, ending in without.items() if check not in tried}
    for fault in missed:
        print(f"MISSED by {fault['check']}: {fault['to']} in {fault['file']}")
    for check, ending in untried.items():
        print(f"no fault was tried in {check}, which has {ending} without one")
    print(f"{len(faults) - len(missed)} of {len(faults)} faults were caught, in {len(tried)} checks")
    sys.exit(1 if missed or set(untried.values()) - {"skipped"} else 0)


if __name__ == "__main__":
    main()
