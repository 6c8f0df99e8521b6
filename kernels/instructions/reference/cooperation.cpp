// Operations whose results depend on the operands of other threads: shuffles, votes, reductions and barriers.

#include "instructions/reference/reference.h"

namespace suite::instructions {
namespace {

Bits shuffled(const Form& form, const Case& one) {
  const unsigned lane = one.thread % warp_size;
  const unsigned width = form.has(WORD("eights")) ? 8 : warp_size;
  const unsigned first = lane / width * width;
  const unsigned n = one.n % warp_size;
  unsigned source = first + (n % width);
  if (form.has(WORD("up"))) source = lane >= first + n ? lane - n : warp_size;
  if (form.has(WORD("down"))) source = lane + n;
  if (form.has(WORD("bfly"))) source = lane ^ n;
  const bool is_in_range = source < first + width;
  return one.index == 1 ? is_in_range : one.of_lane(is_in_range ? source : lane).a;
}

// One bit for each lane whose a is `value`.
Bits lanes_with(const Case& one, Bits value) {
  Bits lanes = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) lanes |= Bits{one.of_lane(lane).a == value} << lane;
  return lanes;
}

Bits voted(const Form& form, const Case& one) {
  constexpr Bits everyone = 0xffffffffU;
  const Bits ballot = lanes_with(one, 1);
  if (form.has(WORD("all"))) return ballot == everyone;
  if (form.has(WORD("any"))) return ballot != 0;
  return form.has(WORD("uni")) ? ballot == 0 || ballot == everyone : ballot;
}

Bits matched(const Form& form, const Case& one) {
  const Bits lanes = lanes_with(one, one.a);
  return form.has(WORD("any")) || lanes == 0xffffffffU ? lanes : 0;
}

Bits reduced(const Form& form, const Case& one) {
  const Bits sign = form.operand.is_signed() ? 0x80000000U : 0;
  Bits total = one.of_lane(0).a;
  for (unsigned lane = 1; lane < warp_size; ++lane) {
    const Bits value = one.of_lane(lane).a;
    // clang-format off
    switch (form.parts[2]) {
      case word("add"): total += value; break;
      case word("and"): total &= value; break;
      case word("or"): total |= value; break;
      case word("xor"): total ^= value; break;
      case word("min"): total = (value ^ sign) < (total ^ sign) ? value : total; break;
      case word("max"): total = (value ^ sign) > (total ^ sign) ? value : total; break;
      default: refuse_unknown(form);
    }
    // clang-format on
  }
  return total & form.result.mask();
}

Bits about_lane(const Form& form, unsigned lane) {
  const std::uint32_t own = 1U << lane;
  // clang-format off
  switch (form.last_part()) {
    case word("laneid"): return lane;
    case word("lanemask_eq"): return own;
    case word("lanemask_lt"): return own - 1;
    case word("lanemask_le"): return own | (own - 1);
    case word("lanemask_gt"): return ~(own | (own - 1));
    case word("lanemask_ge"): return ~(own - 1);
    default: refuse_unknown(form);
  }
  // clang-format on
}

Bits after_barrier(const Form& form, const Case& one) {
  if (!form.has(WORD("red"))) return Case(form, one.thread ^ warp_size).a;
  Bits count = 0;
  const Operands* all = operands();
  for (unsigned thread = 0; thread < case_count; ++thread)
    count += all[thread].of[static_cast<unsigned>(Type::truth)].a;
  if (form.has(WORD("popc"))) return count;
  return form.has(WORD("and")) ? count == case_count : count > 0;
}

}  // namespace

Expected expect_cooperation(const Form& form, const Case& one) {
  // clang-format off
  switch (form.operation()) {
    case word("shfl"): return shuffled(form, one);
    case word("vote"): return voted(form, one);
    case word("match"): return matched(form, one);
    case word("redux"): return reduced(form, one);
    case word("lane"): return about_lane(form, one.thread % warp_size);
    default: return after_barrier(form, one);
  }
  // clang-format on
}

}  // namespace suite::instructions
