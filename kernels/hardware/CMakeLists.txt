suite_optimize_kernels()

suite_program(hardware-checks checks.cu memory.cu soak.cu words.cu)
target_link_libraries(hardware-checks PRIVATE multiply)
target_compile_features(hardware-checks PRIVATE ${suite_std_17})
