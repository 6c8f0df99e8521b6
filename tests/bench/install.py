"""Times `kitprobe setup --install` beside the installer run by hand.

Both get the same packages, and start with empty caches. kitprobe's search is timed, and its proof is not. Most of the
difference is one extra start of the installer, which lists the packages and their size. So a slower network gives a
lower ratio.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from timing import cores, medians, run, show

TOOLKIT = "cuda-nvcc-impl cuda-cudart-dev cuda-cccl cuda-nvtx-dev cuda-profiler-api cuda-driver-dev"
# Each has a CUDA that the machine must lack, and what a person would type for it.
CONDA = "12.4", f"cuda-version=12.4 {TOOLKIT} libcublas-dev"
PIP = "13.1", "cuda-toolkit[nvcc,crt,nvvm,cudart,cccl,nvtx,profiler,cublas]==13.1.*"


class Bench:
    def __init__(self, kitprobe, installer, scratch):
        self.kitprobe, self.scratch, self.installer = kitprobe, scratch, installer
        self.cuda, self.packages = PIP if installer == "pip" else CONDA
        (scratch / "bin").mkdir()
        if installer != "pip":
            (scratch / "bin" / installer).symlink_to(shutil.which(installer))

    def new_home(self):
        """Every cache is empty, the installer's too. The user's settings for mirrors stay."""
        self.home = self.scratch / "home"
        shutil.rmtree(self.home, ignore_errors=True)
        os.sync()  # or this run would pay for the gigabyte that the last one wrote
        (self.home / "project").mkdir(parents=True)
        for name in (".condarc", ".mambarc", ".config/pip"):
            if (Path.home() / name).exists():
                (self.home / name).parent.mkdir(exist_ok=True)
                (self.home / name).symlink_to(Path.home() / name)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "KITPROBE_"))}
        own = {"HOME": self.home, "CONDA_PKGS_DIRS": self.home / "pkgs", "PATH": f"{self.scratch}/bin:/usr/bin:/bin"}
        self.env = {**inherited, "MAMBA_EXE": "", "CONDA_EXE": "", **{name: str(it) for name, it in own.items()}}

    def setup(self, *flags):
        words = ("setup", self.home / "project", "--cuda", self.cuda, "--with", "cublas", "--arch", "90", "--json")
        return json.loads(run(self.kitprobe, *words, "--gpu", "off", *flags, env=self.env))

    def by_hand(self):
        if self.installer == "pip":
            words = ("python3", "-m", "pip", "install", "--target", self.home / "kit", self.packages)
        else:
            channel = ("--override-channels", "-c", "conda-forge")
            words = (self.installer, "create", "-y", "-p", self.home / "kit", *channel, *self.packages.split())
        run(*words, env=self.env)

    def first_run(self):
        if "installs" not in self.setup("--install", "--no-validate"):
            sys.exit(f"the benchmark needs a machine that lacks CUDA {self.cuda} with cuBLAS")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kitprobe", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    print(f"{cores()} cores; medians of {arguments.rounds}")
    for installer in [*filter(shutil.which, ("micromamba", "conda")), "pip"]:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(arguments.kitprobe.resolve(), installer, Path(scratch))
            by_hand, first = medians(arguments.rounds, bench.by_hand, bench.first_run, prepare=bench.new_home)
            show("first run", first, f"{installer} by hand", by_hand, 1.15)
            bench.setup()
            second, plain = medians(5 * arguments.rounds, lambda it=bench: it.setup("--install"), bench.setup)
            show("second run", second, "plain setup", plain, 1.05)


if __name__ == "__main__":
    main()
