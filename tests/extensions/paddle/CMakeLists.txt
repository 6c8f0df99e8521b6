cmake_minimum_required(VERSION 3.21)
project(scale CXX)

# PaddlePaddle has no CMake package. A preset from `--match-python` sets these two variables.
add_library(scale MODULE operator.cpp)
target_compile_features(scale PRIVATE cxx_std_17)
target_include_directories(scale SYSTEM PRIVATE ${PADDLE_INCLUDE_DIRS})
target_link_libraries(scale PRIVATE ${PADDLE_LIBRARIES})
