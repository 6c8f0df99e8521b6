#include <cmath>
#include <set>

#include "presets/json.h"
#include "probe/commands/command.h"
#include "probe/pipeline/kits.h"
#include "probe/report/lines.h"
#include "toolchains/base/format.h"
#include "toolchains/kits/missing_installs.h"
#include "toolchains/kits/pins.h"
#include "toolchains/libraries/detect.h"

namespace kitprobe {
namespace {

Requirements requirements_of(const Kit& kit) {
  const CompilerFacts compiler = kit.compiler.facts.value_or(CompilerFacts());
  Requirements wanted = toolkit_pins_of(kit, kit.cuda_version());
  wanted.compiler = CompilerPin{compiler.family, VersionRange::exactly(compiler.version)};
  wanted.generator = kit.generator;
  wanted.cmake = CmakePin{VersionRange::exactly(kit.cmake.version.value_or(Version()))};
  if (device_language(kit)) wanted.architectures = kit.architectures;
  if (kit.compiler.cross) wanted.target = kit.compiler.cross->target;
  if (kit.standard != default_standard) wanted.standard = kit.standard;
  if (!kit.libraries.empty())
    wanted.libraries = map_to(
        kit.libraries, [](const Library& one) { return LibraryNeed{one.kind, VersionRange::exactly(one.version)}; });
  if (compiler.msvc) {
    wanted.visual_studio = VersionRange::exactly(compiler.msvc->studio.version);
    wanted.windows_sdk = VersionRange::exactly(compiler.msvc->sdk);
  }
  return wanted;
}

Requirements hardware_of(const GpuSurvey& survey, bool checks_gpus) {
  const std::vector<Gpu> gpus = survey.visible();
  if (!checks_gpus || gpus.empty()) return {.gpu = checks_gpus ? GpuMode::automatic : GpuMode::off};
  const bool are_alike = std::ranges::all_of(gpus, [&](const Gpu& gpu) { return gpu.name == gpus.front().name; });
  const auto least = static_cast<double>(std::ranges::min(map_to(gpus, &Gpu::memory_bytes)));
  Requirements wanted{.gpu = GpuMode::require, .gpu_count = static_cast<int>(gpus.size())};
  if (are_alike) wanted.gpu_name = gpus.front().name;
  if (least >= 0x1p30) wanted.gpu_memory_gib = std::floor(least / 0x1p30);
  if (!survey.driver_version.empty()) wanted.driver = VersionRange::exactly(survey.driver_version);
  return wanted;
}

Json json_of(const Requirements& wanted) {
  return to_json(ConfigLayer{.requirements = wanted});
}

// Requirements that all kits share are written once, at the top level. Lists of strings stay on one line.
std::string file_for(const Requirements& of_machine, const std::vector<Requirements>& kits) {
  Json file = json_of(of_machine);
  std::vector<Json> entries = map_to(kits, json_of);
  const Json first = entries.front();
  for (const auto& item : first.items()) {
    const auto has_same_value = [&](const Json& entry) { return member(entry, item.key()) == item.value(); };
    const bool names_a_kit = entries.size() > 1 && has(std::array{"cuda", "compiler", "kit", "backend"}, item.key());
    if (names_a_kit || !std::ranges::all_of(entries, has_same_value)) continue;
    file[item.key()] = item.value();
    for (Json& entry : entries) entry.erase(item.key());
  }
  if (entries.size() > 1) file["kits"] = entries;

  std::string text;
  bool is_in_list = false;
  const std::string indented = indented_text(file);
  for (const std::string_view line : lines_of(indented)) {
    const bool closes = trim(line).starts_with(']');
    if (is_in_list && !closes && !text.ends_with('[')) text += ' ';
    text += is_in_list ? trim(line) : line;
    is_in_list = !closes && (is_in_list || (line.ends_with('[') && !contains(line, "\"kits\"")));
    if (!is_in_list) text += '\n';
  }
  return text;
}

// The kits that go into the file, and the toolkits and compilers that they cover.
struct LockedKits {
  std::vector<Requirements> kits;
  std::set<Path> tools;
};

// Takes kits, best first, until each toolkit and each compiler is in one that works.
void lock_working_kits(const Context& context, const Project& project, std::size_t entry, bool proves,
                       LockedKits& locked, Run& run) {
  const Inventory& inventory = *run.evidence.inventory;
  const auto proof =
      proves ? std::optional(ProofOptions{.request_index = entry, .accepts_untested = true}) : std::nullopt;
  for (const Kit& kit : project.pairing(context.host, inventory, entry).all_kits()) {
    const Paths tools{kit.compiler.cxx, kit.toolkit ? kit.toolkit->search_path() : kit.compiler.cxx};
    if (kit.is_rejected() || (locked.tools.contains(tools[0]) && locked.tools.contains(tools[1]))) continue;
    KitEvidence& tried = run.evidence.kits.emplace_back(try_kit(context, project, inventory, kit, false, proof));
    const KitDecision decision = decide_kit(project.config, tried);
    if (decision.rules_out_other_kits) {
      tried.role = Role::chosen;
      return;
    }
    if (!decision.is_acceptable()) continue;
    if (tried.why_untested && locked.kits.empty()) run.add({*tried.why_untested});
    locked.tools.insert(tools.begin(), tools.end());
    // Two copies of one version are one requirement.
    if (!has(map_to(locked.kits, json_of), json_of(requirements_of(kit)))) locked.kits.push_back(requirements_of(kit));
  }
}

Findings tools_left_out(const Pairing& pairing, const LockedKits& locked) {
  Findings found;
  const auto note = [&](const Path& tool, const std::string& label) {
    if (locked.tools.contains(tool)) return;
    found.push_back({Code::kit_left_out, fmt::format("{} is in no working kit, and is left out.", label), tool.text(),
                     "See why with `kitprobe validate --all`."});
  };
  const Requirements& wanted = pairing.wanted;
  for (const Toolkit& one : pairing.inventory.toolkits) {
    if (!wanted.cuda || meets(pairing.host, one, *wanted.cuda)) note(one.search_path(), one.label());
  }
  for (const Compiler& one : pairing.inventory.compilers) {
    if (!wanted.cuda && (!wanted.compiler || meets(pairing.host, one, *wanted.compiler))) note(one.cxx, one.label());
  }
  return found;
}

// The requirements that all the kits share, with a warning wherever they ask for less than a user might expect.
Requirements shared_requirements(const Pairing& pairing, Run& run) {
  const Requirements& wanted = pairing.wanted;
  Requirements shared =
      pairing.is_without_cuda()
          ? Requirements()
          : hardware_of(pairing.inventory.gpu, wanted.gpu != GpuMode::off && pairing.inventory.cross_processor.empty());
  shared.python = wanted.python;
  shared.target = wanted.target;
  if (why_system_has_no_toolkit(pairing)) {
    run.add(cpu_only_warning(pairing));
  } else if (pairing.is_without_cuda() && !wanted.wants_no_cuda()) {
    run.add(
        {{Code::toolkit_missing, "No CUDA toolkit was found, so the file asks for none, and for no GPU.", "",
          "Install a toolkit, as with `kitprobe install`, and lock again. Or pass `--cuda none`.", Severity::warning}});
  }
  if (shared.gpu == GpuMode::automatic) {
    run.add({{Code::gpu_missing, "This machine has no GPU, so with this file `validate` passes without one.",
              R"(the file says "gpu": "auto")",
              "On machines that must have a GPU, run `kitprobe validate --gpu require`.", Severity::warning}});
  }
  // `require` asks for a proof. The count of the devices is enforced without one.
  if (pairing.backend.language.empty() && shared.gpu == GpuMode::require) shared.gpu = GpuMode::automatic;
  return shared;
}

std::string size_of_the_job(const Pairing& pairing) {
  std::set<Path> toolkits;
  std::set<Path> compilers;
  const std::vector<Kit> kits = filtered(pairing.all_kits(), std::not_fn(&Kit::is_rejected));
  for (const Kit& kit : kits) {
    toolkits.insert(kit.toolkit ? kit.toolkit->root : Path());
    compilers.insert(kit.compiler.cxx);
  }
  return fmt::format(
      "Testing about {} of {}, to cover each toolkit and compiler. `--cuda` and `--compiler` narrow them, and "
      "`--no-validate` skips this.\n",
      toolkits.size() + compilers.size() - 1, counted(kits.size(), "kit"));
}

void run_lock(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  // lock describes the machine, not a project. It also must not read kitprobe.json, which `>` has just emptied.
  const TemporaryDirectory nowhere;
  Invocation invocation = invocation_of(host, arguments);
  const std::string kit_arguments = kit_arguments_of(host, invocation);
  invocation.dir = nowhere.path();
  Project project = open_project(host, invocation);
  project.config.kit_arguments = kit_arguments;
  std::vector<Requirements>& entries = project.config.kit_requests;
  if (entries.size() > 1) {
    throw Stop({Code::usage, "`lock` makes a list of kits, and takes none.", "the file of `--config` has one",
                "Leave `--config` out, or check the file against this machine with `kitprobe validate`."});
  }
  if (!entries[0].libraries)
    entries[0].libraries =
        map_to(library_kinds(), [](const LibraryKind& kind) { return LibraryNeed{&kind, {}, true}; });
  const Requirements wanted = entries[0];
  // A compiler that no toolkit accepts still builds C++.
  entries.push_back({.cuda = CudaPin{.none = true},
                     .compiler = wanted.compiler,
                     .standard = wanted.standard,
                     .gpu = GpuMode::off,
                     .target = wanted.target});
  run.config = project.config;

  const Pairing pairing = project.pairing(host, take_inventory(host, run.config.search_options(), run));
  run.add(why_no_kit(pairing, pairing.all_kits()));
  if (const auto& fault = pairing.inventory.gpu.fault; fault && wanted.gpu != GpuMode::off) run.add({*fault});
  if (run.has_failed()) return;

  const bool proves = !arguments.has("--no-validate");
  if (proves) context.progress(size_of_the_job(pairing));
  LockedKits locked;
  lock_working_kits(context, project, 0, proves, locked, run);
  for (KitEvidence& kit : run.evidence.kits) {
    if (locked.kits.empty() && kit.role == Role::listed) kit.role = Role::required;  // so each failure is reported
  }
  if (run.has_failed()) return;
  if (!wanted.cuda && !pairing.is_without_cuda()) lock_working_kits(context, project, 1, proves, locked, run);
  run.add(tools_left_out(pairing, locked));
  run.details = OutputDetails{file_for(shared_requirements(pairing, run), locked.kits)};
}

}  // namespace

CommandSpec lock_command() {
  return {.name = "lock",
          .use = Use::machine,
          .summary = "Print a kitprobe.json that requires what this machine has",
          .examples = "kitprobe lock > kitprobe.json\nkitprobe lock --cuda 12 --no-validate",
          .flags = with_requirement_flags({{"--no-validate", "", "List the kits without testing them"}}),
          .run = run_lock,
          .details = OutputDetails(),
          .operand = {}};
}

}  // namespace kitprobe
