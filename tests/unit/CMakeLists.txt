find_package(Catch2 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE toolchains $<TARGET_NAME_IF_EXISTS:presets> Catch2::Catch2WithMain)
target_compile_options(unit-tests PRIVATE -O0) # optimizing them takes far longer than running them

add_test(NAME unit-tests COMMAND unit-tests)
