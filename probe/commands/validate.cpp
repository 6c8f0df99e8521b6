#include "probe/pipeline/validate.h"
#include "probe/commands/command.h"
#include "probe/config/duration.h"
#include "probe/project/build_dir.h"
#include "probe/proof/suite.h"
#include "toolchains/base/format.h"
#include "toolchains/base/stopwatch.h"

namespace kitprobe {
namespace {

// Runs a copy of the verified bytes, since the bundle may be read-only or have lost its modes in an archive.
Paths unpack_into(const Path& dir, const Bundle& bundle) {
  remove_tree(dir);
  make_directories(dir);
  for (const auto& [name, bytes] : bundle.files) {
    write_file(dir / name, bytes);
    make_executable(dir / name);
  }
  return map_to(bundle.programs, [&](const std::string& name) { return dir / name; });
}

// A bundle's manifest has versions but no paths, and only for some tools, so some requirements cannot be checked.
Findings what_a_bundle_cannot_show(const BundleFacts& facts, const Config& config) {
  Findings remarks{{Code::built_elsewhere, fmt::format("The suite was built elsewhere, with {}.", facts.versions),
                    facts.dir.text(), "No compiler of this machine was tried."}};
  Strings keys = config.kit_requests.size() > 1 ? Strings{"the later entries of kits"} : Strings();
  for (const RequirementRow& row : requirement_table()) {
    if (!row.is_about_kit() || !row.value.is_set(config.wanted())) continue;
    if (row.check_build == nullptr || contains(join(row.value.texts(config.wanted()), ""), "/"))
      keys.emplace_back(row.key);
  }
  if (keys.empty()) return remarks;
  remarks.push_back({Code::requirement_not_checked,
                     "Some requirements on the kit were not checked, since nothing was built here.",
                     "not checked: " + join(keys, ", "), "Give them to `kitprobe bundle`."});
  return remarks;
}

void validate_bundle(const Context& context, const Invocation& invocation, const Path& dir, const ProofOptions& options,
                     Run& run) {
  const Host& host = context.host;
  const Stopwatch stopwatch;
  if (invocation.flags.requirements.constrains_kit() || options.tries_project)
    throw Stop(
        {Code::usage, "A bundle's kit was chosen when it was made.", "", "Give those flags to `kitprobe bundle`."});
  Config& config = run.config = load_config(host, invocation);
  const Bundle bundle = read_bundle(host, dir);
  const BundleFacts& facts = bundle.facts;
  run.details = ValidateDetails{.bundle = facts};
  config.level = facts.level;
  if (config.soak && facts.level != Level::full) {
    throw Stop({Code::usage, "`--soak` needs the full level, and this bundle has the quick one.", dir.text(),
                "Make it with `kitprobe bundle --level full`."});
  }
  const Vendor& vendor = *(facts.backend != nullptr ? *facts.backend : default_backend()).vendor;
  const GpuSurvey survey = take_inventory(host, {.dirs = invocation.search}, run, false).gpus_of(vendor);
  const auto baseline = options.baseline ? std::optional(options.baseline->for_gpus(survey)) : std::nullopt;

  ProofEvidence proof{.gpus = survey,
                      .has_toolkit = facts.backend != nullptr,
                      .built_with = built_with(facts),
                      .findings = what_a_bundle_cannot_show(facts, config)};
  const BuildSlot slot = context.cache.slot_for("bundle " + dir.text());
  context.progress("Running the checks of " + facts.kit);
  Suite{{host, host.environment, survey, nullptr, {.trace = {.float_flags = facts.float_flags}}},
        unpack_into(slot.dir, bundle),
        config.wanted().gpu.value_or(GpuMode::require),
        facts.level,
        {options.only, options.skip, config.skips},
        facts.cuda,
        baseline,
        true,
        config.soak,
        context.progress}
      .run(proof);
  remove_tree(slot.dir);
  proof.seconds = stopwatch.seconds();
  run.evidence.kits = {
      {.name = facts.kit, .role = Role::chosen, .proof = std::make_shared<const ProofEvidence>(proof)}};
}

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
  if ((arguments.has("--baseline") || invocation.soak) && !arguments.has("--level")) invocation.level = Level::full;
  if (invocation.soak && invocation.level != Level::full)
    throw Stop({Code::usage, "`--soak` needs the full level.", "", "Drop `--level`."});
  if (arguments.has("--baseline") ? invocation.level != Level::full : arguments.has("--tolerance")) {
    throw Stop({Code::usage, "`--tolerance` needs `--baseline`, and that needs the full level.", "",
                "See `kitprobe validate --help`."});
  }
  if (arguments.last("--preset") == "")
    throw Stop({Code::usage, "`--preset` names nothing.", "", "Name a preset of DIR."});

  ProofOptions proof{.tries_project = arguments.has("--project"),
                     .only = patterns_of(arguments, "--only"),
                     .skip = patterns_of(arguments, "--skip"),
                     .only_lists_checks = only_lists};
  if (const auto file = arguments.last("--baseline"))
    proof.baseline =
        read_baseline(host.files, host.path(*file), number_of(arguments, "--tolerance", default_tolerance, 100.0));
  run.details = ValidateDetails{only_lists};
  if (const auto dir = arguments.last("--bundle")) {
    validate_bundle(context, invocation, host.path(*dir), proof, run);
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
                    {.name = "--soak",
                     .value = "DURATION",
                     .help = "Also load every GPU for this long, such as 30s, 10m or 2h, and verify each result",
                     .excludes = {"--all", "--list"}},
                    project_flag()};
  return {.name = "validate",
          .summary = "Prove a kit or a preset on the GPU; never falls back, and writes nothing in DIR",
          .examples = "kitprobe validate\nkitprobe validate --preset release --cuda '>=12.4' --json",
          .flags = with_requirement_flags(flags),
          .run = run_validate,
          .details = ValidateDetails()};
}

}  // namespace kitprobe
