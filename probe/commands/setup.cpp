#include "presets/merge.h"
#include "probe/commands/command.h"
#include "probe/config/remembered.h"
#include "probe/pipeline/choose.h"
#include "probe/project/build_dir.h"
#include "probe/project/changes.h"
#include "probe/project/saved_config.h"
#include "probe/report/next_step.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

// Reports problems that would prevent the write now, before time is spent on the proof.
void refuse_early(const Host& host, const Project& project, const Kit& best) {
  const ProofTarget target = proof_target_for_kit(host, project, best, true);
  const Path& dir = project.catalog.dir;
  const Path& build_dir = target.build_spec.preset.build_dir;
  require_supported_paths(host.files, dir, build_dir, best);
  require_usable_build_dir(host.files, dir, build_dir);
  plan_changes(host.files, project.catalog, *target.generated);
}

enum class WriteMode : std::uint8_t { write, dry_run, check };

struct SetupOptions {
  std::optional<ProofOptions> proof;
  WriteMode mode = WriteMode::write;
  bool wants_all = false;
  bool saves = false;
  std::optional<InstallOptions> install;
};

// `catalog` must have been read under the project's lock. `verify` may undo the write by stopping the command.
void write_presets(const Host& host, const PresetCatalog& catalog, const GeneratedPresets& generated,
                   const FileChanges& others, WriteMode mode, const std::function<void()>& verify, Run& run) {
  auto& details = std::get<SetupDetails>(run.details);
  details.files = plan_changes(host.files, catalog, generated);
  append(details.files, others);
  run.add(edits_to_be_lost(catalog));
  Strings differing;
  for (const FileChange& change : details.files) {
    if (change.action != FileChange::Action::keep)
      differing.push_back(fmt::format("{} {}", name_of(change.action), change.file));
  }
  if (mode == WriteMode::check && !differing.empty())
    run.add({{Code::presets_outdated, "The presets are not what setup would write.",
              "it would " + join(differing, "\nit would "), "Run `kitprobe setup`."}});
  if (mode == WriteMode::write) {
    apply_changes(host.files, details.files, verify);
    details.files_written = !differing.empty();
  } else if (differing.empty()) {
    verify();  // the files are already as a write would leave them
  }
}

// The presets record which kitprobe.json they were made beside, so they are generated again, with the same values.
FileChange save_choices(const Host& host, Project& project, Run& run) {
  std::vector<Kit> kits;
  for (const KitEvidence& kit : run.evidence.kits) {
    if (kit.role != Role::listed) kits.push_back(*kit.kit);
  }
  const SavedConfig saved = plan_saved_config(host, project, kits);
  run.add(saved.findings);
  project.config.request = saved.request;
  project.plan.options = saved.options;
  for (KitEvidence& kit : run.evidence.kits) {
    if (kit.role != Role::listed)
      kit.generated =
          std::make_shared<const GeneratedPresets>(project.presets_for(host.files, *kit.kit, kit.role == Role::chosen));
  }
  return saved.change;
}

// Writes exactly the presets and files that were proved, and resets build directories that another kit configured.
void write_presets_and_reset_builds(const Host& host, Project& project, const SetupOptions& options, Run& run) {
  const Path& dir = project.catalog.dir;
  const WriteMode mode = options.mode;
  const DirectoryLock lock(dir);
  FileChanges others = options.saves ? FileChanges{save_choices(host, project, run)} : FileChanges();
  if (options.saves && options.install) append(others, plan_saving_packages(host, *options.install, run));
  std::vector<KitEvidence*> taken;
  GeneratedPresets generated{.findings = run.evidence.kits.front().generated->findings,
                             .clangd = run.evidence.kits.front().generated->clangd};
  for (KitEvidence& kit : run.evidence.kits) {
    if (kit.role == Role::listed) continue;
    taken.push_back(&kit);
    append(generated.presets, kit.generated->presets);
    append(generated.files, kit.generated->files);
  }
  const auto resolved = [&](const PresetCatalog& catalog, const std::string& name) {
    const PresetCatalog planned = catalog.with(generated.presets);
    return resolve_preset(host, planned, *planned.find(PresetKind::configure, name));
  };

  const PresetCatalog catalog = load_catalog(host, dir);  // reload: the user may have edited it during the proof
  std::vector<std::pair<Path, std::string>> build_dirs;   // each with the mark expected in its CMake cache
  for (const KitEvidence* kit : taken) {
    if (standalone_presets_text(resolved(catalog, kit->name), "") !=
        standalone_presets_text(resolved(project.catalog, kit->name), ""))
      throw Stop({Code::presets_outdated, "A parent preset was changed during the proof.", kit->name,
                  "Run `kitprobe setup` again."});
    for (const Preset& preset : kit->generated->presets) {
      if (preset.kind() != PresetKind::configure || !preset.name().starts_with(kit->name)) continue;
      build_dirs.emplace_back(resolved(catalog, preset.name()).build_dir,
                              build_mark(*kit->kit, project.plan.inherited.toolchain_file));
      require_supported_paths(host.files, dir, build_dirs.back().first, *kit->kit);
      require_usable_build_dir(host.files, dir, build_dirs.back().first);
    }
  }
  const auto ask_cmake = [&] {
    require_accepted_presets(host, taken.front()->kit->cmake.path, load_catalog(host, dir));
  };
  write_presets(host, catalog, generated, others, mode, ask_cmake, run);
  run.add(generated.findings);

  for (KitEvidence* kit : taken) {
    kit->preset = kit->name;
    kit->build_dir = resolved(catalog, kit->name).build_dir;
  }
  for (const auto& [build_dir, mark] : build_dirs) {
    if (mode == WriteMode::dry_run || !is_stale(host.files, dir, build_dir, mark)) continue;
    run.add({mode == WriteMode::write ? forget_configuration(host.files, dir, build_dir)
                                      : Finding{Code::presets_outdated,
                                                fmt::format("{} was configured for another kit or place.", build_dir),
                                                "", "Run `kitprobe setup`."}});
  }
}

Findings advice_on_project(const Host& host, const PresetCatalog& catalog, bool was_tried) {
  Findings advice = check_against_git(host, catalog.user_file());
  if (!exists(host.files, catalog.dir / "CMakeLists.txt")) {
    advice.push_back(
        {Code::project_not_tried,
         fmt::format("{} has no CMakeLists.txt, so CMake cannot use the presets.", catalog.dir), "",
         "For a CMake project, run setup beside its top CMakeLists.txt. Otherwise build with `kitprobe exec`.",
         Severity::warning});
  } else if (!was_tried) {
    advice.push_back({Code::project_not_tried,
                      "Your project was not configured or built. To check that it uses the kit, add `--project`.", "",
                      ""});
  }
  return advice;
}

Findings dropped_flags_warning(const Config& config) {
  if (config.dropped_flags.empty()) return {};
  const std::string flags = join(config.dropped_flags, " ");
  return {{Code::options_dropped, fmt::format("The kit is chosen again, without the earlier `{}`.", flags), "",
           "To keep one of them, give it again with the new flags."}};
}

void set_up(const Context& context, const Invocation& invocation, const SetupOptions& options, Run& run) {
  const Host& host = context.host;
  const std::optional<ProofOptions>& proof_options = options.proof;
  Project project = open_project(host, invocation);
  project.plan_presets(host);
  const Config& config = run.config = project.config;
  if (!proof_options && has(map_to(config.kit_requests, &Requirements::gpu), GpuMode::require))
    throw Stop({Code::usage, "`--no-validate` cannot be used when the GPU is required.", "",
                "Add `--gpu auto`, or let the kit be proved."});
  run.add(project.findings);
  std::get<SetupDetails>(run.details).remembered = config.kept_flags;

  const auto check_early = [&](const Kit& best) { refuse_early(host, project, best); };
  if (!find_working_kits(context, project, {proof_options, options.wants_all, options.install, check_early}, run))
    return;

  write_presets_and_reset_builds(host, project, options, run);
  run.add(dropped_flags_warning(config));
  run.add(advice_on_project(host, project.catalog, proof_options && proof_options->tries_project));
  run.add(cpu_only_warning(project.pairing(host, *run.evidence.inventory)));
  if (options.mode != WriteMode::dry_run && !run.has_failed())
    std::get<SetupDetails>(run.details).next = next_step(host, invocation.dir, *run.evidence.kits.front().kit);
}

void run_setup(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  const bool proves = !arguments.has("--no-validate");
  Invocation invocation = invocation_of(host, arguments, proves ? Goal::kit_and_gpus : Goal::kit);
  if (arguments.has("--prefix") && !arguments.has("--install"))
    throw Stop({Code::usage, "`--prefix` needs `--install`.", "", "To use what is installed there, write `--search`."});
  const auto install =
      arguments.has("--install") ? std::optional(install_options_of(host, arguments, invocation)) : std::nullopt;
  WriteMode mode = arguments.has("--check") ? WriteMode::check : WriteMode::write;
  if (arguments.has("--dry-run")) mode = WriteMode::dry_run;
  const bool removes = arguments.has("--remove");
  run.details = SetupDetails{.removes = removes, .shows_file_texts = mode == WriteMode::dry_run};
  if (removes) {
    require_directory(host.files, invocation.dir);
    const DirectoryLock lock(invocation.dir);
    write_presets(host, load_catalog(host, invocation.dir), {}, {}, mode, [] {}, run);
    return;
  }
  const ProofOptions proof_options{.tries_project = arguments.has("--project"), .accepts_untested = true};
  set_up(context, invocation,
         {proves ? std::optional(proof_options) : std::nullopt, mode, arguments.has("--all"), arguments.has("--save"),
          install},
         run);
}

}  // namespace

CommandSpec setup_command() {
  const Flags presets{
      {"--all", "", "Write presets for every kit that passes"},
      {.name = "-D", .value = "NAME=VALUE", .help = "Set a CMake cache variable in every preset", .repeats = true},
      {.name = "--inherit", .value = "PRESET", .help = "Inherit one of the project's presets", .repeats = true},
      {"--build-dir", "PATH", "Use this build directory, relative to DIR"},
      {.name = "--compiler-cache",
       .value = "PROGRAM",
       .help = "Compile through ccache or sccache",
       .choices = {"ccache", "sccache"}},
      {"--clangd", "", "Also write a .clangd, so that clangd understands .cu files"}};
  const Flags remembering{
      {.name = "--save", .help = "Also write the choices to kitprobe.json, to share them", .excludes = {"--all"}},
      {.name = "--forget",
       .value = "NAME",
       .help = "Forget one flag or variable of the last setup",
       .letter = "-U",
       .repeats = true},
      {"--fresh", "", "Forget the kit, requirements and options of the last setup"}};
  const Flags testing{
      project_flag(),
      {.name = "--no-validate", .help = "Write the presets without testing them", .excludes = {"--project"}},
      free_gpus_flag({"--no-validate"}),
      wait_flag()};
  const Flags installing{{"--install", "", "Install what is missing, without root, if no installed kit works"},
                         prefix_flag()};
  const Flags instead{
      {"--dry-run", "", "Print what would be written"},
      {.name = "--check", .help = "Exit 1 if anything would change", .excludes = {"--dry-run", "--install"}},
      {.name = "--remove",
       .help = "Remove everything that kitprobe wrote",
       .excludes = {"--all", "-D", "--inherit", "--build-dir", "--project", "--save", "--clangd", "--compiler-cache",
                    "--forget", "--install", "--free-gpus"}}};
  const Flags flags = by_topic({{"What the presets contain", presets},
                                {"Remembered choices", remembering},
                                {"Testing", testing},
                                {"Installing", installing},
                                {"Instead of writing", instead}});
  return {.name = "setup",
          .use = Use::project,
          .summary = "Choose a kit, test it, and write its CMake presets",
          .examples = "kitprobe setup\nkitprobe setup --cuda 12.4 --compiler gcc@8 -D GGML_CUDA=ON --project",
          .flags = with_requirement_flags(flags),
          .run = run_setup,
          .details = SetupDetails()};
}

}  // namespace kitprobe
