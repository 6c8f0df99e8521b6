"""Runs one compile of clang's, as CMake's launcher. A mutant's build skips the stage that makes PTX, which is slowest.

Without KEPT_BUILD, clang runs as it is, and faulty_ptxas.py keeps the PTX beside the object. With it, clang's other
stages run on that PTX: ptxas, fatbinary, and the host's pass.
"""

import os
import shlex
import shutil
import subprocess
import sys

KEPT_SUFFIX = ".assembled.ptx"


def output_of(command):
    return command[command.index("-o") + 1]


def stages_of(command):
    listed = subprocess.run([*command, "-###"], capture_output=True, text=True, check=True).stderr
    return [shlex.split(line) for line in listed.splitlines() if line.startswith(' "')]


def makes_ptx(stage):
    return "-cc1" in stage and stage[stage.index("-triple") + 1].startswith("nvptx")


def main(command):
    kept = output_of(command) + KEPT_SUFFIX
    if "KEPT_BUILD" not in os.environ:
        os.execvpe(command[0], command, os.environ | {"PTXAS_KEEP": kept})
    os.environ["TMPDIR"] = scratch = os.path.abspath(output_of(command) + ".stages")
    os.mkdir(scratch)
    for stage in stages_of(command):
        if makes_ptx(stage):
            shutil.copy(kept, output_of(stage))
        elif status := subprocess.run(stage).returncode:
            sys.exit(status)
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main(sys.argv[1:])
