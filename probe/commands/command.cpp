#include "probe/commands/command.h"

#include <charconv>

#include "probe/install/saved_packages.h"
#include "toolchains/base/format.h"
#include "toolchains/host/home.h"
#include "toolchains/platforms/installs.h"

namespace kitprobe {

const std::vector<CommandSpec>& all_commands() {
  static const std::vector<CommandSpec> all{
      scan_command(), setup_command(), kits_command(),    install_command(), validate_command(),
      exec_command(), env_command(),   explain_command(), lock_command(),    bundle_command(),
      diff_command(), serve_command(), status_command(),  manual_command(),  completion_command()};
  return all;
}

Flags by_topic(std::initializer_list<std::pair<std::string_view, Flags>> groups) {
  Flags all;
  for (const auto& [topic, flags] : groups) {
    for (const Flag& flag : flags) all.emplace_back(flag).topic = topic;
  }
  return all;
}

void Arguments::expand_homes(const Files& files, const Environment& environment) {
  for (auto& [name, values] : values_) {
    for (std::string& value : values) {
      const std::size_t start =
          name == "-D" && after(value, "=").value_or("").starts_with("~/") ? value.find('=') + 1 : 0;
      value = value.substr(0, start) + with_home_expanded(files, environment, value.substr(start));
    }
  }
}

namespace {

Strings choices_for(Requirement requirement) {
  if (requirement == Requirement::backend) return backend_names();
  return requirement == Requirement::gpu ? Strings{"require", "auto", "off"} : Strings();
}

}  // namespace

Flag flag_for(Requirement requirement) {
  const RequirementRow& row = row_of(requirement);
  return {.name = std::string(row.flag.name),
          .value = std::string(row.flag.value),
          .help = std::string(row.flag.help),
          .letter = requirement == Requirement::generator ? "-G" : "",
          .repeats = row.value.form == RequirementRow::Form::list,
          .choices = choices_for(requirement)};
}

Flag level_flag() {
  return {.name = "--level",
          .value = "LEVEL",
          .help = "quick (default), or full, which adds operators, libraries, memory and speed",
          .choices = {"quick", "full"}};
}

Flag prefix_flag() {
  return {"--prefix", "DIR", "Install into DIR (default: ~/.local/share/kitprobe/installs)"};
}

Flag bundle_flag(Strings excludes) {
  return {.name = "--bundle",
          .value = "DIR",
          .help = "Run the checks that `kitprobe bundle` built; needs no compiler",
          .excludes = std::move(excludes)};
}

Flag baseline_flag() {
  return {"--baseline", "REPORT", "Fail if the GPU is slower than in this saved --json report"};
}

Flag tolerance_flag() {
  return {"--tolerance", "PERCENT", "How much slower than the baseline is allowed (default: 10)"};
}

Flag free_gpus_flag(Strings excludes) {
  return {.name = "--free-gpus",
          .value = "N",
          .help = "Skip busy GPUs, and require at least N free ones",
          .excludes = std::move(excludes)};
}

Flag wait_flag() {
  return {"--wait", "SECONDS", "Wait this long for --free-gpus to be met (default: 0)"};
}

Flag project_flag() {
  return {"--project", "", "Also configure your project, and check that it uses the kit"};
}

Flags with_requirement_flags(Flags flags) {
  Flags requirements;
  for (const RequirementRow& row : requirement_table()) {
    if (!row.flag.name.empty()) requirements.push_back(flag_for(row.id));
  }
  requirements.push_back({"--no-infer", "", "Don't read the project's needs from its CMake files"});
  requirements.push_back({"--config", "FILE", "Read requirements from FILE instead of DIR/kitprobe.json"});
  append(flags, by_topic({{requirements_topic, std::move(requirements)}}));
  return flags;
}

Flags common_flags() {
  return by_topic({{"Output",
                    {{"--json", "", "Print the report as JSON"},
                     {"--junit", "FILE", "Also write the report as JUnit XML"},
                     {"--html", "FILE", "Also write the report as a web page"},
                     {"--verbose", "", "Show every kit and check", "-v"},
                     {.name = "--quiet", .help = "Show errors only", .letter = "-q", .excludes = {"--verbose"}},
                     {.name = "--color",
                      .value = "WHEN",
                      .help = "auto, always or never",
                      .choices = {"auto", "always", "never"}}}},
                   {"Searching and running",
                    {{.name = "--search",
                      .value = "DIR",
                      .help = "Also look for tools in this install prefix, or directory of prefixes",
                      .repeats = true},
                     {"--no-cache", "", "Don't read or write the cache"},
                     {"--jobs", "N", "How many tools run at once (default: the number of cores)", "-j"},
                     {"--timeout", "SECONDS", "Time limit for one tool query or check (default: 20)"}}}});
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

Seconds seconds_of(const Arguments& arguments, const std::string& flag, Seconds otherwise, Seconds most) {
  return Seconds(arguments.last(flag) == "0" ? 0 : number_of(arguments, flag, otherwise.count(), most.count()));
}

namespace {

GpuChoice gpu_choice_of(const Arguments& arguments) {
  if (arguments.has("--wait") && !arguments.has("--free-gpus"))
    throw Stop({Code::usage, "`--wait` needs `--free-gpus`.", "", "Say how many GPUs to wait for."});
  return {.spares_busy_gpus = arguments.has("--free-gpus"),
          .least_free = static_cast<int>(number_of(arguments, "--free-gpus", 0U, 1024U)),
          .wait = seconds_of(arguments, "--wait", Seconds(0), std::chrono::hours(24))};
}

}  // namespace

Invocation invocation_of(const Host& host, const Arguments& arguments, Goal goal, GpuMode default_gpu_mode) {
  Invocation invocation{.dir = host.path(arguments.last("DIR").value_or(".")),
                        .fresh = arguments.has("--fresh"),
                        .forgotten = arguments.all("--forget"),
                        .gpu_choice = gpu_choice_of(arguments),
                        .goal = goal,
                        .default_gpu_mode = arguments.has("--free-gpus") ? GpuMode::require : default_gpu_mode};
  if (const auto file = arguments.last("--config")) invocation.config_file = host.path(*file);
  for (const std::string& text : arguments.all("--search")) {
    const Path& dir = invocation.search.emplace_back(host.path(text));
    if (!is_directory(host.files, dir))
      throw Stop({Code::usage, fmt::format("{} is not a directory.", dir), "", "Correct `--search`."});
  }

  const std::string level = lowercase(trim(arguments.last("--level").value_or("quick")));
  if (level != "quick" && level != "full")
    throw Stop({Code::usage, fmt::format("There is no level \"{}\".", level), "", "Write quick or full."});
  if (level == "full") invocation.level = Level::full;

  for (const RequirementRow& row : requirement_table()) {
    const std::string flag(row.flag.name);
    const Strings values = arguments.all(flag);
    if (values.empty()) continue;
    row.read(host, host.working_dir, row.value.form == RequirementRow::Form::list ? join(values, ",") : values.back(),
             {Origin::Source::flag, "`" + flag + "`"}, invocation.flags.requirements);
  }

  ProjectOptions& options = invocation.flags.options;
  for (const std::string& definition : arguments.all("-D")) add_definition(options, definition);
  if (arguments.has("--inherit")) {
    options.inherit = arguments.all("--inherit");
    options.origins["inherit"] = "`--inherit`";
  }
  options.build_dir = arguments.last("--build-dir");
  options.compiler_cache = arguments.last("--compiler-cache");
  if (arguments.has("--clangd")) options.clangd = true;
  if (arguments.has("--no-infer")) options.infer = false;
  return invocation;
}

std::optional<Path> bundle_of(const Host& host, const Arguments& arguments, const Invocation& invocation) {
  const auto dir = arguments.last("--bundle");
  if (!dir) return std::nullopt;
  if (invocation.flags.requirements.constrains_kit() || arguments.has("--project"))
    throw Stop(
        {Code::usage, "A bundle's kit was chosen when it was made.", "", "Give those flags to `kitprobe bundle`."});
  return host.path(*dir);
}

std::optional<Baseline> baseline_of(const Host& host, const Arguments& arguments, Invocation& invocation) {
  const auto file = arguments.last("--baseline");
  if (file && !arguments.has("--level")) invocation.level = Level::full;
  if (file ? invocation.level != Level::full : arguments.has("--tolerance")) {
    throw Stop({Code::usage, "`--tolerance` needs `--baseline`, and that needs the full level.", "",
                "See `kitprobe validate --help`."});
  }
  if (!file) return std::nullopt;
  return read_baseline(host.files, host.path(*file), number_of(arguments, "--tolerance", default_tolerance, 100.0));
}

Path install_dir_of(const Host& host, const Arguments& arguments) {
  const auto prefix = arguments.last("--prefix");
  Path dir = prefix && !trim(*prefix).empty() ? host.path(*prefix) : default_install_dir(host);
  if (dir.empty() || (prefix && trim(*prefix).empty()))
    throw Stop({Code::usage, "There is no directory to install into.",
                prefix ? "`--prefix` is empty" : "HOME is not set", "Name one with `--prefix`."});
  // The paths of tools are real ones, so this is made real too, as far as it exists.
  std::string rest;
  for (; !exists(host.files, dir) && dir != dir.parent(); dir = dir.parent()) rest.insert(0, dir.name() + "/");
  if (!is_directory(host.files, dir))
    throw Stop({Code::usage, fmt::format("{} is not a directory.", dir), "", "Name another with `--prefix`."});
  return (resolve(host.files, dir) / rest).normal();
}

InstallOptions install_options_of(const Host& host, const Arguments& arguments, Invocation& invocation) {
  const Path dir = install_dir_of(host, arguments);
  if (arguments.has("--prefix")) add_once(invocation.search, dir);
  const Path beside = invocation.config_file ? invocation.config_file->parent() : invocation.dir;
  return {dir, beside / saved_packages_name, arguments.has("--dry-run"), arguments.has("--save")};
}

}  // namespace kitprobe
