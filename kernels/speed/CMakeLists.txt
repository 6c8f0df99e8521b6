suite_optimize_kernels()

# The products of multiply.h. They report errors through the harness, so only a program of the suite can link them.
if(suite_amd)
  add_library(multiply STATIC gemm_fp32.cu no_gemm_bf16.cu)
else()
  add_library(multiply STATIC gemm_fp32.cu gemm_bf16.cu)
endif()
target_include_directories(multiply PUBLIC ..)
target_compile_features(multiply PUBLIC ${suite_std_17})
set_target_properties(multiply PROPERTIES CUDA_SEPARABLE_COMPILATION OFF INTERPROCEDURAL_OPTIMIZATION OFF)

# Hopper reaches its speed only with instructions of sm_90a, so a kit that builds for sm_90 gets that one file too.
# It needs __grid_constant__, which clang 19 ignores and clang 22 is known to honour.
if(suite_has_hopper AND NOT (suite_clang AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 22))
  add_library(gemm-hopper OBJECT gemm_hopper.cu)
  target_include_directories(gemm-hopper PRIVATE ..)
  target_compile_features(gemm-hopper PRIVATE ${suite_std_17})
  suite_build_for_hopper(gemm-hopper)
  set_target_properties(gemm-hopper PROPERTIES CUDA_SEPARABLE_COMPILATION OFF INTERPROCEDURAL_OPTIMIZATION OFF)
  target_sources(multiply PRIVATE $<TARGET_OBJECTS:gemm-hopper>)
  target_compile_definitions(multiply PRIVATE SUITE_HAS_HOPPER)
endif()

suite_batch(sources 1 cu speed/checks.cu speed/bandwidth.cu speed/transfers.cu speed/gemm_checks.cu)
suite_program(speed-checks ${sources})
target_link_libraries(speed-checks PRIVATE multiply)
target_compile_features(speed-checks PRIVATE ${suite_std_17})

# The peers that need cuBLAS are a program of their own, so that a broken cuBLAS stops no other check.
suite_program(speed-peer-checks cublas_peers.cu)
target_compile_features(speed-peer-checks PRIVATE ${suite_std_17})
if(TARGET CUDA::cublas AND EXISTS "${CUDA_cublas_LIBRARY}")
  target_link_libraries(speed-peer-checks PRIVATE CUDA::cublas)
  target_compile_definitions(speed-peer-checks PRIVATE SUITE_HAS_CUBLAS)
endif()
