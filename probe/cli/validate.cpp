#include "probe/cli/flags.h"
#include "toolchains/host/format.h"

namespace kitprobe {
namespace {

void run(const Context& context, const Arguments& arguments, Report& report) {
  if (const std::string level = arguments.last("--level").value_or("quick"); lowercase(trim(level)) != "quick") {
    throw Stop({Code::usage, fmt::format("There is no level \"{}\".", level), "", "Write `--level quick`."});
  }
  if (arguments.last("--preset") == "")
    throw Stop({Code::usage, "`--preset` names nothing.", "", "Name a preset of DIR."});
  const ValidateOptions options{.all = arguments.has("--all"),
                                .preset = arguments.last("--preset").value_or(""),
                                .tries_project = arguments.has("--project")};
  validate(context, invocation_of(context.host, arguments), options, report);
}

}  // namespace

CommandSpec validate_command() {
  const Flags flags{{"--all", "", "Prove every kit"},
                    {.name = "--preset",
                     .value = "NAME",
                     .help = "Prove this preset of DIR, whoever wrote it",
                     .excludes = {"--all"}},
                    {"--level", "LEVEL", "quick"},
                    project_flag()};
  return {.name = "validate",
          .summary = "Prove a kit or a preset on the GPU; never falls back, and writes nothing in DIR",
          .examples = "kitprobe validate\nkitprobe validate --preset release --cuda '>=12.4' --json",
          .flags = with_requirement_flags(flags),
          .run = run};
}

}  // namespace kitprobe
