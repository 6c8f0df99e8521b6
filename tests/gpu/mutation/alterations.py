"""Gives the neighbours of an instruction form: the forms that differ from it in one respect.

The rules propose more than PTX allows, and ptxas decides which neighbours exist.
"""

import re

TYPE = re.compile(r"([bsuf])(\d+)(x2)?|bf16(x2)?|tf32|e\dm\d(x2)?|pred")

# Within a group, each can stand for any other.
OPCODES = [
    *("add sub", "add mul", "add mul.lo", "addc subc", "div mul", "div rem", "min max", "abs neg", "copysign mul"),
    *("and or xor", "not mov", "brev not", "shl shr", "popc clz", "sin cos", "ex2 lg2", "ex2 tanh", "rcp sqrt rsqrt"),
]
MODES = {
    "atom red redux": ["add min max", "and or xor exch", "inc dec"],
    "mul mad madc mul24 mad24 dp2a": ["lo hi"],
    "shf bmsk szext": ["l r", "wrap clamp"],
    "shfl": ["up down bfly idx"],
    "vote match": ["all any"],
    "bar barrier set setp": ["and or"],
    "testp": ["finite infinite", "number notanumber", "normal subnormal"],
    # Not wmma.mma: its layouts only repeat those of the loads, and the ISA leaves a mismatch undefined.
    "mma wmma.load wmma.store": ["row col"],
}
OPTIONAL_MODES = {"ldmatrix": "trans", "stmatrix": "trans", "bfind": "shiftamt", "prmt": "f4e"}
TYPES = [
    *("f16 bf16", "f16x2 bf16x2", "e4m3 e5m2", "e4m3x2 e5m2x2", "s16x2 s32", "u16x2 u32"),
    *("f16 s16", "f32 s32", "f64 s64"),
]
ROUNDINGS = ["rn rz rm rp", "rni rzi rmi rpi", "rna rz", "approx full rn"]
COMPARISONS = [
    *("eq ne", "lt le", "gt ge", "lt gt", "le ge", "equ neu", "ltu leu", "gtu geu", "ltu gtu", "leu geu"),
    *("eq equ", "ne neu", "lt ltu", "le leu", "gt gtu", "ge geu", "num nan", "lo ls", "hi hs", "lo hi", "ls hs"),
]
FLOAT_ARITHMETIC = "add sub mul fma mad div rcp sqrt rsqrt sin cos ex2 lg2 tanh abs neg min max set setp cvt".split()


def types_of(parts):
    return [part for part in parts if TYPE.fullmatch(part)]


def is_integer(part):
    return bool(re.fullmatch(r"[bsu]\d+(x2)?", part))


def width_of(type_name):
    """In bits. Both halves of a packed type count."""
    bits = 8 if type_name.startswith("e") else int(re.search(r"\d+", type_name)[0])
    return bits * 2 if type_name.endswith("x2") else bits


def others_in(groups, word):
    return [other for group in groups if word in group.split() for other in group.split() if other != word]


def replaced(parts, others_of):
    """Each way to replace one modifier. Types that must agree, as in mma, are also replaced together."""
    for index, part in enumerate(parts[1:], 1):
        for other in others_of(part):
            yield [*parts[:index], other, *parts[index + 1 :]]
            if TYPE.fullmatch(part):
                yield [other if one == part else one for one in parts]


def toggled(parts, modifier, before=()):
    """Removes the modifier, or adds it ahead of the types and of the modifiers in `before`."""
    if modifier in parts:
        return [part for part in parts if part != modifier]
    index = next(index for index, part in enumerate(parts) if TYPE.fullmatch(part) or part in before)
    return [*parts[:index], modifier, *parts[index:]]


def by_operation(parts):
    opcode = parts[0]
    for length in (1, 2):
        for other in others_in(OPCODES, ".".join(parts[:length])):
            rest = [re.sub("^[su]", "b", part) if other == "shl" else part for part in parts[length:]]
            yield [*other.split("."), *rest]
    names = {opcode, ".".join(parts[:2])}
    modes = [group for opcodes, groups in MODES.items() if names & set(opcodes.split()) for group in groups]
    yield from replaced(parts, lambda part: others_in(modes, part))
    if opcode in OPTIONAL_MODES:
        yield toggled(parts, OPTIONAL_MODES[opcode])


def by_type(parts):
    def other_widths(part):
        if not re.fullmatch(r"[bsuf]\d+", part):
            return []
        kind = "b" if part[0] == "f" and parts[0] in ("ld", "st") else part[0]  # there is no ld.f16
        return [f"{kind}{bits}" for bits in (width_of(part) // 2, width_of(part) * 2) if 8 <= bits <= 64]

    yield from replaced(parts, lambda part: others_in(TYPES, part) + other_widths(part))


def by_signedness(parts):
    return replaced(parts, lambda part: [("u" if part[0] == "s" else "s") + part[1:]] if is_integer(part) else [])


def by_rounding(parts):
    yield from replaced(parts, lambda part: others_in(ROUNDINGS, part))
    if parts[0] not in FLOAT_ARITHMETIC:
        return
    yield toggled(parts, "sat")
    if all(is_integer(part) for part in types_of(parts)):
        return
    yield toggled(parts, "ftz", before=["sat"])
    if parts[0] == "cvt":
        yield toggled(parts, "satfinite")
    if parts[0] in ("add", "sub", "mul") and not any(others_in(ROUNDINGS, part) for part in parts):
        yield from ([parts[0], rounding, *parts[1:]] for rounding in ROUNDINGS[0].split())


def by_comparison(parts):
    return replaced(parts, lambda part: others_in(COMPARISONS, part) if parts[0] in ("set", "setp") else [])


RULES = {
    "operation": by_operation,
    "type": by_type,
    "signedness": by_signedness,
    "rounding": by_rounding,
    "comparison": by_comparison,
}


def neighbours(form):
    """Maps each neighbour to the respect in which it differs."""
    parts = form.split(".")
    if not types_of(parts):
        return {}
    return {".".join(altered): respect for respect, rule in RULES.items() for altered in rule(parts)}
