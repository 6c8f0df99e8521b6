"""A ptxas that mistranslates one instruction form: it rewrites a copy of its input, and runs the real ptxas on that.

PTXAS_MUTATION holds the form and the altered form, separated by a space. An instruction whose operands do not fit the
altered form stays as it is. The number of instructions altered is appended to the file that PTXAS_RECORD names.
If PTXAS_KEEP names a file, the input is copied there.
"""

import os
import shutil
import sys

import ptx


def main(real, arguments):
    source = next((word for word in arguments if word.endswith((".ptx", ".s"))), None)  # clang's ends in .s
    if source is not None and "PTXAS_KEEP" in os.environ:
        shutil.copy(source, os.environ["PTXAS_KEEP"])
    if source is None or "PTXAS_MUTATION" not in os.environ:
        os.execv(real, [real, *arguments])
    form, altered = os.environ["PTXAS_MUTATION"].split()
    with open(source) as file:
        text = file.read()
    changes = [(one.start, form, altered) for one in ptx.instructions(text) if one.form == form]
    copy = source + ".altered"
    command = [real, *(copy if word == source else word for word in arguments)]
    done, made = ptx.assemble_accepted(command, copy, text, changes)
    os.remove(copy)
    with open(os.environ["PTXAS_RECORD"], "a") as record:
        print(len(made), file=record)
    sys.stdout.write(done.stdout)
    sys.stderr.write(done.stderr)
    sys.exit(done.returncode)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
