find_package(Catch2 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE probe Catch2::Catch2WithMain)
target_compile_definitions(unit-tests PRIVATE KITPROBE_DOCS="${PROJECT_SOURCE_DIR}/docs")
target_compile_options(unit-tests PRIVATE -O0) # optimizing them takes far longer than running them

add_test(NAME unit-tests COMMAND unit-tests)
