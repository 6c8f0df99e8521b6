cmake_minimum_required(VERSION 3.10)
project(old CXX)
find_package(CUDA REQUIRED)
cuda_add_executable(tell ../tell.cu OPTIONS -std=c++17 -arch=sm_80)
