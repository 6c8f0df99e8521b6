#include "presets/project.h"

namespace kitprobe {
namespace {

// Enough of CMake's syntax to find a command near the top of a file.
std::string without_comments(std::string_view source) {
  std::string code;
  while (contains(source, "#")) {
    code += before(source, "#");
    source.remove_prefix(source.find('#') + 1);
    const std::size_t equals = source.find_first_not_of('=', 1);
    const bool is_block = source.starts_with('[') && equals != std::string_view::npos && source[equals] == '[';
    source = after(source, is_block ? "]" + std::string(equals - 1, '=') + "]" : "\n").value_or("");
    code += '\n';
  }
  return code.append(source);
}

// The name may also be part of another, as of the variable CMAKE_MINIMUM_REQUIRED_VERSION.
std::string_view arguments_of(std::string_view code, std::string_view command) {
  for (auto rest = after(code, command); rest; rest = after(*rest, command)) {
    const std::size_t next = rest->find_first_not_of(" \t\r\n");
    if (next != std::string_view::npos && (*rest)[next] == '(') return before(*rest, ")");
  }
  return {};
}

}  // namespace

CmakeNeeds cmake_needs_of(const Files& files, const PresetCatalog& catalog) {
  const Path file = catalog.dir / "CMakeLists.txt";
  const std::string code = lowercase(without_comments(read_text(files, file).value_or("")));
  const auto words = split(arguments_of(code, "cmake_minimum_required"), "(\" \t\r\n");
  CmakeNeeds needs = catalog.needs;
  if (words.size() < 2 || words[0] != "version") return needs;

  const auto least = Version::parse(before(words[1], "..."));
  if (!least) return needs;
  if (*least > needs.least) needs = {*least, file.text()};
  needs.predates_3_5 = Version::parse(after(words[1], "...").value_or("")).value_or(*least) < Version{3, 5};
  return needs;
}

bool uses_conan(const Files& files, const Path& dir) {
  return exists(files, dir / "conanfile.txt") || exists(files, dir / "conanfile.py");
}

}  // namespace kitprobe
