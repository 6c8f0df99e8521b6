#include "probe/pipeline/validate.h"
#include "probe/commands/command.h"
#include "probe/config/duration.h"
#include "probe/project/build_dir.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

// The suite is built in the cache, so the proof of a preset says nothing of the directories that the project builds in.
// The daemon, which judges the machine, leaves this out.
void check_directories_of_preset(const Files& files, const Path& project_dir, Run& run) {
  const KitEvidence* proved =
      first_where(run.evidence.kits, [](const KitEvidence& kit) { return !kit.build_dir.empty(); });
  if (proved == nullptr || !exists(files, project_dir / "CMakeLists.txt")) return;
  const auto& record = run.config.record;
  if (record && proved->kit) require_supported_paths(files, project_dir, proved->build_dir, *proved->kit);
  run.add(check_build_dir(files, project_dir, proved->build_dir, record ? std::optional(record->id) : std::nullopt));
}

Strings patterns_of(const Arguments& arguments, const std::string& flag) {
  const std::string all = lowercase(join(arguments.all(flag), ","));
  Strings patterns = map_to(split(all, ", "), [](std::string_view pattern) { return std::string(pattern); });
  if (patterns.empty() && arguments.has(flag))
    throw Stop({Code::usage, fmt::format("`{}` names nothing.", flag), "", "Name a check."});
  return patterns;
}

Seconds soak_duration(const std::string& text) {
  const auto duration = parse_duration(lowercase(trim(text)));
  if (duration && *duration >= std::chrono::seconds(1) && *duration <= std::chrono::hours(1000)) return *duration;
  throw Stop({Code::usage, fmt::format("`--soak` cannot be \"{}\".", text), "",
              "Write a number and one unit, such as 30s, 10m or 1.5h, from 1s to 1000h."});
}

void run_validate(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  const bool only_lists = arguments.has("--list");
  Invocation invocation = invocation_of(host, arguments, Goal::kit_and_gpus, GpuMode::require);
  if (const auto text = arguments.last("--soak")) invocation.soak = soak_duration(*text);
  if (invocation.soak && !arguments.has("--level")) invocation.level = Level::full;
  if (invocation.soak && invocation.level != Level::full)
    throw Stop({Code::usage, "`--soak` needs the full level.", "", "Drop `--level`."});
  if (arguments.last("--preset") == "")
    throw Stop({Code::usage, "`--preset` names nothing.", "", "Name a preset of DIR."});

  ProofOptions proof{.tries_project = arguments.has("--project"),
                     .only = patterns_of(arguments, "--only"),
                     .skip = patterns_of(arguments, "--skip"),
                     .only_lists_checks = only_lists};
  proof.baseline = baseline_of(host, arguments, invocation);
  run.details = ValidateDetails{only_lists};
  if (const auto dir = bundle_of(host, arguments, invocation)) {
    validate_bundle(context, invocation, *dir, proof, run);
  } else {
    // Windows cannot delete a running program, which a rebuild would have to.
    const bool takes_head_start = !host.is_windows();
    validate(context, invocation,
             {arguments.has("--all"), arguments.last("--preset").value_or(""), proof, takes_head_start}, run);
    if (!only_lists) check_directories_of_preset(host.files, invocation.dir, run);
  }
}

}  // namespace

CommandSpec validate_command() {
  const Flags what{{"--all", "", "Test every usable kit, and fail if any of them fails"},
                   {.name = "--preset",
                    .value = "NAME",
                    .help = "Test this configure preset, even a hand-written one",
                    .excludes = {"--all"}},
                   bundle_flag({"--all", "--preset", "--level", "--list"}),
                   project_flag()};
  const Flags checks{
      level_flag(),
      {.name = "--only", .value = "CHECKS", .help = "Run only these GPU checks; * matches any text", .repeats = true},
      {.name = "--skip", .value = "CHECKS", .help = "Skip these GPU checks", .repeats = true},
      {.name = "--list", .help = "Build the checks, and print their names", .excludes = {"--all"}},
      {.name = "--soak",
       .value = "DURATION",
       .help = "Also run a verified load on every GPU, such as for 30s, 10m or 2h",
       .excludes = {"--all", "--list"}}};
  const Flags flags = by_topic({{"What to test", what},
                                {"Which checks", checks},
                                {"Speed", {baseline_flag(), tolerance_flag()}},
                                {"Shared GPUs", {free_gpus_flag({"--list"}), wait_flag()}}});
  return {.name = "validate",
          .use = Use::machine,
          .summary = "Test a kit or a preset on the GPU, and fail unless it works",
          .examples = "kitprobe validate\nkitprobe validate --preset release --cuda '>=12.4' --json",
          .flags = with_requirement_flags(flags),
          .run = run_validate,
          .details = ValidateDetails()};
}

}  // namespace kitprobe
