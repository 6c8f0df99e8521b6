suite_batch(sources ${suite_batches} cu
  operators/checks.cu operators/activations.cu operators/division.cu operators/logical.cu operators/adam.cu
  operators/large.cu operators/random.cu operators/memcpy.cu operators/indexing.cu operators/embedding.cu
  operators/sampling.cu)
suite_program(operator-checks ${sources})
target_compile_features(operator-checks PRIVATE ${suite_std_17})
