#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>

#include "harness/check.h"
#include "instructions/judge.h"
#include "instructions/reference/reference.h"
#include "tests/unit/testing.h"

namespace suite {
namespace {

std::map<std::string, std::string> observed;

std::string formatted(const char* format, std::va_list arguments) {
  std::array<char, 2000> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text.data();
}

}  // namespace

// The harness's own versions of these two come with its main().
void fail(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const std::string message = formatted(format, arguments);
  va_end(arguments);
  throw std::runtime_error(message);
}

void observe(const char* key, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  observed[key] = formatted(format, arguments);
  va_end(arguments);
}

namespace instructions {
namespace {

const Row& row_named(std::string_view name, Type type) {
  for (const Table& table : {float_table, conversion_table, integer_table, cxx_table}) {
    for (const Row& row : std::span(table.rows, table.size)) {
      if (name == (row.is_cxx ? row.source : row.form) && row.operand == type) return row;
    }
  }
  throw std::runtime_error("no row is named " + std::string(name));
}

// What a block on SM `sm` of an sm_90 GPU gives if it computes `row`.
std::vector<Result> block_of(const Row& row, unsigned sm = 0) {
  const Form form(row, {});
  std::vector<Result> results(results_in_block({&row, 1}));
  results[0].low = (Bits{90} << 32U) | sm;
  for (unsigned thread = 0; thread < case_count; ++thread)
    results[(first_row * case_count) + thread].low = reference_for(form)(form, {form, thread}).highest;
  return results;
}

std::string failure_of(const Row& row, const std::vector<std::vector<Result>>& blocks) {
  observed.clear();
  std::vector<Result> all;
  for (const auto& block : blocks) all.insert(all.end(), block.begin(), block.end());
  try {
    fail_if_wrong({&row, 1}, all.data(), static_cast<unsigned>(blocks.size()));
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

bool passes_for(const Row& asked, const Row& done) {
  return is_right({&asked, 1}, block_of(done).data());
}

TEST_CASE("every row of every table has a reference that decides most of its cases") {
  for (const Table& table : {float_table, conversion_table, integer_table, load_table, store_table, atomic_table,
                             warp_table, tensor_table, cxx_table}) {
    for (const Row& row : std::span(table.rows, table.size)) {
      const Form form(row, {});
      unsigned open = 0;
      for (unsigned thread = 0; thread < case_count; ++thread)
        open += reference_for(form)(form, {form, thread}).is_anything ? 1 : 0;
      if (open > case_count / 2 || row.since < table.rows[0].since) FAIL(row.form);
    }
    CHECK(table.size > 0);
  }
}

TEST_CASE("the operands tell every two integer operations apart") {
  const std::span rows(integer_table.rows, integer_table.size);
  std::map<std::tuple<Type, Type, std::vector<Bits>>, std::string> seen;
  for (const Row& row : rows) {
    const std::vector<Bits> results = kitprobe::map_to(block_of(row), &Result::low);
    CHECK(seen.emplace(std::tuple(row.operand, row.result, results), row.form).first->second == row.form);
  }
}

TEST_CASE("the operands tell a floating-point operation from its neighbours") {
  const std::vector<std::vector<std::string_view>> groups{
      {"add.rn.f32", "add.rz.f32", "add.rm.f32", "add.rp.f32", "add.rn.ftz.f32", "add.sat.f32", "sub.rn.f32"},
      {"mul.rn.f32", "mul.rz.f32", "mul.rn.ftz.f32", "fma.rn.f32", "fma.rm.f32", "fma.rn.ftz.f32"},
      {"div.rn.f32", "div.rz.f32", "div.rp.f32", "div.rn.ftz.f32", "rcp.rn.f32", "sqrt.rn.f32", "sqrt.rp.f32"},
      {"min.f32", "max.f32", "min.ftz.f32", "min.NaN.f32", "abs.f32", "abs.ftz.f32"},
      {"setp.lt.f32", "setp.le.f32", "setp.ltu.f32", "setp.lt.ftz.f32", "setp.ne.f32", "setp.neu.f32"},
      {"cvt.rni.s32.f32", "cvt.rzi.s32.f32", "cvt.rmi.s32.f32", "cvt.rpi.s32.f32", "cvt.rni.u32.f32"},
      {"cvt.rna.tf32.f32", "cvt.rn.tf32.f32"},
      {"ex2.approx.f32", "ex2.approx.ftz.f32", "sin.approx.f32", "cos.approx.f32"}};
  for (const auto& group : groups) {
    for (const std::string_view asked : group) {
      for (const std::string_view done : group) {
        INFO(asked << " done as " << done);
        CHECK(passes_for(row_named(asked, Type::f32), row_named(done, Type::f32)) == (asked == done));
      }
    }
  }
}

TEST_CASE("a wrong result on every SM names the operation and its operands, and suspects the toolkit") {
  const Row& add = row_named("add.f32", Type::f32);
  const Row& sub = row_named("sub.f32", Type::f32);
  CHECK(failure_of(add, {block_of(add, 0), block_of(add, 1)}).empty());
  CHECK(failure_of(add, {block_of(sub, 4), block_of(sub, 5)}) ==
        "on SM 4, add.f32 of 0x80000000 (-0), 0x00000000 (0) in thread 1 gave 0x80000000 (-0), and should give "
        "0x00000000 (0); every SM is wrong");
  CHECK(observed.at("suspect") == "toolkit");
}

TEST_CASE("a wrong bit on one SM names that SM, and suspects the hardware") {
  const Row& add = row_named("add.s32", Type::s32);
  std::vector<Result> faulty = block_of(add, 17);
  faulty[(first_row * case_count) + 11].low ^= 0x100U;
  CHECK(failure_of(add, {block_of(add, 3), block_of(add, 17), faulty, block_of(add, 9)}) ==
        "on SM 17, add.s32 of 0x00000001 (1), 0x00000001 (1) in thread 11 gave 0x00000102 (258), and should give "
        "0x00000002 (2); 1 of 3 SMs is wrong");
  CHECK(observed.at("suspect") == "hardware");
  CHECK(observed.at("wrong-sms") == "17");
}

TEST_CASE("nothing is suspected where most SMs are wrong but not all, or there is only one") {
  const Row& add = row_named("add.s32", Type::s32);
  const Row& sub = row_named("sub.s32", Type::s32);
  CHECK(failure_of(add, {block_of(sub, 0), block_of(add, 1), block_of(sub, 2)}).ends_with("2 of 3 SMs are wrong"));
  CHECK(observed.empty());
  CHECK(failure_of(add, {block_of(sub, 0)}).ends_with("1 of 1 SMs is wrong"));
  CHECK(observed.empty());
}

TEST_CASE("SMs that disagree within the error bound are wrong") {
  const Row& row = row_named("rcp.approx.f32", Type::f32);
  CHECK(failure_of(row, {block_of(row_named("rcp.rm.f32", Type::f32), 2), block_of(row, 3)}) ==
        "each result is within its bounds, but SM 2 and SM 3 gave different bits");
}

TEST_CASE("a block that wrote nothing is wrong") {
  const Row& row = row_named("min.NaN.f32", Type::f32);
  for (const Bits fill : {Bits{0}, ~Bits{0}})
    CHECK_FALSE(is_right({&row, 1}, std::vector(results_in_block({&row, 1}), Result{fill, fill}).data()));
}

TEST_CASE("a preset's flags loosen only the C++ operations that they apply to") {
  const auto passes_with = [](const char* flags, std::string_view asked, std::string_view done, Type type = Type::f32) {
    setenv("KITPROBE_FLOAT_FLAGS", flags, 1);
    const bool passes = passes_for(row_named(asked, type), row_named(done, type));
    unsetenv("KITPROBE_FLOAT_FLAGS");
    return passes;
  };
  const char* fast = "--use_fast_math -ftz=true -prec-div=false -prec-sqrt=false";
  CHECK_FALSE(passes_with("", "a + b", "add.ftz.f32"));
  CHECK(passes_with("-ftz=true", "a + b", "add.ftz.f32"));
  CHECK_FALSE(passes_with("-ftz=true", "a / b", "div.rz.f32"));
  CHECK(passes_with("-prec-div=false", "a / b", "div.rz.f32"));
  CHECK(passes_with("-prec-sqrt=false", "sqrtf(a)", "sqrt.rz.f32"));
  CHECK_FALSE(passes_with(fast, "a + b", "add.rz.f32"));
  CHECK_FALSE(passes_with(fast, "a / b", "mul.f32"));
  CHECK_FALSE(passes_with(fast, "a / b", "div.rz.f64", Type::f64));
  CHECK_FALSE(passes_with(fast, "div.rn.f32", "div.rz.f32"));
}

}  // namespace
}  // namespace instructions
}  // namespace suite
