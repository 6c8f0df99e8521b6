cmake_minimum_required(VERSION 3.21)
project(new CUDA)
add_executable(tell ../tell.cu)
