option(KITPROBE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(MSVC)
  add_compile_options(/W3 /utf-8 /permissive- /Zc:preprocessor /bigobj $<$<BOOL:${KITPROBE_WARNINGS_AS_ERRORS}>:/WX>)
  return()
endif()

# Designated initializers leave out members on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Once it inlines std::string and std::optional, GCC reports faults that are not there (its bugs 105329 and 80635).
  add_compile_options(-Wno-restrict -Wno-stringop-overflow -Wno-maybe-uninitialized)
  add_compile_options($<$<VERSION_LESS:$<CXX_COMPILER_VERSION>,13>:-Wno-array-bounds>)
  # GCC 13 takes any returned reference for one into a temporary argument (its bug 107532).
  add_compile_options($<$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,13>:-Wno-dangling-reference>)
else()
  # Clang also reports `[name = name]`, the only way in which its older versions capture a structured binding.
  add_compile_options(-Wno-shadow)
  # With the library of GCC 12, it reports a deprecated call inside std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(KITPROBE_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
