// Running a table on every SM of the GPU.
#pragma once

#include "cuda/device.cuh"
#include "instructions/vendor.h"

namespace suite::instructions {

[[maybe_unused]] static __constant__ Result in_constant_memory = uniform_bytes;

// Runs a table's rows in one block of `case_count` threads. `block_bytes` is the size of each block's results.
using TableKernel = void (*)(const Operands* operands, Result* results, Result uniform, unsigned block_bytes);

// Skips the check if the kit's architectures have no row of the table.
void check_on_every_sm(const Table& table, TableKernel kernel);

}  // namespace suite::instructions
