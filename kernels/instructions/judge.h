// Holding what blocks of threads computed against the reference, and saying what is wrong.
#pragma once

#include "instructions/row.h"

namespace suite::instructions {

// A block's results are in rows of `case_count`.
inline unsigned results_in_block(const Table& table) {
  return (first_row + table.size) * case_count;
}

bool is_right(const Table& table, const Result* block);

// Ends the check if any of these blocks, which lie one after another, has a wrong result or differs from the rest.
void fail_if_wrong(const Table& table, const Result* blocks, unsigned count);

}  // namespace suite::instructions
