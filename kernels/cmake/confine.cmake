# A preset may send outputs into its own project. The suite writes in its build directory only.
foreach(kind RUNTIME LIBRARY ARCHIVE PDB COMPILE_PDB)
  foreach(configuration "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
    string(TOUPPER "CMAKE_${kind}_OUTPUT_DIRECTORY_${configuration}" variable)
    string(REGEX REPLACE "_$" "" variable "${variable}")
    set(${variable} "${CMAKE_BINARY_DIR}/out")
  endforeach()
endforeach()

# The programs find their own libraries wherever their directory is copied, as into a bundle.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# A project's linters are for its own sources.
foreach(language C CXX)
  foreach(linter CLANG_TIDY CPPCHECK CPPLINT INCLUDE_WHAT_YOU_USE)
    set(CMAKE_${language}_${linter} "")
  endforeach()
endforeach()

# Each file keeps its own flags and its own list of headers.
set(CMAKE_UNITY_BUILD OFF)
