"""Finds, rewrites and assembles PTX instructions. A form is an opcode with all its modifiers, such as setp.gtu.f32."""

import re
import subprocess
from collections import namedtuple

# `start` is the offset of the form in the text, and `registers` maps names to types as declared up to there.
Instruction = namedtuple("Instruction", "form operands start registers")

STATEMENT = re.compile(
    r"""//[^\n]* | /\*.*?\*/
      | \.reg\s*\.(?P<type>\w+)\s+(?P<names>[^;)]*)
      | \.(?:"[^"\n]*"|[^;\n])*                       # any other directive
      | [\w$]+\s*:(?!:) | @!?[%\w$]+                  # a label, or a guard
      | (?<![\w$])(?P<form>[a-z][\w.:]*)(?P<operands>[^;]*);""",
    re.VERBOSE | re.DOTALL,
)


def instructions(text):
    registers = {}
    for match in STATEMENT.finditer(text):
        if match["type"]:
            names = re.findall(r"([%\w$]+)(?:<\d+>)?", match["names"])
            registers = registers | dict.fromkeys(names, match["type"])
        elif match["form"]:
            yield Instruction(match["form"], match["operands"], match.start("form"), registers)


def rewritten(text, changes):
    """Applies (offset, form, altered form) changes, which must be in the order of the text."""
    pieces, end = [], 0
    for start, form, altered in changes:
        pieces += [text[end:start], altered]
        end = start + len(form)
    return "".join([*pieces, text[end:]])


def assemble_accepted(command, file, text, changes):
    """Runs ptxas on `file`, which gets `text` with the changes, less those on lines that ptxas refuses.

    Returns the last run and the changes that it had.
    """
    lines, line, end = [], 1, 0
    for start, _, _ in changes:
        line += text.count("\n", end, start)
        lines.append(line)
        end = start
    pending = list(zip(lines, changes, strict=True))
    while True:
        changes = [change for _, change in pending]
        with open(file, "w") as out:
            out.write(rewritten(text, changes))
        done = subprocess.run(command, capture_output=True, text=True)
        # An error in "<builtin>" is at a line of ptxas's own library.
        refused = {int(number) for number in re.findall(r"(?<!<builtin>), line (\d+); (?:error|fatal)", done.stderr)}
        pending = [(line, change) for line, change in pending if line not in refused]
        if done.returncode == 0 or len(pending) == len(changes):
            return done, changes
