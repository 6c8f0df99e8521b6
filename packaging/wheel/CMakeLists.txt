# Hands scikit-build-core an install of the portable build, so that the wheel compiles nothing again.
cmake_minimum_required(VERSION 3.21)
project(kitprobe-wheel NONE)

install(PROGRAMS "${KITPROBE_INSTALLED}/bin/kitprobe" DESTINATION "${SKBUILD_SCRIPTS_DIR}")
install(DIRECTORY "${KITPROBE_INSTALLED}/share" DESTINATION "${SKBUILD_DATA_DIR}")
install(DIRECTORY "${KITPROBE_INSTALLED}/share/doc/kitprobe/licences/" DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
