#include "presets/cmake_trace.h"

#include "presets/json.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// The arguments of a command that may be the name of what it sets.
Strings names_set_by(const Json& command) {
  const std::string name = lowercase(text_member(command, "cmd"));
  Strings arguments = texts_member(command, "args");
  if (name == "set_target_properties" || name == "set_property") return arguments;
  if (name == "set" && !arguments.empty()) return {arguments[0]};
  const bool extends = (name == "list" || name == "string") && arguments.size() > 1 && arguments[0].ends_with("PEND");
  return extends ? Strings{arguments[1]} : Strings();
}

}  // namespace

std::map<std::string, std::string> places_that_set(const Files& files, const Path& trace, const Path& project_dir,
                                                   const Strings& names) {
  std::map<std::string, std::string> places;
  const auto read_line = [&](std::string_view line) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return contains(line, name); })) return;
    const Json command = Json::parse(line, nullptr, false);
    const Path file(text_member(command, "file"), project_dir.syntax());
    if (!file.is_within(project_dir) || file.parent().name() == ".kitprobe") return;
    for (const std::string& name : names_set_by(command)) {
      if (!has(names, name)) continue;
      places[name] =
          fmt::format("{}:{}", file.text().substr(project_dir.text().size() + 1), member(command, "line").dump());
    }
  };
  // A large project's trace runs to hundreds of megabytes.
  for (std::uint64_t offset = 0;;) {
    const std::string block = files.read(trace, offset, longest_text_file).value_or("");
    const std::size_t whole_lines = block.rfind('\n') + 1;
    if (whole_lines == 0) return places;
    std::ranges::for_each(lines_of(std::string_view(block).substr(0, whole_lines)), read_line);
    offset += whole_lines;
  }
}

}  // namespace kitprobe
