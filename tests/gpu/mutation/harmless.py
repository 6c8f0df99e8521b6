"""The rules that prove an alteration harmless: no operand value gives a result that the PTX ISA would call wrong.

Each rule's docstring is its reason. No rule knows the suite, or what the suite caught.
"""

import re

from alterations import is_integer, types_of, width_of

SIGNIFICAND_BITS = {"bf16": 8, "f16": 11, "f32": 24, "f64": 53}


class Change:
    def __init__(self, form, altered, operands):
        self.old, self.new = form.split("."), altered.split(".")
        self.opcode = self.old[0]
        self.old_types, self.new_types = types_of(self.old), types_of(self.new)
        self.differing = set(self.old) ^ set(self.new)
        self.operands = operands
        first_register = re.search(r"%[bsuf](\d+)", operands)
        self.destination_bits = int(first_register[1]) if first_register else 0

    def has(self, *modifiers):
        return any(modifier in self.old for modifier in modifiers)

    def only_types(self):
        others = [[part for part in parts if not types_of([part])] for parts in (self.old, self.new)]
        return others[0] == others[1]

    def keeps_widths(self):
        return self.only_types() and list(map(width_of, self.old_types)) == list(map(width_of, self.new_types))

    def only_signedness(self):
        pairs = zip(self.old_types, self.new_types, strict=True)
        return self.only_types() and all(a == b or is_integer(a) and is_integer(b) and a[1:] == b[1:] for a, b in pairs)

    def is_conversion(self, to_integer, from_integer):
        return self.opcode == "cvt" and list(map(is_integer, self.old_types)) == [to_integer, from_integer]


def resized(bits, type_name, width):
    """Chops a list of bit sources to the type, and extends it to `width` as the type's signedness says."""
    bits = bits[: width_of(type_name)]
    return (bits + [bits[-1] if type_name[0] == "s" else None] * width)[:width]


def modular_arithmetic(change):
    """In two's complement, a sum, a difference and the low half of a product do not depend on signedness."""
    is_sum = change.opcode in ("add", "addc", "sub", "subc", "atom", "red", "redux")
    is_low_product = change.opcode in ("mul", "mad", "madc") and change.has("lo")
    return (is_sum or is_low_product) and not change.has("sat", "min", "max", "inc", "dec") and change.only_signedness()


def integer_equality(change):
    """Two integers are equal when their bits are, whatever their signedness."""
    return change.opcode in ("set", "setp") and change.has("eq", "ne") and change.only_signedness()


def small_constants_compared(change):
    """Two constants that fit every integer type compare alike in all of them."""
    has_small_constants = re.fullmatch(r"%pred,\d{1,4},\d{1,4}", change.operands)
    stays_integer = change.only_types() and all(map(is_integer, change.old_types + change.new_types))
    return change.opcode == "setp" and has_small_constants and stays_integer


def copied_bits(change):
    """mov, selp, stores and matrix loads copy bits, so only the width of their type matters."""
    copies = change.opcode in ("mov", "selp", "st") or change.opcode == "wmma" and change.has("load", "store")
    return copies and change.keeps_widths()


def load_that_fills_its_register(change):
    """A load's type says only how to extend it, and a register that is no wider needs no extension."""
    return change.opcode == "ld" and change.keeps_widths() and change.destination_bits == width_of(change.old_types[0])


def same_bits_converted(change):
    """Between integers, cvt only chops and extends, and both forms take each bit of the result from the same place."""
    if not change.is_conversion(True, True) or change.has("sat") or not change.only_types():
        return False

    def result(destination, source):
        return resized(resized(list(range(64)), source, 64), destination, change.destination_bits)

    return all(map(is_integer, change.new_types)) and result(*change.old_types) == result(*change.new_types)


def sign_bit_of_halves(change):
    """abs and neg touch only the sign bit, which bf16 has where f16 has it. What bf16 takes for NaN is NaN in f16."""
    return change.opcode in ("abs", "neg") and change.has("f16", "f16x2") and change.new_types[0].startswith("bf16")


def more_accurate(change):
    """An approximation is specified by an error bound, which a more accurate form also meets."""
    steps = [("approx", "full"), ("approx", "rn"), ("full", "rn")]
    return any(change.has(worse) and change.differing == {worse, better} for worse, better in steps)


def default_rounding(change):
    """add, sub and mul round to nearest by default. Saying so only forbids fusing them, which is never promised."""
    return change.opcode in ("add", "sub", "mul") and change.differing == {"rn"} and not change.has("rn")


def exact_conversion(change):
    """An integer that fits the significand is converted exactly, so it is not rounded."""
    return (
        change.is_conversion(False, True)
        and change.differing <= {"rn", "rz", "rm", "rp"}
        and width_of(change.old_types[1]) <= SIGNIFICAND_BITS.get(change.old_types[0], 0)
    )


def never_negative(change):
    """Rounding down and rounding towards zero agree where a result cannot be negative, or is then clamped to zero."""
    is_unsigned = change.opcode == "cvt" and any(name[0] == "u" for name in change.old_types)
    is_never_negative = is_unsigned or change.opcode == "sqrt" or change.has("sat", "relu")
    return is_never_negative and change.differing in ({"rz", "rm"}, {"rzi", "rmi"})


def clamped_anyway(change):
    """A conversion from floating point to an integer clamps by default, so .sat is redundant."""
    return change.is_conversion(True, False) and change.differing == {"sat"}


def no_subnormal_to_flush(change):
    """cvt's .ftz flushes only f32 values, and neither an integer nor an f16 becomes a subnormal f32."""
    if change.opcode != "cvt" or change.differing != {"ftz"}:
        return False
    return is_integer(change.old_types[1]) or change.old_types[1] == "f16"


def subnormal_rounds_to_zero(change):
    """A subnormal f32 rounds to zero, flushed or not, when rounded to nearest or towards zero to an integer or f16."""
    to_half = change.old_types[0] in ("f16", "f16x2") and change.has("rn", "rz")
    return change.opcode == "cvt" and change.differing == {"ftz"} and (to_half or change.has("rni", "rzi"))


def flush_within_error_bound(change):
    """sin.approx and cos.approx have an absolute error bound of about 2^-21, far above any subnormal."""
    return change.opcode in ("sin", "cos") and change.differing == {"ftz"}


RULES = [
    modular_arithmetic,
    integer_equality,
    small_constants_compared,
    copied_bits,
    load_that_fills_its_register,
    same_bits_converted,
    sign_bit_of_halves,
    more_accurate,
    default_rounding,
    exact_conversion,
    never_negative,
    clamped_anyway,
    no_subnormal_to_flush,
    subnormal_rounds_to_zero,
    flush_within_error_bound,
]


def proving_rule(form, altered, operands):
    """The rule that proves the alteration harmless with these operands, as forms.txt writes them, or None."""
    change = Change(form, altered, operands)
    return next((rule for rule in RULES if rule(change)), None)
