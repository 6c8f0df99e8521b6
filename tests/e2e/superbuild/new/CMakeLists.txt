cmake_minimum_required(VERSION 3.21)
project(new CUDA)
set(CMAKE_CUDA_STANDARD 17)
add_executable(tell ../tell.cu)
