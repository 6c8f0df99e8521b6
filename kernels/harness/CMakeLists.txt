add_library(harness OBJECT main.cpp)
target_include_directories(harness PUBLIC ..)
target_compile_features(harness PUBLIC cxx_std_17)
