# One program for each library, so that one that cannot load stops no other check. Each is found as a user's project
# would find it: through CUDAToolkit's targets, or through the variables that common find modules read.
set(cudnn_search CUDNN cudnn.h cudnn)
set(nccl_search NCCL nccl.h nccl)
set(tensorrt_search TENSORRT NvInferVersion.h nvinfer)
set(onednn_search DNNL dnnl.h dnnl)
set(libraries_with_gpu_check cublas cufft curand cusparse cusolver nvrtc cudnn nccl)

function(link_separate_library program prefix header name)
  find_path(${prefix}_INCLUDE_DIR ${header} HINTS ${${prefix}_ROOT} ENV ${prefix}_ROOT ${CUDAToolkit_INCLUDE_DIRS}
            PATH_SUFFIXES include REQUIRED)
  find_library(${prefix}_LIBRARY ${name} HINTS ${${prefix}_ROOT} ENV ${prefix}_ROOT ${CUDAToolkit_LIBRARY_DIR}
               PATH_SUFFIXES lib lib64 REQUIRED)
  target_include_directories(${program} SYSTEM PRIVATE "${${prefix}_INCLUDE_DIR}")
  target_link_libraries(${program} PRIVATE "${${prefix}_LIBRARY}")
endfunction()

foreach(library IN LISTS SUITE_LIBRARIES)
  string(TOUPPER "SUITE_${library}" macro)
  suite_program(${library}-checks load.cpp loaded_file.cpp)
  target_compile_definitions(${library}-checks PRIVATE ${macro} SUITE_LIBRARY="${library}")
  target_link_libraries(${library}-checks PRIVATE ${CMAKE_DL_LIBS} $<$<BOOL:${SUITE_CUDA}>:CUDA::toolkit>)
  if(SUITE_FULL AND SUITE_CUDA AND library IN_LIST libraries_with_gpu_check)
    target_sources(${library}-checks PRIVATE ${library}.cu)
    target_compile_definitions(${library}-checks PRIVATE SUITE_GPU_CHECK)
    target_compile_features(${library}-checks PRIVATE cuda_std_17)
  endif()
  if(DEFINED ${library}_search)
    link_separate_library(${library}-checks ${${library}_search})
  else()
    target_link_libraries(${library}-checks PRIVATE CUDA::${library})
  endif()
endforeach()
