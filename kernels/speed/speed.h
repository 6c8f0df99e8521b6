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

}  // namespace suite
