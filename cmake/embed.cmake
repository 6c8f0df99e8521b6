# Puts files into the program. Included, this file defines embed_files; the build then runs it as a script.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  # Adds to `target` the function NAME_files, which `header` declares. With DIGEST it also adds NAME_digest.
  function(embed_files target name pattern header)
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}_files.cpp")
    cmake_parse_arguments(PARSE_ARGV 4 with DIGEST "" "")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${pattern}")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DPATTERN=${pattern}" "-DHEADER=${header}"
              "-DWITH_DIGEST=${with_DIGEST}" "-DOUTPUT=${output}" -P "${script}"
      DEPENDS ${files} "${script}"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endfunction()
  return()
endif()

cmake_path(GET PATTERN PARENT_PATH directory)
file(GLOB_RECURSE paths RELATIVE "${directory}" "${PATTERN}")
set(arrays "")
set(rows "")
set(hashes "")
set(index 0)
foreach(path IN LISTS paths)
  file(SHA256 "${directory}/${path}" hash)
  file(READ "${directory}/${path}" bytes HEX)
  # Some compilers limit the length of a string literal, and that of a line.
  string(REPEAT "." 64 line)
  string(REGEX REPLACE "(${line})" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," bytes "${bytes}")
  string(APPEND arrays "constexpr char file_${index}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", {file_${index}, sizeof file_${index} - 1}},\n")
  string(APPEND hashes "${path}${hash}")
  math(EXPR index "${index} + 1")
endforeach()
set(digest_function "")
if(WITH_DIGEST)
  string(SHA256 digest "${hashes}")
  set(digest_function "std::string_view ${NAME}_digest() { return \"${digest}\"; }")
endif()

file(WRITE "${OUTPUT}" "#include \"${HEADER}\"

namespace kitprobe {
namespace {
${arrays}
constexpr EmbeddedFile files[] = {
${rows}};
}  // namespace

std::span<const EmbeddedFile> ${NAME}_files() { return files; }
${digest_function}

}  // namespace kitprobe
")
