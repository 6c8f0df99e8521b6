#include "toolchains/kits/pairing.h"

#include <climits>
#include <map>
#include <tuple>

#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"
#include "toolchains/kits/choices.h"
#include "toolchains/kits/frameworks.h"
#include "toolchains/kits/path_characters.h"
#include "toolchains/kits/pins.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

// Find modules try these folders by name, and would take a library built for another toolkit from them.
Paths foreign_folders(const Host& host, const Inventory& inventory, const Toolkit& toolkit) {
  Paths folders;
  if (host.is_windows()) return folders;
  // Some images make a system folder a link into their toolkit.
  for (const char* name : {"/usr/local/include", "/usr/local/lib", "/usr/local/lib64"}) {
    const Path real = resolve(host.files, host.path(name));
    const auto owns_it = [&](const Toolkit& other) {
      return other.root != toolkit.root && !other.is_scattered() && real.is_within(other.root);
    };
    if (real != host.path(name) && std::ranges::any_of(inventory.toolkits, owns_it)) folders.push_back(host.path(name));
  }
  for (const std::string& default_root : toolkit.backend->default_roots) {
    const Path link = host.path(default_root);
    const auto real = host.files.real_path(link);
    if (!real || toolkit.root.is_within(*real) || !is_program(host.files, *real / "bin" / toolkit.backend->name))
      continue;
    for (const Path& root : {link, *real}) {
      for (const char* part : {"", "bin", "include", "lib", "lib64", "targets/*/include", "targets/*/lib"}) {
        for (const Path& folder : glob(host.files, root, part)) add_once(folders, folder);
      }
    }
  }
  return folders;
}

bool misses_a_pin(const Pairing& pairing, const Kit& kit) {
  return !missed_pins(pairing.host, kit, pairing.wanted).empty();
}

bool has_broken_part(const Kit& kit) {
  return kit.compiler.problem || (kit.toolkit && kit.toolkit->problem);
}

// Lower is better.
using RankClass = std::tuple<bool, bool, bool, bool>;
using RankedKits = std::multimap<RankClass, Kit>;

RankClass rank_class(const Pairing& pairing, const Kit& kit) {
  return {kit.is_rejected(), misses_a_pin(pairing, kit), has_broken_part(kit), has_caveat(kit)};
}

// With no toolkit or no compiler there is no kit to judge, but the other requirements are still worth a report.
Findings unmet_beside_the_pair(const Pairing& pairing) {
  const Inventory& inventory = pairing.inventory;
  Requirements wanted = pairing.wanted;
  Kit kit;
  const Toolkit* toolkit = first_where(inventory.toolkits, [&](const Toolkit& one) {
    return one.usable() && (!wanted.cuda || meets(pairing.host, one, *wanted.cuda));
  });
  if (toolkit != nullptr) kit.toolkit = *toolkit;
  if (toolkit == nullptr && wanted.libraries) {
    // A toolkit's own libraries come with it, and the others are judged by their version alone.
    std::erase_if(*wanted.libraries, [&](const LibraryNeed& need) {
      const auto is_it = [&](const Library& one) { return one.kind == need.kind && need.versions.holds(one.version); };
      return need.kind->is_part_of_toolkit() || std::ranges::any_of(inventory.libraries, is_it);
    });
  }
  choose_cmake(pairing.host, inventory, wanted, pairing.project, kit);
  if (wanted.generator && !is_visual_studio(*wanted.generator)) choose_generator(inventory, wanted, kit);
  choose_libraries(inventory, wanted, kit);
  std::erase_if(kit.findings, std::not_fn(&Finding::is_error));
  return map_to(kit.findings, [](const Finding& finding) { return finding.causing(Exit::unmet); });
}

void part_equal_names(std::vector<Kit>& kits, unsigned jobs) {
  std::map<std::string, int> uses;
  for (const Kit& kit : kits) ++uses[kit.name];
  if (uses.size() == kits.size()) return;
  in_parallel(kits.size(), jobs, [&](std::size_t at) {
    Kit& kit = kits[at];
    if (uses.at(kit.name) == 1) return;
    kit.name += "-" + digest({kit.toolkit ? kit.toolkit->compiler.text() : "", kit.compiler.cxx.text()}, 4);
  });
}

// Names another compiler of this machine that has the kit's standard and goes with its toolkit, where there is one.
std::string advise_newer_compiler(const Pairing& pairing, Kit kit) {
  const Toolkit* toolkit = kit.toolkit ? &*kit.toolkit : nullptr;
  for (const Compiler& other : pairing.inventory.compilers) {
    if (!other.usable() || !other.facts || other.facts->newest_standard() < kit.standard) continue;
    kit.compiler = other;
    if (toolkit == nullptr || toolkit->backend->check_kit(pairing.host, pairing.inventory, kit, *toolkit).empty())
      return advise_compiler(pairing.inventory, other, toolkit);
  }
  return "Install a newer compiler.";
}

// What speaks against a kit's toolkit, compiler and standard going together.
Findings check_pair(const Pairing& pairing, const Kit& kit) {
  Findings found;
  if (kit.toolkit && kit.toolkit->problem) found.push_back(kit.toolkit->problem->as(Severity::error));
  if (kit.compiler.problem) found.push_back(kit.compiler.problem->as(Severity::error));
  if (!found.empty() || !kit.compiler.facts) return found;

  const CompilerFacts& compiler = *kit.compiler.facts;
  if (kit.toolkit) found = kit.toolkit->backend->check_kit(pairing.host, pairing.inventory, kit, *kit.toolkit);
  if (compiler.newest_standard() < kit.standard) {
    found.push_back({Code::host_compiler_too_old, fmt::format("{} lacks C++{}.", kit.compiler.label(), kit.standard),
                     kit.compiler.cxx.text(), advise_newer_compiler(pairing, kit)});
  }
  if (compiler.filesystem() == FilesystemNeed::missing) {
    found.push_back({Code::filesystem_missing,
                     fmt::format("{} has no <filesystem>, only <experimental/filesystem>.", kit.compiler.label()),
                     fmt::format("it uses {} {}", name_of(compiler.library), compiler.library_release),
                     "If the project includes <filesystem>, use GCC 8 or later."});
  }
  return found;
}

// Chooses the rest of a kit for its toolkit and compiler, and lists every objection to it.
Kit completed(const Pairing& pairing, Kit kit) {
  const auto& [host, inventory, wanted, project] = pairing;
  const auto& toolkit = kit.toolkit;
  kit.frameworks = frameworks_wanted(host, inventory, wanted);
  const Requirements choices = following(kit.frameworks, inventory, toolkit ? &*toolkit : nullptr, wanted);
  kit.standard = choices.standard.value_or(default_standard);
  kit.name = plain_name(kit);
  kit.findings = missed_pins(host, kit, wanted);
  append(kit.findings, check_pair(pairing, kit));
  const Backend* backend = toolkit ? toolkit->backend : nullptr;
  if (toolkit && toolkit->usable()) {
    kit.architectures = choices.architectures.value_or(backend->default_architectures(*toolkit, inventory.gpu));
    static const GpuSurvey no_gpus;
    append(kit.findings, backend->check_architectures(*toolkit, kit.architectures,
                                                      wanted.gpu == GpuMode::off ? no_gpus : inventory.gpu));
  }
  for (const auto& hazard : {check_path_characters(kit.compiler.cxx, PathRole::compiler, backend),
                             check_path_characters(toolkit ? toolkit->root : Path(), PathRole::toolkit, backend)}) {
    if (hazard) kit.findings.push_back(*hazard);
  }
  choose_generator(inventory, wanted, kit);
  choose_cmake(host, inventory, wanted, project, kit);
  fit_to_frameworks(host, inventory, kit);
  choose_libraries(inventory, wanted, kit);

  for (Finding& finding : kit.findings) finding.exit = Exit::unmet;  // nothing was tried, so nothing broke
  return kit;
}

}  // namespace

bool Pairing::is_without_cuda() const {
  return wanted.wants_no_cuda() || (inventory.toolkits.empty() && !wanted.speak_of_cuda());
}

Kit Pairing::pair(const std::optional<Toolkit>& toolkit, const Compiler& compiler) const {
  const Paths foreign = toolkit && toolkit->usable() ? foreign_folders(host, inventory, *toolkit) : Paths();
  return completed(*this, {.toolkit = toolkit, .compiler = compiler, .foreign_folders = foreign});
}

std::vector<Kit> Pairing::all_kits() const {
  std::vector<std::optional<Toolkit>> toolkits(inventory.toolkits.begin(), inventory.toolkits.end());
  if (is_without_cuda()) toolkits = {std::nullopt};

  // Within a class, kits keep the inventory's order of toolkits, and then of compilers.
  std::vector<RankedKits> by_toolkit(toolkits.size());
  in_parallel(toolkits.size(), host.jobs, [&](std::size_t at) {
    const auto& toolkit = toolkits[at];
    const Paths foreign = toolkit && toolkit->usable() ? foreign_folders(host, inventory, *toolkit) : Paths();
    for (const Compiler& compiler : inventory.compilers) {
      Kit kit = completed(*this, {.toolkit = toolkit, .compiler = compiler, .foreign_folders = foreign});
      const RankClass rank = rank_class(*this, kit);
      by_toolkit[at].emplace(rank, std::move(kit));
    }
  });
  RankedKits ranked;
  for (RankedKits& more : by_toolkit) ranked.merge(more);
  std::vector<Kit> kits;
  kits.reserve(ranked.size());
  while (!ranked.empty()) kits.push_back(std::move(ranked.extract(ranked.begin()).mapped()));
  part_equal_names(kits, host.jobs);
  return kits;
}

Findings Pairing::why_no_kit(const std::vector<Kit>& kits) const {
  Findings causes = missing_installs(host, inventory, wanted, !is_without_cuda());
  if (!causes.empty()) append(causes, unmet_beside_the_pair(*this));
  if (!causes.empty() || kits.empty()) return causes;
  const auto errors_in = [&](const Kit& kit) {
    return std::tuple(misses_a_pin(*this, kit), has_broken_part(kit),
                      std::ranges::count_if(kit.findings, &Finding::is_error));
  };
  causes = std::ranges::min_element(kits, {}, errors_in)->findings;  // the kit that comes nearest
  std::erase_if(causes, [](const Finding& finding) { return !finding.is_error(); });
  return causes;
}

bool has_caveat(const Kit& kit) {
  const auto is_caveat = [](const Finding& finding) {
    // Every kit of a machine lacks the same headers.
    return (finding.severity == Severity::warning && finding.code != Code::onednn_macro_mismatch) ||
           finding.code == Code::filesystem_missing;
  };
  // A toolkit may not parse the libstdc++ of a GCC that it refuses, even under a clang that it accepts.
  const auto& facts = kit.compiler.facts;
  const bool library_is_past_limit = kit.toolkit && facts && facts->library == StandardLibrary::libstdcxx &&
                                     facts->library_release > kit.toolkit->limits.newest_gcc.value_or(INT_MAX);
  return std::ranges::any_of(kit.findings, is_caveat) || library_is_past_limit;
}

}  // namespace kitprobe
