suite_batch(sources ${suite_batches} cu
  layers/checks.cu layers/sum.cu layers/softmax.cu layers/batch_norm.cu layers/matmul.cu layers/fused_gemm.cu
  layers/convolution.cu layers/attention.cu)
suite_program(layer-checks ${sources})
target_compile_features(layer-checks PRIVATE ${suite_std_17})
