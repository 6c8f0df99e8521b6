cmake_minimum_required(VERSION 3.21)
project(scale CXX CUDA)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Torch REQUIRED)

Python_add_library(scale MODULE module.cpp kernel.cu)
target_link_libraries(scale PRIVATE ${TORCH_LIBRARIES})
