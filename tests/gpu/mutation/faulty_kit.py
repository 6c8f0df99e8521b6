"""A copy of a toolkit whose ptxas is faulty_ptxas.py, and runs of kitprobe with it.

A whole build for each mutant would mostly repeat work that comes before ptxas. So a worker keeps its first, unaltered
build with its intermediate files, and a wrapper of CMake restores that build in place of configuring. Only the
objects whose PTX has the form are then rebuilt: by nvcc, with the kept output of cudafe++ and cicc, or by
clang_launcher.py.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections import namedtuple
from pathlib import Path

import ptx
from clang_launcher import KEPT_SUFFIX

HERE = Path(__file__).resolve().parent

# `errors` are the report's findings of that severity, and `altered` counts the instructions that ptxas mistranslated.
Run = namedtuple("Run", "verdict errors failed_checks altered seconds")

CMAKE_WRAPPER = """
{keep_stages}
if [ "$1" = --preset ] && [ -n "$KEPT_BUILD" ]; then
  # The old log has the trace of what is not rebuilt, which the identity check reads.
  cp -a "$KEPT_BUILD/." . && rm $STALE_OBJECTS && cat "$KEPT_BUILD/build.log"
  exit
fi
{cmake} "$@"
"""
KEEP_STAGES = {
    "nvcc": 'if [ "$1" = --build ]; then export NVCC_APPEND_FLAGS="$NVCC_APPEND_FLAGS --keep --objdir-as-tempdir"; fi',
    "clang-cuda": 'if [ "$1" = --preset ]; then export CMAKE_CUDA_COMPILER_LAUNCHER="${0%/*}/launcher"; fi',
}


def write_script(file, text):
    file.unlink(missing_ok=True)  # it may be a link to the real tool
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)


def link_entries(real_dir, copy_dir):
    copy_dir.unlink(missing_ok=True)
    copy_dir.mkdir(parents=True)
    for entry in real_dir.iterdir():
        (copy_dir / entry.name).symlink_to(entry)


def copy_headers(real, copy):
    """kitprobe follows each header that clang read to its file, and would take the real toolkit for a foreign one."""
    targets = [headers.parent.relative_to(real) for headers in real.glob("targets/*/include")]
    for directory in ["targets", *targets] if targets else []:
        link_entries(real / directory, copy / directory)
    for include in [Path("include"), *(target / "include" for target in targets)]:
        if not (real / include).is_dir():
            continue
        (copy / include).unlink()
        found = (real / include).resolve()
        if (real / include).is_symlink() and found.is_relative_to(real):
            (copy / include).symlink_to(copy / found.relative_to(real))
        else:
            shutil.copytree(found, copy / include, ignore_dangling_symlinks=True)


def make_tools(real, directory, backend="nvcc"):
    """Makes `directory`/cuda from the toolkit at `real`, and `directory`/cmake."""
    copy = directory / "cuda"
    for part in (".", "bin", "nvvm", "nvvm/bin"):
        link_entries(real / part, copy / part)
    if backend == "clang-cuda":
        copy_headers(real, copy)
        for nvcc in copy.glob("targets/*/bin/nvcc"):  # conda's link, by which kitprobe knows clang's --cuda-path
            link_entries(nvcc.parent.resolve(), nvcc.parent)
            nvcc.unlink()
            nvcc.symlink_to(copy / "bin/nvcc")
    # nvcc runs the helpers that lie beside its own file, so a link to it would lead back to the real ptxas.
    (copy / "bin/nvcc").unlink()
    shutil.copy(real / "bin/nvcc", copy / "bin/nvcc")
    wrapper = shlex.join([sys.executable, "-ESB", str(HERE / "faulty_ptxas.py"), str(real / "bin/ptxas")])
    write_script(copy / "bin/ptxas", f'exec {wrapper} "$@"')
    for name in ("bin/cudafe++", "nvvm/bin/cicc"):
        write_script(copy / name, f'[ -n "$KEPT_BUILD" ] || exec {shlex.quote(str(real / name))} "$@"')
    launcher = shlex.join([sys.executable, "-ESB", str(HERE / "clang_launcher.py")])
    write_script(directory / "launcher", f'exec {launcher} "$@"')
    cmake = shlex.quote(shutil.which("cmake"))
    write_script(directory / "cmake", CMAKE_WRAPPER.format(cmake=cmake, keep_stages=KEEP_STAGES[backend]))


class Worker:
    """Runs one kitprobe at a time, with a cache of its own."""

    def __init__(self, kitprobe, tools, directory, flags):
        self.command = [kitprobe, "validate", "--json", "--cuda", tools / "cuda", "--cmake", tools / "cmake", *flags]
        self.directory = directory
        self.kept = directory / "kept"
        self.forms_by_object = {}
        (directory / "project").mkdir(parents=True)

    def validate(self, flags=(), **variables):
        for builds in self.directory.glob("cache/builds-*"):
            shutil.rmtree(builds)  # kitprobe cannot see the variable that changes what ptxas does
        record = self.directory / "record"
        record.write_text("")
        environment = os.environ | variables | {"KITPROBE_CACHE_DIR": self.directory / "cache", "PTXAS_RECORD": record}
        start = time.monotonic()
        done = subprocess.run(
            [*self.command, *flags], cwd=self.directory / "project", env=environment, capture_output=True, text=True
        )
        report = json.loads(done.stdout or "{}")
        kit = next(iter(report.get("kits", [])), {})
        findings = report.get("findings", []) + kit.get("findings", [])
        return Run(
            verdict=kit.get("verdict", f"exit {done.returncode}"),
            errors=[finding for finding in findings if finding["severity"] == "error"],
            failed_checks=[one["name"] for one in kit.get("checks", []) if one["status"] not in ("passed", "skipped")],
            altered=sum(map(int, record.read_text().split())),
            seconds=time.monotonic() - start,
        )

    def build_unaltered(self):
        run = self.validate()
        for log in self.directory.glob("cache/builds-*/*/build.log"):
            subprocess.run(["cp", "-a", log.parent, self.kept], check=True)
        for file in self.ptx_files():
            name = str(file.relative_to(self.kept)).rpartition(".o.")[0] + ".o"  # from x.cu.o.compute_90.ptx
            self.forms_by_object.setdefault(name, set()).update(one.form for one in ptx.instructions(file.read_text()))
        return run

    def ptx_files(self):
        """The PTX that ptxas assembled. What nvcc leaves to the driver has no cubin beside it."""
        if from_clang := list(self.kept.rglob("*" + KEPT_SUFFIX)):
            return from_clang
        files = self.kept.rglob("*.o.*ptx")
        return [file for file in files if any(file.parent.glob(file.name.rpartition(".o.")[0] + ".o.*cubin"))]

    def validate_mutant(self, form, altered, timeout, whole_build=False):
        variables = {"PTXAS_MUTATION": f"{form} {altered}"}
        if not whole_build:
            stale = " ".join(name for name, forms in self.forms_by_object.items() if form in forms)
            variables |= {"KEPT_BUILD": self.kept, "STALE_OBJECTS": stale}
        return self.validate(["--timeout", str(timeout)], **variables)
