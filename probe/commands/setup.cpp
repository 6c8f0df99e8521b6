#include "presets/merge.h"
#include "probe/commands/commands.h"
#include "probe/project/build_folder.h"
#include "probe/project/changes.h"
#include "probe/project/git.h"
#include "probe/project/recorded_kit.h"
#include "probe/proof/causes.h"
#include "probe/proof/targets.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/path_characters.h"
#include "toolchains/kits/pins.h"

namespace kitprobe {
namespace {

bool passed(const KitReport& report) {
  return !report.checks.empty() && first_error(report.findings) == nullptr;
}

// Best first, except that the kit of an earlier setup leads while it can still be had.
std::vector<Kit> candidates(const Workspace& workspace, const Pairing& pairing) {
  std::vector<Kit> kits = pairing.all_kits();
  const auto& record = workspace.record;
  if (!record || workspace.flags_choose || record->device_compiler.empty() != pairing.is_without_cuda()) return kits;
  auto kept = recorded_kit(pairing, *record, !workspace.config_changed);
  if (kept && kept->is_rejected()) kept = recorded_kit(pairing, *record, false);  // as after a new GPU
  if (!kept || kept->is_rejected()) return kits;

  const auto is_same_pair = [&](const Kit& kit) {
    return kit.compiler.answers_to(pairing.host.files, kept->compiler.cxx) &&
           (!kit.toolkit || (kept->toolkit && kit.toolkit->root == kept->toolkit->root));
  };
  std::erase_if(kits, is_same_pair);
  kits.insert(kits.begin(), *kept);
  return kits;
}

std::string next_step(const Host& host, const Path& folder, const Kit& kit) {
  const auto quoted = [&](const std::string& path) {
    return host.is_windows() && shell_quote(path) != path ? '"' + path + '"' : shell_quote(path);
  };
  const std::string cmake = kit.cmake.is_default ? "cmake" : quoted(kit.cmake.path.text());
  const std::string& here = host.working_folder.text();
  const std::string shown = folder.is_within(host.working_folder) && !here.ends_with('/')
                                ? "." + folder.text().substr(here.size())
                                : folder.text();
  return fmt::format("{0}{1} --preset {2} && {1} --build --preset {2}",
                     shown == "." ? "" : "cd " + quoted(shown) + " && ", cmake, alias_name);
}

class Setup {
 public:
  Setup(const Context& context, const Invocation& invocation, const SetupOptions& options, Report& report)
      : context_(context),
        host_(context.host),
        folder_(invocation.folder),
        options_(options),
        report_(report),
        reports_(report.kits.emplace()) {
    report.shows_file_texts = options.dry_run;
  }

  void remove() {
    require_folder(host_.files, folder_);
    write({}, [](const Catalog&) {});
  }

  void run(const Invocation& invocation) {
    workspace_ = open_workspace(host_, invocation, alias_name, GpuMode::automatic);
    workspace_.gather_heritage(host_);
    if (options_.skips_proof && workspace_.wanted.gpu == GpuMode::require) {
      throw Stop({Code::usage, "`--no-validate` cannot meet a GPU mode of require.", "",
                  "Add `--gpu auto`, or let the kit be proved."});
    }
    conclude(report_, workspace_.findings);
    const Pairing pairing =
        workspace_.pairing(host_, take_inventory(context_, workspace_.search_options(host_.files), report_));
    const std::vector<Kit> kits = candidates(workspace_, pairing);
    reports_ = map_to(kits, [&](const Kit& kit) { return untried(host_, kit); });
    conclude(report_, lack_of_kits(pairing, kits));

    std::vector<Kit> accepted;
    if (report_.exit == Exit::ok) {
      refuse_early(kits);
      accepted = options_.skips_proof ? take_untested(pairing, kits) : take_proved(pairing, kits);
    }
    add_other_kits(pairing.inventory, accepted);
    if (report_.exit != Exit::ok) return;
    install(accepted);
    advise(pairing, accepted.front());
  }

 private:
  Emission emit_all(const std::vector<Kit>& kits) const {
    Emission all = emit(host_.files, workspace_.plan, kits.front(), true);
    for (std::size_t index = 1; index < kits.size(); ++index) {
      const Emission more = emit(host_.files, workspace_.plan, kits[index], false);
      append(all.presets, more.presets);
      append(all.files, more.files);
    }
    return all;
  }

  std::vector<Kit> worth_trying(std::vector<Kit> kits) const {
    std::erase_if(kits, std::mem_fn(&Kit::is_rejected));
    if (!options_.all) kits.resize(1);
    return kits;
  }

  ProofOptions proof_options() const {
    return {workspace_.wanted,
            workspace_.plan.request.search,
            options_.tries_project,
            Level::quick,
            {.rules = workspace_.skips}};
  }

  // Once the run has failed, they are only held against the inventory.
  void add_other_kits(const Inventory& inventory, std::vector<Kit>& accepted) {
    const bool proves = !options_.skips_proof && report_.exit == Exit::ok;
    const auto proof = proves ? std::optional(proof_options()) : std::nullopt;
    const std::vector<KitReport> others = take_other_kits(context_, workspace_, inventory, proof, accepted, report_);
    if (!accepted.empty()) put_among(reports_, others);
    for (const KitReport& entry : others) {
      if (entry.kit) accepted.push_back(*entry.kit);
    }
  }

  // What would stop the write is better said before the proof than after it.
  void refuse_early(const std::vector<Kit>& kits) const {
    const Kit& best = kits.front();
    const Path build_folder = subject_for_kit(host_, workspace_, best, true).recipe.preset.build_folder;
    for (const auto& hazard :
         {check_path_characters(folder_, PathRole::project, best.toolkit ? best.toolkit->backend : nullptr),
          check_path_characters(build_folder, PathRole::build_folder,
                                best.toolkit ? best.toolkit->backend : nullptr)}) {
      if (hazard) throw Stop(*hazard);
    }
    require_usable_build_folder(host_.files, folder_, build_folder);
    plan_changes(host_.files, workspace_.catalog, emit_all(worth_trying(kits)));
  }

  std::vector<Kit> take_untested(const Pairing& pairing, const std::vector<Kit>& kits) {
    const GpuSurvey& survey = pairing.inventory.gpu;
    conclude(report_, kits.front().findings);
    if (workspace_.wanted.gpu != GpuMode::off) conclude(report_, unmet_hardware(survey, workspace_.wanted));
    if (survey.fault && kits.front().toolkit) conclude(report_, {survey.fault->as(Severity::warning)});
    return worth_trying(kits);
  }

  void prove_until_one_passes(const Pairing& pairing, const std::vector<Kit>& kits, const ProofOptions& proof) {
    const bool machine_is_at_fault =
        first_error(check_machine(pairing.inventory.gpu, proof.wanted, !pairing.is_without_cuda())) != nullptr;
    for (std::size_t index = 0; index < kits.size() && !kits[index].is_rejected(); ++index) {
      reports_[index] = prove(context_, pairing, subject_for_kit(host_, workspace_, kits[index], true), proof);
      if (passed(reports_[index]) || machine_is_at_fault ||
          std::ranges::any_of(reports_[index].findings, is_beyond_any_kit))
        return;
    }
  }

  std::vector<Kit> take_proved(const Pairing& pairing, const std::vector<Kit>& kits) {
    const ProofOptions proof = proof_options();
    if (options_.all) {
      reports_ = prove_each(context_, workspace_, pairing, kits, proof);
    } else {
      prove_until_one_passes(pairing, kits, proof);
    }
    std::ranges::stable_partition(reports_, passed);
    conclude(report_, reports_.front().findings);

    std::vector<Kit> accepted;
    for (const KitReport& entry : reports_) {
      if (passed(entry) && entry.kit) accepted.push_back(*entry.kit);
    }
    // The fault that ended the search may have shown only with a later kit.
    for (const KitReport& entry : accepted.empty() ? reports_ : std::vector<KitReport>()) {
      if (const Finding* last = first_where(entry.findings, is_beyond_any_kit)) conclude(report_, {*last});
    }
    return accepted;
  }

  // The user's file is read again under the lock: a proof takes long enough for it to change.
  void write(const Emission& emission, const std::function<void(const Catalog&)>& verify) {
    const FolderLock lock(folder_);
    const Catalog catalog = load_catalog(host_, folder_);
    report_.files = plan_changes(host_.files, catalog, emission);
    conclude(report_, edits_to_be_lost(catalog));
    Strings differing;
    for (const FileChange& change : report_.files) {
      if (change.action != FileChange::Action::keep)
        differing.push_back(fmt::format("{} {}", name_of(change.action), change.file));
    }
    if (options_.checks && !differing.empty()) {
      conclude(report_, {{Code::presets_outdated, "The presets are not what setup would write.",
                          "it would " + join(differing, "\nit would "), "Run `kitprobe setup`."}});
    }
    if (options_.checks || options_.dry_run) return;
    apply_changes(host_.files, report_.files, [&] { verify(load_catalog(host_, folder_)); });
    report_.files_written = !differing.empty();
  }

  void install(const std::vector<Kit>& kits) {
    const Emission emission = emit_all(kits);
    const Catalog planned = workspace_.catalog.with(emission.presets);
    const auto build_folder_of = [&](const std::string& name) {
      return resolve_preset(host_, planned, *planned.find(PresetKind::configure, name)).build_folder;
    };
    for (const Kit& kit : kits) {
      for (const char* suffix : {"", "-debug"})
        require_usable_build_folder(host_.files, folder_, build_folder_of(kit.name + suffix));
    }
    write(emission, [&](const Catalog& written) { require_accepted_presets(host_, kits.front().cmake.path, written); });
    conclude(report_, emission.findings);

    for (const Kit& kit : kits) {
      KitReport& entry = *first_where(reports_, [&](const KitReport& one) { return one.name == kit.name; });
      entry.preset = kit.name;
      entry.build_folder = build_folder_of(kit.name);
      for (const Path& folder : {build_folder_of(kit.name), build_folder_of(kit.name + "-debug")}) {
        if (options_.dry_run ||
            !is_stale(host_.files, folder, build_mark(kit, workspace_.plan.heritage.toolchain_file)))
          continue;
        conclude(report_, {options_.checks ? Finding{Code::presets_outdated,
                                                     fmt::format("{} was configured for another kit.", folder), "",
                                                     "Run `kitprobe setup`."}
                                           : forget_configuration(host_.files, folder_, folder)});
      }
    }
  }

  void advise(const Pairing& pairing, const Kit& chosen) {
    Findings advice = check_against_git(host_, workspace_.catalog.user_file());
    append(advice, fallback_warning(pairing));
    if (!exists(host_.files, folder_ / "CMakeLists.txt")) {
      advice.push_back({Code::project_not_tried, fmt::format("{} has no CMakeLists.txt yet.", folder_), "",
                        "CMake reads presets only beside a project's top CMakeLists.txt.", Severity::warning});
    } else if (!options_.tries_project) {
      advice.push_back({Code::project_not_tried, "The project itself was not tried; `--project` does that.", "", ""});
    }
    conclude(report_, advice);
    if (!options_.dry_run && report_.exit == Exit::ok) report_.next = next_step(host_, folder_, chosen);
  }

  const Context& context_;
  const Host& host_;
  Path folder_;
  const SetupOptions& options_;
  Report& report_;
  std::vector<KitReport>& reports_;
  Workspace workspace_;
};

}  // namespace

void setup(const Context& context, const Invocation& invocation, const SetupOptions& options, Report& report) {
  Setup setup(context, invocation, options, report);
  if (options.removes) {
    setup.remove();
  } else {
    setup.run(invocation);
  }
}

}  // namespace kitprobe
