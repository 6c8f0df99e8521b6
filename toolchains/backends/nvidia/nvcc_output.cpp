#include "toolchains/backends/nvidia/nvcc_output.h"

#include "toolchains/base/lists.h"
#include "toolchains/host/environment.h"

namespace kitprobe {
namespace {

std::string_view section_on(std::string_view help, const std::string& option) {
  return before(after(help, "\n" + option + " ").value_or(""), "\n--");
}

std::vector<std::string_view> allowed_values(std::string_view help, const std::string& option) {
  const std::string_view values = after(section_on(help, option), "Allowed values for this option:").value_or("");
  return split(values, "',. \r\n");
}

// A trace is of the system that printed it, which its first folder gives away.
Syntax syntax_of(const NvccTrace& trace) {
  const std::string folder = trace.variable("_HERE_") + trace.variable("PATH");
  return !folder.starts_with('/') && Path(folder, Syntax::windows).is_absolute() ? Syntax::windows : Syntax::posix;
}

}  // namespace

std::optional<Version> read_nvcc_version(std::string_view text) {
  const std::string_view release = after(text, "Cuda compilation tools, release ").value_or("");
  return Version::parse_start(after(release, ", V").value_or(""));
}

std::string condense_nvcc_help(std::string_view help) {
  std::string kept;
  for (const std::string option : {"--gpu-code", "--std"})
    kept.append("\n" + option + " ").append(section_on(help, option));
  return kept;
}

Architectures read_nvcc_architectures(std::string_view help) {
  Architectures found;
  for (const std::string_view value : allowed_values(help, "--gpu-code")) {
    const auto architecture = Architecture::parse(value);
    if (architecture && value.starts_with("sm_")) found.push_back(*architecture);
  }
  return normalized(found);
}

std::vector<int> read_nvcc_standards(std::string_view help) {
  std::vector<int> found;
  for (const std::string_view value : allowed_values(help, "--std")) {
    if (const auto year = int_after(value, "c++"); year && *year >= 11) add_once(found, *year);
  }
  return found;
}

NvccTrace::NvccTrace(std::string_view log) {
  for (const std::string_view line : lines_of(log)) {
    if (trim(line).starts_with("#$ ")) lines_.emplace_back(trim(line).substr(3));  // MSBuild indents them
  }
}

std::string NvccTrace::variable(std::string_view name) const {
  std::string value;
  for (const std::string& line : lines_) {
    if (before(line, "=") == name) value = trim(after(line, "=").value_or(""));
  }
  return value;
}

Paths NvccTrace::folders(std::string_view name, std::string_view flag) const {
  Paths found;
  for (const std::string& word : shell_words(variable(name))) {
    if (word.starts_with(flag)) found.emplace_back(word.substr(flag.size()), syntax_of(*this));
  }
  return found;
}

std::optional<Path> NvccTrace::locate(const Files& files, const std::string& program) const {
  if (const Path named(program, syntax_of(*this)); named.text() != named.name())
    return find_program(files, {named.parent()}, named.name());
  Environment environment(syntax_of(*this));
  environment.set("PATH", variable("PATH"));
  return find_program(files, environment.paths("PATH"), program);
}

std::optional<Path> NvccTrace::helper(const Files& files, const std::string& name) const {
  const std::string cicc_folder = name == "cicc" ? variable("CICC_PATH") : "";
  return locate(files, cicc_folder.empty() ? name : cicc_folder + "/" + name);
}

std::optional<Path> NvccTrace::host_compiler(const Files& files) const {
  const std::string* command = first_where(lines_, [](const std::string& line) { return contains(line, " -x c++ "); });
  return command == nullptr ? std::nullopt : locate(files, shell_words(*command).at(0));
}

Architectures NvccTrace::embedded_code() const {
  Architectures found;
  for (const std::string& line : lines_) {
    if (!contains(line, "fatbinary") || !contains(line, "--image3=")) continue;
    for (const std::string& word : shell_words(line)) {  // --image3=kind=elf,sm=90,file=…
      auto architecture = Architecture::parse(before(after(word, ",sm=").value_or(""), ","));
      if (!architecture) continue;
      architecture->ptx = contains(word, "kind=ptx");
      architecture->machine_code = !architecture->ptx;
      found.push_back(*architecture);
    }
  }
  return normalized(found);
}

const Strings& nvcc_helper_names() {
  static const Strings names{"cudafe++", "cicc", "ptxas", "fatbinary", "nvlink"};
  return names;
}

}  // namespace kitprobe
