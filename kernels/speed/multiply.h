// The tuned matrix products, for any program of the suite that links the library `multiply`.
//
// Each queues C[i][j] = the sum over k of A(i, k) * B(j, k) on the default stream. The matrices are square and in the
// GPU's memory, `size` is 2048, 4096 or 8192, and C is stored by rows. The same inputs give the same bits every time.
#pragma once

namespace suite {

// A(i, k) is a[k * size + i], and B likewise: Layout::k_is_slow. Uses no tensor cores.
void multiply_fp32(const float* a, const float* b, float* c, int size);

// A(i, k) is a[i * size + k], and B likewise: Layout::k_is_fast. The elements are BF16, and are summed in FP32.
void multiply_bf16(const void* a, const void* b, void* c, int size);

// Why multiply_bf16 cannot run on this GPU with this kit, or null if it can.
const char* why_no_bf16();

}  // namespace suite
