#include "probe/cli/flags.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

Strings patterns_of(const Arguments& arguments, const std::string& flag) {
  const std::string all = lowercase(join(arguments.all(flag), ","));
  Strings patterns = map_to(split(all, ", "), [](std::string_view pattern) { return std::string(pattern); });
  if (patterns.empty() && arguments.has(flag))
    throw Stop({Code::usage, fmt::format("`{}` names nothing.", flag), "", "Name a check."});
  return patterns;
}

void run(const Context& context, const Arguments& arguments, Report& report) {
  const Host& host = context.host;
  Invocation invocation = invocation_of(host, arguments);
  if (arguments.has("--baseline") && !arguments.has("--level")) invocation.level = Level::full;
  if (arguments.has("--baseline") ? invocation.level != Level::full : arguments.has("--tolerance")) {
    throw Stop({Code::usage, "`--tolerance` needs `--baseline`, and that needs the full level.", "",
                "See `kitprobe validate --help`."});
  }
  if (arguments.last("--preset") == "")
    throw Stop({Code::usage, "`--preset` names nothing.", "", "Name a preset of DIR."});
  ValidateOptions options{.all = arguments.has("--all"),
                          .preset = arguments.last("--preset").value_or(""),
                          .tries_project = arguments.has("--project"),
                          .only = patterns_of(arguments, "--only"),
                          .skip = patterns_of(arguments, "--skip"),
                          .only_lists = arguments.has("--list")};
  if (const auto file = arguments.last("--baseline")) {
    options.baseline =
        read_baseline(host.files, host.path(*file), number_of(arguments, "--tolerance", default_tolerance, 100.0));
  }
  if (const auto folder = arguments.last("--bundle")) {
    validate_bundle(context, invocation, host.path(*folder), options, report);
  } else {
    validate(context, invocation, options, report);
  }
}

}  // namespace

CommandSpec validate_command() {
  const Flags flags{{"--all", "", "Prove every kit"},
                    {.name = "--preset",
                     .value = "NAME",
                     .help = "Prove this preset of DIR, whoever wrote it",
                     .excludes = {"--all"}},
                    level_flag(),
                    {.name = "--only",
                     .value = "CHECKS",
                     .help = "Run only these checks on the GPU; * stands for any text",
                     .repeats = true},
                    {.name = "--skip", .value = "CHECKS", .help = "Leave these out", .repeats = true},
                    {.name = "--list",
                     .help = "Build the suite, and print the names of its checks on the GPU",
                     .excludes = {"--all"}},
                    {.name = "--bundle",
                     .value = "DIR",
                     .help = "Run the suite that `kitprobe bundle` built, and build nothing",
                     .excludes = {"--all", "--preset", "--level", "--list"}},
                    {"--baseline", "REPORT", "Fail a rate that is under that of this --json report"},
                    {"--tolerance", "PERCENT", "How far under (default: 10)"},
                    project_flag()};
  return {.name = "validate",
          .summary = "Prove a kit or a preset on the GPU; never falls back, and writes nothing in DIR",
          .examples = "kitprobe validate\nkitprobe validate --preset release --cuda '>=12.4' --json",
          .flags = with_requirement_flags(flags),
          .run = run};
}

}  // namespace kitprobe
