"""Times `kitprobe validate` beside doing the same by hand.

By hand means configuring, building and running one_kernel/ with the same CMake, generator, compiler, toolkit and
single architecture. A cold run starts with an empty cache, so it includes the search. A warm run starts no CMake, but
still queries the driver and runs every check.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from timing import cores, medians, run, show

ONE_KERNEL = Path(__file__).parent / "one_kernel"
ARCHITECTURE_WITHOUT_GPU = "90"


class Bench:
    def __init__(self, kitprobe, requirements, scratch):
        self.kitprobe, self.scratch = kitprobe, scratch
        self.cache = scratch / "cache"
        os.environ["KITPROBE_CACHE_DIR"] = str(self.cache)
        report = json.loads(run(kitprobe, "kits", scratch, "--json", *requirements))
        self.gpus = [gpu for gpu in report["gpus"] if gpu["ordinal"] is not None]
        self.kit = report["kits"][0]
        if self.kit["toolkit"] is None or self.kit["verdict"] != "untested":
            sys.exit("the benchmark needs a CUDA kit; `kitprobe kits` says why there is none")
        self.nvcc = next(one["nvcc"] for one in report["toolkits"] if one["root"] == self.kit["toolkit"])
        self.architecture = self.kit["architectures"][0] if self.gpus else ARCHITECTURE_WITHOUT_GPU
        self.requirements = [*requirements, "--arch", self.architecture, "--gpu", "auto"]

    def by_hand(self):
        build, kit = self.scratch / "by-hand", self.kit
        shutil.rmtree(build, ignore_errors=True)
        variables = {
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_CXX_COMPILER": kit["compiler"],
            "CMAKE_CUDA_COMPILER": self.nvcc,
            "CMAKE_CUDA_HOST_COMPILER": kit["compiler"],
            "CMAKE_CUDA_ARCHITECTURES": self.architecture,
        }
        definitions = [f"-D{name}={value}" for name, value in variables.items()]
        run(kit["cmake"], "-S", ONE_KERNEL, "-B", build, "-G", kit["generator"], *definitions)
        run(kit["cmake"], "--build", build)
        if self.gpus:
            self.one_kernel()

    def one_kernel(self):
        run(self.scratch / "by-hand/one_kernel")

    def validate(self, from_cache):
        kit = json.loads(run(self.kitprobe, "validate", self.scratch, "--json", *self.requirements))["kits"][0]
        was_cached = any(check.get("cached") for check in kit["checks"])
        if kit["verdict"] != ("proven" if self.gpus else "built") or was_cached != from_cache:
            sys.exit(f"not the run that was to be timed: {kit['verdict']}, from the cache: {was_cached}")

    def cold(self):
        shutil.rmtree(self.cache, ignore_errors=True)
        self.validate(from_cache=False)

    def warm(self):
        self.validate(from_cache=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Further flags are requirements for kitprobe.")
    parser.add_argument("kitprobe", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments, requirements = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.kitprobe.resolve(), requirements, Path(scratch))
        gpu = bench.gpus[0]["name"] if bench.gpus else "no GPU"
        print(f"{bench.kit['name']}, sm_{bench.architecture}, {gpu}, {cores()} cores; medians of {arguments.rounds}")
        bench.by_hand()  # brings the tools into the page cache, for both sides

        cold, by_hand = medians(arguments.rounds, bench.cold, bench.by_hand)
        if bench.gpus:
            show("cold validate", cold, "by hand: configure, build, run", by_hand, 1.4)
            warm, one_kernel = medians(3 * arguments.rounds, bench.warm, bench.one_kernel)
            show("warm validate", warm, "running that one kernel", one_kernel, 1.25)
        else:
            show("cold validate", cold, "by hand: configure, build", by_hand, 2.3)
            print(f"warm validate {medians(arguments.rounds, bench.warm)[0]:6.2f} s   its peer needs a GPU")


if __name__ == "__main__":
    main()
