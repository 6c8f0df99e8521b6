suite_program(operator-checks checks.cu activations.cu division.cu logical.cu adam.cu large.cu random.cu memcpy.cu
              indexing.cu embedding.cu sampling.cu)
target_compile_features(operator-checks PRIVATE ${suite_std_17})
