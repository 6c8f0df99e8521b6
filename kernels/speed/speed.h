#pragma once

namespace suite {

void check_copy();
void check_copy_memcpy();
void check_reduce();
void check_host_to_device();
void check_device_to_host();
void check_launch_latency();
void check_gemm_fp32();
void check_gemm_bf16();

// C = A·Bᵀ for square BF16 matrices, all by rows, whose size is a multiple of 2048. Only for a GPU of sm_90.
void gemm_on_hopper(const void* a, const void* b, void* c, int size);

}  // namespace suite
