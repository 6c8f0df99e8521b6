// What the GPU and the CPU agree on. A table lists operations, one to a row. Each thread of a block is one case: it
// applies every row to its own operands, and stores each result.
#pragma once

#include <cstdint>

namespace suite::instructions {

using Bits = std::uint64_t;

constexpr unsigned warp_size = 32;
constexpr unsigned case_count = 6 * warp_size;

enum class Type : std::uint8_t {
#define SUITE_TYPE(name, ...) name,
#include "instructions/types.def"
#undef SUITE_TYPE
};

constexpr unsigned type_count = static_cast<unsigned>(Type::count) + 1;

struct alignas(16) Triple {
  Bits a, b, c;
};

// The operands of one case. A row takes a and b of its operand's type, c of its result's, and two counts, n and m.
struct Operands {
  Triple of[type_count];
};

struct alignas(16) Result {
  Bits low, high;
};

// Constant memory and kernel parameters are the same for all threads. Their loads read this, whose signs are set.
constexpr Result uniform_bytes{0xf1e2d3c4b5a69788U, 0x8f9eadbccbdae9f8U};

// A block's results come after two rows of its own. The origin row has the SM that ran it, and the architecture that
// its code was compiled for. The next is memory for stores and atomics to work on.
constexpr unsigned first_row = 2;

struct Row {
  const char* form;  // in PTX's words, such as "add.rz.f32". The reference is worked out from this
  Type result;
  Type operand;
  std::uint8_t registers;  // how many of type `result` it gives
  std::uint8_t since;      // the first architecture that has it
  const char* source;      // the code that runs
  bool is_cxx = false;
  Bits (*on_host)(Bits a, Bits b, Bits c) = nullptr;  // the reference, where the host can build the same code
};

struct Table {
  const Row* rows;  // the first is of the oldest architecture
  unsigned size;
};

extern const Table float_table, conversion_table, integer_table, load_table, store_table, atomic_table, warp_table,
    tensor_table, cxx_table;

// One for each case.
const Operands* operands();

}  // namespace suite::instructions
