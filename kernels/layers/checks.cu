// The table of checks of reductions and dense layers.

#include "cuda/device.cuh"
#include "layers/layers.h"

namespace suite {

const Check* checks() {
  static const Check table[] = {
      {"sum", Place::gpu, on_device<layers::check_sum>},
      {"mean", Place::gpu, on_device<layers::check_mean>},
      {"softmax", Place::gpu, on_device<layers::check_softmax>},
      {"batch-norm", Place::gpu, on_device<layers::check_batch_norm>},
      {"matmul-fp32", Place::gpu, on_device<layers::check_matmul_fp32>},
      {"matmul-fp16", Place::gpu, on_device<layers::check_matmul_fp16>},
      {"matmul-bf16", Place::gpu, on_device<layers::check_matmul_bf16>},
      {"fused-gemm", Place::gpu, on_device<layers::check_fused_gemm>},
      {"fused-gemm-gradient", Place::gpu, on_device<layers::check_fused_gemm_gradient>},
      {"conv2d", Place::gpu, on_device<layers::check_conv2d>},
      {"conv3d", Place::gpu, on_device<layers::check_conv3d>},
      {"conv2d-transposed", Place::gpu, on_device<layers::check_conv2d_transposed>},
      {"conv3d-transposed", Place::gpu, on_device<layers::check_conv3d_transposed>},
      {"attention", Place::gpu, on_device<layers::check_attention>},
      {},
  };
  return table;
}

}  // namespace suite
