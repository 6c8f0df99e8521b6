# What a person writes to see whether CUDA works: the peer of `kitprobe validate` in the benchmark.
cmake_minimum_required(VERSION 3.21)
project(one_kernel CXX CUDA)
add_executable(one_kernel one_kernel.cu)
