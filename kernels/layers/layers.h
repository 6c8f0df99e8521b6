// The checks of reductions and dense layers.
#pragma once

namespace suite::layers {

void check_sum();
void check_mean();
void check_softmax();
void check_batch_norm();
void check_matmul_fp32();
void check_matmul_fp16();
void check_matmul_bf16();
void check_fused_gemm();
void check_fused_gemm_gradient();
void check_conv2d();
void check_conv3d();
void check_conv2d_transposed();
void check_conv3d_transposed();
void check_attention();

}  // namespace suite::layers
