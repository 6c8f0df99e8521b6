#include "probe/cli/flags.h"

#include <charconv>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {

Flag config_flag() {
  return {"--config", "FILE", "Read the requirements from FILE, in place of DIR/kitprobe.json"};
}

Flag gpu_flag() {
  return {.name = "--gpu",
          .value = "MODE",
          .help = "require a proof on the GPU, auto where there is one, or off",
          .choices = {"require", "auto", "off"}};
}

Flag level_flag() {
  return {.name = "--level",
          .value = "LEVEL",
          .help = "quick, or full, which adds operators, libraries and speed",
          .choices = {"quick", "full"}};
}

Flag project_flag() {
  return {"--project", "", "Also configure the project itself, and check that it takes the kit"};
}

Flags with_requirement_flags(Flags flags) {
  append(
      flags,
      {{"--cuda", "VERSION", "12.4, '>=12.4,<13', a toolkit's path, or none"},
       {"--compiler", "NAME", "gcc, gcc@8, 'clang@>=14', msvc@14.44, or a compiler's path"},
       {.name = "--arch",
        .value = "LIST",
        .help = "Architectures, such as 80,90a (default: the GPUs')",
        .repeats = true},
       {"--std", "YEAR", "17, 20 or 23 (default: 17)"},
       {.name = "--with", .value = "LIST", .help = "Libraries, such as cublas,'cudnn>=9','tensorrt?'", .repeats = true},
       {"--generator", "NAME", "Ninja, 'Ninja Multi-Config', 'Unix Makefiles' or 'Visual Studio'", "-G"},
       {"--cmake", "PATH", "The CMake to use, or its version, as in '>=3.25' (default: the one on PATH)"},
       {"--match-python", "PYTHON", "Fit the PyTorch or PaddlePaddle that this Python has"},
       gpu_flag(),
       config_flag()});
  return flags;
}

Flags common_flags() {
  return {
      {"--json", "", "Print the report as JSON"},
      {"--junit", "FILE", "Write it as JUnit XML too"},
      {"--html", "FILE", "Write it as a page too"},
      {.name = "--search", .value = "DIR", .help = "One more install prefix, or a folder of them", .repeats = true},
      {"--no-cache", "", "Neither read nor write the cache"},
      {"--jobs", "N", "How many tools run at once (default: the cores)", "-j"},
      {"--timeout", "SECONDS", "For one probe or check; a build gets 20 times that (default: 20)"},
      {"--verbose", "", "Show every kit and check", "-v"},
      {.name = "--quiet", .help = "Show errors only", .letter = "-q", .excludes = {"--verbose"}},
      {.name = "--color", .value = "WHEN", .help = "auto, always or never", .choices = {"auto", "always", "never"}}};
}

template <typename Number>
Number number_of(const Arguments& arguments, const std::string& flag, Number otherwise, Number most) {
  const auto given = arguments.last(flag);
  if (!given) return otherwise;
  const std::string_view text = trim(*given);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size() && number > 0 && number <= most) return number;
  throw Stop({Code::usage, fmt::format("`{}` cannot be \"{}\".", flag, *given), "",
              fmt::format("Write a number above 0, and up to {}.", most)});
}

template double number_of(const Arguments&, const std::string&, double, double);
template unsigned number_of(const Arguments&, const std::string&, unsigned, unsigned);

Invocation invocation_of(const Host& host, const Arguments& arguments) {
  const Path& here = host.working_folder;
  Invocation invocation{.folder = host.path(arguments.last("DIR").value_or(".")), .fresh = arguments.has("--fresh")};
  if (const auto file = arguments.last("--config")) invocation.config_file = host.path(*file);
  for (const std::string& text : arguments.all("--search")) {
    const Path& folder = invocation.search.emplace_back(host.path(text));
    if (!is_folder(host.files, folder))
      throw Stop({Code::usage, fmt::format("{} is not a folder.", folder), "", "Correct `--search`."});
  }

  const std::string level = lowercase(trim(arguments.last("--level").value_or("quick")));
  if (level != "quick" && level != "full")
    throw Stop({Code::usage, fmt::format("There is no level \"{}\".", level), "", "Write quick or full."});
  if (level == "full") invocation.level = Level::full;

  Requirements& wanted = invocation.flags.requirements;
  if (const auto text = arguments.last("--cuda")) wanted.cuda = parse_cuda_pin(here, *text);
  if (const auto text = arguments.last("--compiler")) wanted.compiler = parse_compiler_pin(host, here, *text);
  if (arguments.has("--arch")) wanted.architectures = parse_architectures(join(arguments.all("--arch"), ","));
  if (const auto text = arguments.last("--std")) wanted.standard = parse_standard(*text);
  if (arguments.has("--with")) wanted.libraries = parse_library_needs(join(arguments.all("--with"), ","));
  if (const auto text = arguments.last("--generator")) wanted.generator = parse_generator_name(*text);
  if (const auto text = arguments.last("--cmake")) parse_cmake_pin(host, here, *text, wanted);
  if (const auto text = arguments.last("--match-python")) wanted.python = parse_program(host, here, *text);
  if (const auto text = arguments.last("--gpu")) wanted.gpu = parse_gpu_mode(*text);

  ProjectOptions& options = invocation.flags.options;
  for (const std::string& definition : arguments.all("-D")) add_definition(options.cache, definition);
  if (arguments.has("--inherit")) options.inherit = arguments.all("--inherit");
  options.build_folder = arguments.last("--build-dir");
  return invocation;
}

}  // namespace kitprobe
