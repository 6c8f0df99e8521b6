// The tables as the CPU reads them.

#include "instructions/cxx_rows.h"
#include "instructions/vendor.h"

namespace suite::instructions {
namespace {

#define ROW(since, form, registers, result, operand, space, text) \
  {form, Type::result, Type::operand, registers, since, text},

constexpr Row float_rows[] = {
#include SUITE_FLOAT_ROWS
};
constexpr Row conversion_rows[] = {
#include SUITE_CONVERSION_ROWS
};
constexpr Row integer_rows[] = {
#include SUITE_INTEGER_ROWS
};
constexpr Row load_rows[] = {
#include SUITE_LOAD_ROWS
};
constexpr Row store_rows[] = {
#include SUITE_STORE_ROWS
};
constexpr Row atomic_rows[] = {
#include SUITE_ATOMIC_ROWS
};
constexpr Row warp_rows[] = {
#include SUITE_WARP_ROWS
};
constexpr Row tensor_rows[] = {
#include SUITE_TENSOR_ROWS
};

using namespace cxx;

#define FLOAT_ROW(form, result, operand, expression) {form, Type::result, Type::operand, 1, 0, #expression, true},
#define INTEGER_ROW(type, expression)                                                                   \
  {"host", Type::type, Type::type, 1, 0, #expression, true, [](Bits a_bits, Bits b_bits, Bits c_bits) { \
     [[maybe_unused]] const type a = static_cast<type>(a_bits), b = static_cast<type>(b_bits),          \
                                 c = static_cast<type>(c_bits);                                         \
     return static_cast<Bits>(expression);                                                              \
   }},

constexpr Row cxx_rows[] = {
#include "instructions/cxx.def"
};

template <unsigned size>
constexpr Table table_of(const Row (&rows)[size]) {
  return {rows, size};
}

}  // namespace

const Table float_table = table_of(float_rows);
const Table conversion_table = table_of(conversion_rows);
const Table integer_table = table_of(integer_rows);
const Table load_table = table_of(load_rows);
const Table store_table = table_of(store_rows);
const Table atomic_table = table_of(atomic_rows);
const Table warp_table = table_of(warp_rows);
const Table tensor_table = table_of(tensor_rows);
const Table cxx_table = table_of(cxx_rows);

}  // namespace suite::instructions
