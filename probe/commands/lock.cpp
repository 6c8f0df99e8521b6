#include <cmath>
#include <set>

#include "presets/json.h"
#include "probe/commands/commands.h"
#include "probe/proof/causes.h"
#include "probe/proof/targets.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/pins.h"
#include "toolchains/libraries/detect.h"

namespace kitprobe {
namespace {

VersionRange exactly(const Version& version) {
  return VersionRange::parse(version.text()).value_or(VersionRange());
}

Requirements requirements_of(const Kit& kit) {
  const CompilerFacts compiler = kit.compiler.facts.value_or(CompilerFacts());
  Requirements wanted{
      .cuda = kit.toolkit ? CudaPin{.versions = exactly(kit.toolkit->version())} : CudaPin{.none = true},
      .compiler = CompilerPin{compiler.family, exactly(compiler.version)},
      .generator = kit.generator,
      .cmake_versions = exactly(kit.cmake.version.value_or(Version()))};
  if (kit.toolkit) wanted.architectures = kit.architectures;
  if (kit.standard != default_standard) wanted.standard = kit.standard;
  if (!kit.libraries.empty())
    wanted.libraries =
        map_to(kit.libraries, [](const Library& one) { return LibraryNeed{one.kind, exactly(one.version)}; });
  if (compiler.msvc) {
    wanted.visual_studio = exactly(compiler.msvc->studio.version);
    wanted.windows_sdk = exactly(compiler.msvc->sdk);
  }
  return wanted;
}

Requirements hardware_of(const GpuSurvey& survey, bool is_looked_at) {
  const std::vector<Gpu> gpus = survey.visible();
  if (!is_looked_at || gpus.empty()) return {.gpu = is_looked_at ? GpuMode::automatic : GpuMode::off};
  const bool are_alike = std::ranges::all_of(gpus, [&](const Gpu& gpu) { return gpu.name == gpus.front().name; });
  const auto least = static_cast<double>(std::ranges::min(map_to(gpus, &Gpu::memory_bytes)));
  Requirements wanted{.gpu = GpuMode::require,
                      .gpus = GpuNeeds{static_cast<int>(gpus.size()), are_alike ? gpus.front().name : ""}};
  if (least >= 0x1p30) wanted.gpus->memory_gib = std::floor(least / 0x1p30);
  if (!survey.driver_version.empty()) wanted.driver = exactly(survey.driver_version);
  return wanted;
}

std::string text_of(const Requirements& wanted) {
  return compact_text(to_json({.requirements = wanted}));
}

// What every kit says alike is said once, at the top. A list of texts keeps to one line.
std::string file_for(const Requirements& of_machine, const std::vector<Requirements>& kits) {
  Json file = to_json({.requirements = of_machine});
  std::vector<Json> entries = map_to(kits, [](const Requirements& kit) { return to_json({.requirements = kit}); });
  const Json first = entries.front();
  for (const auto& item : first.items()) {
    const auto says_it = [&](const Json& entry) { return member(entry, item.key()) == item.value(); };
    const bool names_a_kit = entries.size() > 1 && (item.key() == "cuda" || item.key() == "compiler");
    if (names_a_kit || !std::ranges::all_of(entries, says_it)) continue;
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

// Takes kits, best first, until each toolkit and each compiler is in one that works.
class Cover {
 public:
  Cover(const Context& context, const Workspace& workspace, bool skips_proof, Report& report)
      : context_(context),
        workspace_(workspace),
        skips_proof_(skips_proof),
        report_(report),
        reports_(report.kits.emplace()) {}

  const std::vector<Requirements>& kits() const { return kits_; }

  void add_from(const Pairing& pairing) {
    for (const Kit& kit : pairing.all_kits()) {
      const Paths parts{kit.compiler.cxx, kit.toolkit ? kit.toolkit->compiler : kit.compiler.cxx};
      if (kit.is_rejected() || (covered_.contains(parts[0]) && covered_.contains(parts[1]))) continue;
      const KitReport& entry = reports_.emplace_back(
          skips_proof_ ? untried(context_.host, kit)
                       : prove(context_, pairing, subject_for_kit(context_.host, workspace_, kit, false),
                               {pairing.wanted, workspace_.plan.request.search}));
      if (const Finding* fault = first_where(entry.findings, is_beyond_any_kit)) throw Stop(*fault);
      if (first_error(entry.findings) != nullptr) continue;
      covered_.insert(parts.begin(), parts.end());
      // Two copies of one version are one requirement.
      if (!has(map_to(kits_, text_of), text_of(requirements_of(kit)))) kits_.push_back(requirements_of(kit));
    }
  }

  void tell_of_the_rest(const Pairing& pairing) {
    const auto tell = [&](const Path& part, const std::string& label) {
      if (covered_.contains(part)) return;
      conclude(report_, {{Code::kit_left_out, fmt::format("{} is in no working kit, and is left out.", label),
                          part.text(), "See why with `kitprobe validate --all`."}});
    };
    const Requirements& wanted = pairing.wanted;
    for (const Toolkit& one : pairing.inventory.toolkits) {
      if (!wanted.cuda || meets(context_.host, one, *wanted.cuda)) tell(one.compiler, one.label());
    }
    for (const Compiler& one : pairing.inventory.compilers) {
      if (!wanted.cuda && (!wanted.compiler || meets(context_.host, one, *wanted.compiler))) tell(one.cxx, one.label());
    }
  }

 private:
  const Context& context_;
  const Workspace& workspace_;
  bool skips_proof_;
  Report& report_;
  std::vector<KitReport>& reports_;
  std::set<Path> covered_;
  std::vector<Requirements> kits_;
};

}  // namespace

void lock(const Context& context, const Invocation& invocation, bool skips_proof, Report& report) {
  const Host& host = context.host;
  // It speaks of the machine, and of no project. Nor could it read kitprobe.json, which `>` has just emptied.
  const ScratchFolder nowhere;
  Invocation of_machine = invocation;
  of_machine.folder = nowhere.path();
  Workspace workspace = open_workspace(host, of_machine, alias_name, GpuMode::automatic);
  Requirements& wanted = workspace.wanted;
  if (!workspace.other_kits.empty()) {
    throw Stop({Code::usage, "`lock` makes a list of kits, and takes none.", "the file of `--config` has one",
                "Leave `--config` out, or hold the file against this machine with `kitprobe validate`."});
  }
  if (!wanted.libraries)
    wanted.libraries = map_to(library_kinds(), [](const LibraryKind& kind) { return LibraryNeed{&kind, {}, true}; });
  const Inventory& inventory = take_inventory(context, workspace.search_options(host.files), report);
  const Pairing pairing = workspace.pairing(host, inventory);
  conclude(report, lack_of_kits(pairing, pairing.all_kits()));
  for (const Finding& finding : check_machine(inventory.gpu, wanted, !pairing.is_without_cuda())) {
    if (finding.is_error()) conclude(report, {finding});
  }
  if (inventory.gpu.fault && wanted.gpu != GpuMode::off) conclude(report, {*inventory.gpu.fault});
  if (report.exit != Exit::ok) return;

  Cover cover(context, workspace, skips_proof, report);
  cover.add_from(pairing);
  if (cover.kits().empty()) {
    conclude(report, errors_of(report.listed_kits()));
    return;
  }
  if (!wanted.cuda && !pairing.is_without_cuda()) {  // a compiler that no toolkit accepts still builds C++
    cover.add_from(workspace.pairing(host, inventory,
                                     Requirements{.cuda = CudaPin{.none = true}, .gpu = GpuMode::off}.over(
                                         {.compiler = wanted.compiler, .standard = wanted.standard})));
  }
  cover.tell_of_the_rest(pairing);

  if (pairing.is_without_cuda() && !wanted.wants_no_cuda()) {
    conclude(report, {{Code::toolkit_missing, "No CUDA toolkit was found, so the file asks for none, and for no GPU.",
                       "", "Install a toolkit and lock again, or say `--cuda none`.", Severity::warning}});
  }
  Requirements shared =
      pairing.is_without_cuda() ? Requirements() : hardware_of(inventory.gpu, wanted.gpu != GpuMode::off);
  if (shared.gpu == GpuMode::automatic) {
    conclude(report, {{Code::gpu_missing, "This machine has no GPU, so under the file `validate` passes without one.",
                       R"(the file says "gpu": "auto")", "Where a GPU must be, run `kitprobe validate --gpu require`.",
                       Severity::warning}});
  }
  shared.python = wanted.python;
  report.output = file_for(shared, cover.kits());
}

}  // namespace kitprobe
