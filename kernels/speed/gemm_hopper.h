#pragma once

namespace suite {

// multiply_bf16 for a GPU of sm_90.
void multiply_on_hopper(const void* a, const void* b, void* c, int size);

}  // namespace suite
