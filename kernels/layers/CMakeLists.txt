suite_program(layer-checks
  checks.cu sum.cu softmax.cu batch_norm.cu matmul.cu fused_gemm.cu convolution.cu attention.cu)
target_compile_features(layer-checks PRIVATE ${suite_std_17})
