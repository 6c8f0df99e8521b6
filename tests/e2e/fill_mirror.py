"""Downloads real packages into a directory that mirror.py serves as conda-forge and as PyPI.

Usage: fill_mirror.py DIRECTORY
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TOOLKIT = "cuda-nvcc-impl cuda-cudart-dev cuda-cccl cuda-driver-dev"
DOWNLOADED = [
    f"cuda-version=12.4 {TOOLKIT} cuda-nvrtc-dev cuda-nvtx-dev cuda-profiler-api",
    "cmake=3.27.6",
    "cmake=3.27.9",
]
# These are only in the index, for dry runs.
LISTED = [
    *(f"cuda-version={release} {TOOLKIT}" for release in ("12.2", "12.8", "12.9", "13.0", "13.2")),
    "cuda-version=12.4 gxx_impl_linux-64=11 sysroot_linux-64=2.28",
]
WHEELS = ["cuda-toolkit[nvcc,crt,nvvm,cudart,cccl,nvtx,profiler,nvrtc]==13.0.2", "cmake==3.27.9"]
OF_THE_INDEX = "name version build build_number depends constrains license md5 sha256 size subdir timestamp noarch"


def solve(specs, root, *flags):
    words = ["micromamba", "create", "--yes", "--json", "--override-channels", "--channel", "conda-forge", *flags]
    # It lists the prefix in the home directory, even if it only downloads.
    variables = {**os.environ, "HOME": root, "MAMBA_ROOT_PREFIX": root, "CONDA_OVERRIDE_CUDA": ""}
    rc_files = [str(file) for name in (".condarc", ".mambarc") if (file := Path.home() / name).exists()]
    words += ["--prefix", f"{root}/prefix", *specs.split(), *(["--rc-file", *rc_files] if rc_files else [])]
    done = subprocess.run(words, env=variables, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)["actions"]["LINK"]


def fill_channel(channel):
    indexes = {subdir: {"packages": {}, "packages.conda": {}} for subdir in ("linux-64", "noarch")}
    for subdir in indexes:
        (channel / subdir).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as root:
        for specs in DOWNLOADED + LISTED:
            for package in solve(specs, root, "--download-only" if specs in DOWNLOADED else "--dry-run"):
                name, subdir = package["fn"], package["subdir"]
                entry = {key: package[key] for key in OF_THE_INDEX.split() if key in package}
                indexes[subdir]["packages.conda" if name.endswith(".conda") else "packages"][name] = entry
                if specs in DOWNLOADED:
                    shutil.copy(next(Path(root, "pkgs").rglob(name)), channel / subdir)
    for subdir, index in indexes.items():
        (channel / subdir / "repodata.json").write_text(json.dumps({"info": {"subdir": subdir}, **index}))


def fill_wheels(index):
    with tempfile.TemporaryDirectory() as directory:
        download = ["download", "--quiet", "--disable-pip-version-check", "--only-binary=:all:", "--dest", directory]
        subprocess.run([sys.executable, "-m", "pip", *download, *WHEELS], check=True)
        for wheel in Path(directory).iterdir():
            project = index / wheel.name.split("-")[0].replace("_", "-")
            project.mkdir(parents=True)
            shutil.move(wheel, project)


if __name__ == "__main__":
    mirror = Path(sys.argv[1])
    shutil.rmtree(mirror, ignore_errors=True)
    fill_channel(mirror / "conda-forge")
    fill_wheels(mirror / "simple")
