#include "toolchains/backends/nvidia/nvcc_output.h"

#include <array>

#include "toolchains/base/lists.h"
#include "toolchains/host/environment.h"

namespace kitprobe::nvidia {
namespace {

std::string_view section_on(std::string_view help, const std::string& option) {
  return before(after(help, "\n" + option + " ").value_or(""), "\n--");
}

std::vector<std::string_view> allowed_values(std::string_view help, const std::string& option) {
  const std::string_view values = after(section_on(help, option), "Allowed values for this option:").value_or("");
  return split(values, "',. \r\n");
}

// Infers from a trace's first directory whether it was printed on Windows.
Syntax syntax_of(const NvccTrace& trace) {
  const std::string dir = trace.variable("_HERE_") + trace.variable("PATH");
  return !dir.starts_with('/') && Path(dir, Syntax::windows).is_absolute() ? Syntax::windows : Syntax::posix;
}

// Adds the architecture that `name` spells, if any, as either PTX or machine code.
void add_code(Architectures& list, std::string_view name, bool is_ptx) {
  if (const auto parsed = Architecture::parse(name)) list.push_back({parsed->number, parsed->reach, !is_ptx, is_ptx});
}

Architectures embedded_code(const NvccTrace& trace) {
  Architectures found;
  for (const std::string& line : trace.lines) {
    if (!contains(line, "fatbinary") || !contains(line, "--image3=")) continue;
    for (const std::string& word : shell_words(line))  // --image3=kind=elf,sm=90,file=…
      add_code(found, before(after(word, ",sm=").value_or(""), ","), contains(word, "kind=ptx"));
  }
  return normalized(found);
}

// Read from cicc's command line, where they arrive however they were spelled and wherever they were set.
Strings float_flags(const NvccTrace& trace) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> spellings{
      {{"-fast-math", "--use_fast_math"},
       {"-ftz=1", "-ftz=true"},
       {"-prec_div=0", "-prec-div=false"},
       {"-prec_sqrt=0", "-prec-sqrt=false"},
       {"-fmad=0", "-fmad=false"}}};
  Strings flags;
  for (const std::string& line : trace.lines) {
    if (!contains(line, " -prec_div=")) continue;
    const auto words = split(line, " \"");  // on Windows the line's quotes do not pair up as a shell's do
    for (const auto& [of_cicc, of_nvcc] : spellings) {
      if (has(words, of_cicc)) add_once(flags, std::string(of_nvcc));
    }
  }
  return flags;
}

// The file that nvcc ran for `program`, which is a path or a name on the trace's PATH.
Path locate(const Files& files, const NvccTrace& trace, const std::string& program) {
  if (const Path named(program, syntax_of(trace)); named.text() != named.name())
    return find_program(files, {named.parent()}, named.name()).value_or(Path());
  Environment environment(syntax_of(trace));
  environment.set("PATH", trace.variable("PATH"));
  return find_program(files, environment.paths("PATH"), program).value_or(Path());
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
    if (trim(line).starts_with("#$ ")) lines.emplace_back(trim(line).substr(3));  // MSBuild indents them
  }
}

std::string NvccTrace::variable(std::string_view name) const {
  std::string value;
  for (const std::string& line : lines) {
    if (before(line, "=") == name) value = trim(after(line, "=").value_or(""));
  }
  return value;
}

Paths NvccTrace::dirs(std::string_view name, std::string_view flag) const {
  Paths found;
  for (const std::string& word : shell_words(variable(name))) {
    if (word.starts_with(flag)) found.emplace_back(word.substr(flag.size()), syntax_of(*this));
  }
  return found;
}

const Strings& nvcc_helper_names() {
  static const Strings names{"cudafe++", "cicc", "ptxas", "fatbinary", "nvlink"};
  return names;
}

CompilerTrace read_trace(const Files& files, std::string_view build_log) {
  const NvccTrace trace(build_log);
  CompilerTrace used{
      Path(trace.variable("_HERE_"), syntax_of(trace)), {}, {}, embedded_code(trace), float_flags(trace)};
  for (const std::string& name : nvcc_helper_names()) {
    const std::string own_dir = name == "cicc" ? trace.variable("CICC_PATH") : "";
    used.helpers[name] = locate(files, trace, own_dir.empty() ? name : own_dir + "/cicc");
  }
  const auto* command = first_where(trace.lines, [](const std::string& line) { return contains(line, " -x c++ "); });
  if (command != nullptr) used.host_compiler = locate(files, trace, shell_words(*command).at(0));
  return used;
}

Architectures architectures_in(const Strings& flags) {
  const Strings named = option_values(flags, {"-arch", "--gpu-architecture"});
  // `all` and `native` expand to a list that only nvcc knows.
  if (!std::ranges::all_of(named, [](const std::string& value) { return Architecture::parse(value).has_value(); }))
    return {};
  Strings codes = option_values(flags, {"-code", "--gpu-code"});
  for (const std::string& code : codes.empty() ? named : Strings()) {
    append(codes, {code, replace_all(code, "sm_", "compute_")});  // without -code, -arch selects machine code and PTX
  }
  for (const std::string& pair : option_values(flags, {"-gencode", "--generate-code"})) {
    codes.emplace_back(after(pair, "code=").value_or(""));
  }
  Architectures found;
  const std::string all = join(codes, ",");
  for (const std::string_view code : split(all, ",[]\"\\"))
    add_code(found, replace_all(std::string(code), "lto_", "sm_"), code.starts_with("compute_"));
  return normalized(found);
}

}  // namespace kitprobe::nvidia
