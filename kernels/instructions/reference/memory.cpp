// Loads, stores and atomic operations, as the rows of ptx/load.def, store.def and atomic.def arrange them.

#include "instructions/reference/reference.h"

namespace suite::instructions {
namespace {

Bits loaded(const Form& form, const Case& one) {
  const bool is_uniform = form.has(WORD("const")) || form.has(WORD("param"));
  const Result memory = is_uniform ? uniform_bytes : Result{one.a, one.b};
  const TypeFacts& type = *form.last_type;
  const unsigned first_bit = one.index * type.bits;
  return type.extended((first_bit < 64 ? memory.low : memory.high) >> (first_bit % 64)) & form.result.mask();
}

Bits stored(const Form& form, const Case& one) {
  const Bits values[] = {one.a, one.b, one.b, one.a};
  const unsigned count = form.has(WORD("v4")) ? 4 : (form.has(WORD("v2")) ? 2 : 1);
  const TypeFacts& type = *form.last_type;
  Bits memory = one.c;
  for (unsigned i = 0; i < count; ++i) {
    const unsigned shift = i * type.bits % 64;
    if (i * type.bits / 64 == one.index)
      memory = (memory & ~(type.mask() << shift)) | ((values[i] & type.mask()) << shift);
  }
  return memory;
}

Expected added_atomically(const Form& form, Bits a, Bits b) {
  const Format format = form.operand.format();
  const Number sum = multiply_add(format.decode(a), from_integer(1, false), format.decode(b), form.rounding);
  const Bits value = format.encode(sum, form.rounding);
  // Floats are flushed in global memory and not in shared memory.
  const bool has_subnormal = format.is_subnormal(a) || format.is_subnormal(b) || format.is_subnormal(value);
  return has_subnormal && format.bits == 32 ? Expected::anything() : value;
}

Expected updated(const Form& form, const Case& one) {
  const TypeFacts& type = form.operand;
  const Bits a = type.value_in(one.a, one.index % type.values);
  const Bits b = type.value_in(one.b, one.index % type.values);
  if (one.index >= type.values) return a;  // the old value
  if (type.is_float()) return added_atomically(form, a, b);
  const Bits sign = type.is_signed() ? (type.mask() / 2) + 1 : 0;
  if (form.has(WORD("add"))) return (a + b) & type.mask();
  if (form.has(WORD("and"))) return a & b;
  if (form.has(WORD("or"))) return a | b;
  if (form.has(WORD("xor"))) return a ^ b;
  if (form.has(WORD("min"))) return (a ^ sign) < (b ^ sign) ? a : b;
  if (form.has(WORD("max"))) return (a ^ sign) < (b ^ sign) ? b : a;
  if (form.has(WORD("inc"))) return a >= b ? 0 : a + 1;
  if (form.has(WORD("dec"))) return a == 0 || a > b ? b : a - 1;
  if (form.has(WORD("exch"))) return b;
  if (form.has(WORD("cas"))) return a == b ? one.c & type.mask() : a;
  refuse_unknown(form);
}

}  // namespace

Expected expect_memory(const Form& form, const Case& one) {
  if (form.operation() == WORD("ld")) return loaded(form, one);
  return form.operation() == WORD("st") ? stored(form, one) : updated(form, one);
}

}  // namespace suite::instructions
