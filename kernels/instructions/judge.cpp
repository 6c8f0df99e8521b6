#include "instructions/judge.h"

#include <cctype>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "harness/data.h"
#include "instructions/reference/reference.h"

namespace suite::instructions {
namespace {

unsigned sm_of(const Result* block) {
  return static_cast<std::uint32_t>(block->low);
}

// An architecture that cannot be is itself a wrong result, and must not excuse a row.
bool has_run(const Row& row, const Result* block) {
  const Bits architecture = block->low >> 32U;
  return architecture >= row.since || architecture < 30;
}

Bits value_in(const Result& result, const TypeFacts& type, unsigned index) {
  const unsigned first_bit = index * type.bits;
  return ((first_bit < 64 ? result.low : result.high) >> (first_bit % 64)) & type.mask();
}

// Calls `report` with the first wrong value of each row that has one, and returns how many such rows there are.
template <typename Report>
unsigned find_wrong_rows(const Table& table, const Result* block, Report report) {
  const FloatFlags flags = preset_flags();
  unsigned wrong_rows = 0;
  for (unsigned row = 0; row < table.size; ++row) {
    if (!has_run(table.rows[row], block)) continue;
    const Form form(table.rows[row], flags);
    const Reference reference = reference_for(form);
    const unsigned values = form.row.registers * form.result.values;
    const Result* results = block + ((first_row + row) * case_count);
    bool is_wrong = false;
    for (unsigned thread = 0; thread < case_count && !is_wrong; ++thread) {
      for (Case one(form, thread); one.index < values && !is_wrong; ++one.index) {
        const Expected expected = reference(form, one);
        const Bits got = value_in(results[thread], form.result, one.index);
        is_wrong = !expected.allows(form.result, got);
        if (is_wrong) report(form, one, expected, got);
      }
    }
    wrong_rows += is_wrong ? 1 : 0;
  }
  return wrong_rows;
}

class Text {
 public:
  void add(const char* format, ...) SUITE_PRINTF(2) {
    std::va_list arguments;
    va_start(arguments, format);
    const std::size_t used = std::strlen(text);
    std::vsnprintf(text + used, sizeof text - used, format, arguments);
    va_end(arguments);
  }

  // As bits, and as a number where that says more.
  void add_value(const TypeFacts& type, Bits bits, bool is_whole_register) {
    const unsigned width = type.bits * (is_whole_register ? type.values : 1);
    bits &= ~Bits{0} >> (64 - width);
    add("0x%0*llx", static_cast<int>((width + 3) / 4), static_cast<unsigned long long>(bits));
    if (width != type.bits) return;
    if (type.is_float()) add(" (%.*g)", type.bits == 64 ? 17 : 9, to_double(type.format().decode(bits)));
    if (type.is_signed()) add(" (%lld)", static_cast<long long>(type.extended(bits)));
  }

  char text[1200] = {};
};

bool uses_operand(const Row& row, char name) {
  const auto is_in_name = [](char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '.'; };
  for (const char* at = row.source; *at != '\0'; ++at) {
    if (*at == name && (at == row.source || !is_in_name(at[-1])) && !is_in_name(at[1])) return true;
  }
  return false;
}

void add_name(Text& text, const Form& form) {
  if (form.row.is_cxx) return text.add("`%s` in %s", form.row.source, form.operand.name);
  text.add("%s", form.row.form);
}

void describe(Text& text, const Form& form, const Case& one, const Expected& expected, Bits got) {
  add_name(text, form);
  const Bits values[] = {one.a, one.b, one.c, one.n, one.m};
  const TypeFacts* const types[] = {&form.operand, &form.operand, &form.result, &facts_of(Type::count),
                                    &facts_of(Type::count)};
  const char* separator = " of";
  for (unsigned i = 0; i < 5; ++i) {
    if (!uses_operand(form.row, "abcnm"[i])) continue;
    text.add("%s ", separator);
    text.add_value(*types[i], values[i], true);
    separator = ",";
  }
  text.add(" in thread %u gave ", one.thread);
  text.add_value(form.result, got, false);
  if (form.row.registers * form.result.values > 1) text.add(" as value %u", one.index);
  text.add(", and should give ");
  text.add_value(form.result, expected.lowest, false);
  if (expected.highest == expected.lowest) return;
  text.add(" to ");
  text.add_value(form.result, expected.highest, false);
}

Text describe_block(const Table& table, const Result* block) {
  constexpr unsigned most_named = 4;
  Text text;
  text.add("on SM %u, ", sm_of(block));
  unsigned seen = 0;
  find_wrong_rows(table, block, [&](const Form& form, const Case& one, const Expected& expected, Bits got) {
    if (++seen == 1) return describe(text, form, one, expected, got);
    if (seen > most_named) return;
    text.add(seen == 2 ? "; also wrong: " : ", ");
    add_name(text, form);
  });
  if (seen > most_named) text.add(" and %u more", seen - most_named);
  return text;
}

bool has_same_results(const Table& table, const Result* one, const Result* other) {
  constexpr std::size_t first = std::size_t{first_row} * case_count;
  return std::memcmp(one + first, other + first, std::size_t{table.size} * case_count * sizeof(Result)) == 0;
}

// The SMs that some blocks ran on, each once.
struct SmList {
  explicit SmList(unsigned most) : sms(most) {}

  void add(unsigned sm) {
    for (unsigned i = 0; i < size; ++i) {
      if (sms[i] == sm) return;
    }
    sms[size++] = sm;
  }

  Text text() const {
    constexpr unsigned most_named = 8;
    Text names;
    for (unsigned i = 0; i < size && i < most_named; ++i) names.add(i == 0 ? "%u" : ", %u", sms[i]);
    if (size > most_named) names.add(" and %u more", size - most_named);
    return names;
  }

  HostArray<unsigned> sms;
  unsigned size = 0;
};

// Every SM runs the same code on the same operands. Where most are right, the code is. Where most are wrong but not
// all, it may be a race that the compiler made.
[[noreturn]] void blame(const Text& what, const SmList& wrong, const SmList& all) {
  if (wrong.size == all.size && all.size > 1) {
    observe("suspect", "toolkit");
    fail("%s; every SM is wrong", what.text);
  }
  if (2 * wrong.size <= all.size) {
    observe("suspect", "hardware");
    observe("wrong-sms", "%s", wrong.text().text);
  }
  fail("%s; %u of %u SMs %s wrong", what.text, wrong.size, all.size, wrong.size == 1 ? "is" : "are");
}

}  // namespace

bool is_right(const Table& table, const Result* block) {
  return find_wrong_rows(table, block, [](const Form&, const Case&, const Expected&, Bits) {}) == 0;
}

void fail_if_wrong(const Table& table, const Result* blocks, unsigned count) {
  const std::size_t size = results_in_block(table);
  const Result* first_wrong = nullptr;
  const Result* first_different = nullptr;
  SmList all(count);
  SmList wrong(count);
  bool is_wrong = false;
  for (const Result* block = blocks; block != blocks + (count * size); block += size) {
    const bool is_different = block != blocks && !has_same_results(table, block, block - size);
    if (is_different || block == blocks) is_wrong = !is_right(table, block);
    if (is_different && first_different == nullptr) first_different = block;
    if (is_wrong && first_wrong == nullptr) first_wrong = block;
    if (is_wrong) wrong.add(sm_of(block));
    all.add(sm_of(block));
  }
  if (first_wrong != nullptr) blame(describe_block(table, first_wrong), wrong, all);
  if (first_different == nullptr) return;
  observe("suspect", "hardware");
  fail("each result is within its bounds, but SM %u and SM %u gave different bits", sm_of(first_different - size),
       sm_of(first_different));
}

}  // namespace suite::instructions
