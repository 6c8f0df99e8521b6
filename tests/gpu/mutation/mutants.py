"""Turns forms into mutants: asks ptxas which neighbours assemble, and the rules which of those are harmless."""

import random
import sys
import tempfile
from collections import defaultdict, namedtuple
from pathlib import Path

import ptx
from alterations import neighbours
from harmless import proving_rule

HARMFUL, HARMLESS, REFUSED = "harmful", "harmless", "does not assemble"

# `rule` is the one that proves it harmless, if it is.
Mutant = namedtuple("Mutant", "form altered respect status rule")

REGISTER_TYPES = "pred b8 b16 b32 b64 s8 s16 s32 s64 u8 u16 u32 u64 f16 f32 f64".split()
TEMPLATE = f""".address_size 64
.shared .align 16 .b8 variable[64];
.visible .func (.param .align 16 .b8 result[64]) example(.param .align 16 .b8 argument[64]) {{
{" ".join(f".reg .{name} %{name};" for name in REGISTER_TYPES)}
"""


def accepted(ptxas, arch, lines):
    """Those (form, operands) pairs that ptxas assembles for this architecture."""
    text, changes = f".version 8.4\n.target sm_{arch}\n{TEMPLATE}", {}
    for form, operands in lines:
        text += "\n"
        changes[len(text), "", f"{form} {operands};"] = form, operands
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "examples.ptx"
        command = [ptxas, f"-arch=sm_{arch}", "-c", file, "-o", file.with_suffix(".cubin")]
        done, kept = ptx.assemble_accepted(command, file, text + "\nret;\n}\n", list(changes))
    if done.returncode == 0:
        return {changes[change] for change in kept}
    if not kept:
        sys.exit(f"{ptxas} refuses even an empty function; it must be of CUDA 12.4 or later.\n{done.stderr}")
    if len(kept) == 1:
        return set()
    # ptxas named no line, so the list is halved until the instruction that it refuses is alone.
    rest = [changes[change] for change in kept]
    return accepted(ptxas, arch, rest[: len(rest) // 2]) | accepted(ptxas, arch, rest[len(rest) // 2 :])


def mutants_of(ptxas, arch, operands_by_form):
    """A mutant is harmful if it is so with any example of the form's operands."""
    pairs = [(form, altered, respect) for form in operands_by_form for altered, respect in neighbours(form).items()]
    lines = {(altered, operands) for form, altered, _ in pairs for operands in operands_by_form[form]}
    assembled = accepted(ptxas, arch, sorted(lines))

    def mutant(form, altered, respect):
        examples = [operands for operands in operands_by_form[form] if (altered, operands) in assembled]
        rules = [proving_rule(form, altered, operands) for operands in examples]
        status = REFUSED if not rules else HARMLESS if all(rules) else HARMFUL
        return Mutant(form, altered, respect, status, rules[0] if status == HARMLESS else None)

    return [mutant(*pair) for pair in pairs]


def spread(mutants, seed):
    """Shuffles so that every form comes once before any comes twice. Any prefix is then a fair sample."""
    turns, ranked = defaultdict(int), []
    generator = random.Random(seed)
    for mutant in generator.sample(mutants, len(mutants)):
        turns[mutant.form] += 1
        ranked.append((turns[mutant.form], generator.random(), mutant))
    return [mutant for _, _, mutant in sorted(ranked, key=lambda entry: entry[:2])]
