suite_optimize_kernels()

suite_batch(sources 1 cu hardware/checks.cu hardware/memory.cu hardware/soak.cu hardware/words.cu)
suite_program(hardware-checks ${sources})
target_link_libraries(hardware-checks PRIVATE multiply)
target_compile_features(hardware-checks PRIVATE ${suite_std_17})
