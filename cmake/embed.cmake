# Writes OUTPUT, a C++ source that holds every file under FOLDER, for probe/proof/suite_files.h.
file(GLOB_RECURSE names RELATIVE "${FOLDER}" "${FOLDER}/*")
set(arrays "")
set(rows "")
set(hashes "")
set(index 0)
foreach(name IN LISTS names)
  file(SHA256 "${FOLDER}/${name}" hash)
  file(READ "${FOLDER}/${name}" bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}") # some compilers limit the length of a string literal
  string(APPEND arrays "constexpr char file_${index}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", {file_${index}, sizeof file_${index} - 1}},\n")
  string(APPEND hashes "${name}${hash}")
  math(EXPR index "${index} + 1")
endforeach()
string(SHA256 digest "${hashes}")

file(WRITE "${OUTPUT}" "#include \"probe/proof/suite_files.h\"

namespace kitprobe {
namespace {
${arrays}
constexpr SuiteFile files[] = {
${rows}};
}  // namespace

std::span<const SuiteFile> suite_files() { return files; }
std::string_view suite_digest() { return \"${digest}\"; }

}  // namespace kitprobe
")
