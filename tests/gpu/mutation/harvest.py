"""Lists the instruction forms of PTX files, in the format of forms.txt.

    harvest.py DIRECTORY... > forms.txt

A directory's name says which kind of source its *.ptx files came from.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

import ptx

HEADER = "# Written by harvest.py. Separated by tabs: a form, the sources that had it, and examples of its operands."


def generic_operands(instruction):
    """The operands with each register named after its type, and each symbol replaced by one of mutants.TEMPLATE."""

    def generic_name(match):
        name = match[0]
        declared = instruction.registers.get(name) or instruction.registers.get(name.rstrip("0123456789"))
        if declared:
            return "%" + declared
        return name if name.startswith("%") or name in ("_", "WARP_SZ") else "variable"

    text = re.sub(r"//.*|\s", "", instruction.operands)
    text = re.sub(r"(?<![\w.])[%$A-Za-z_][\w$]*", generic_name, text)
    address = "%b64"
    if ".param" in instruction.form:
        address = "result" if instruction.form.startswith("st") else "argument"
    return re.sub(r"\[[^],]*]", f"[{address}]", text)


def operands_by_form(texts):
    """One example for each mix of register types, since those decide what assembles and what is harmless."""
    seen = defaultdict(set)
    for text in texts:
        for one in ptx.instructions(text):
            seen[one.form].add("" if one.form.startswith(("call", "bra")) else generic_operands(one))

    def examples(all_operands):
        most_registers_last = sorted(all_operands, key=lambda text: (text.count("%"), -len(text), text))
        by_types = {tuple(dict.fromkeys(re.findall(r"%([bsuf]\d+|pred)", text))): text for text in most_registers_last}
        return sorted(by_types.values())

    return {form: examples(all_operands) for form, all_operands in seen.items()}


def read_forms(file):
    rows = [line.split("\t") for line in file.read_text().splitlines() if not line.startswith("#")]
    return {form: operands or [""] for form, _, *operands in rows}


def main():
    directories = [Path(word) for word in sys.argv[1:]]
    texts = {directory.name: [file.read_text() for file in directory.glob("*.ptx")] for directory in directories}
    if not texts or not all(texts.values()):
        sys.exit(__doc__)
    forms_of = {kind: {one.form for text in texts[kind] for one in ptx.instructions(text)} for kind in texts}
    print(HEADER)
    for form, examples in sorted(operands_by_form(text for kind in texts for text in texts[kind]).items()):
        print(form, ",".join(kind for kind in texts if form in forms_of[kind]), *filter(None, examples), sep="\t")


if __name__ == "__main__":
    main()
