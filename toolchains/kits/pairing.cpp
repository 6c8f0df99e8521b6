#include "toolchains/kits/pairing.h"

#include <map>
#include <tuple>

#include "toolchains/base/digest.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"
#include "toolchains/kits/choices.h"
#include "toolchains/kits/frameworks.h"
#include "toolchains/kits/gpu_gates.h"
#include "toolchains/kits/host_gates.h"
#include "toolchains/kits/path_characters.h"
#include "toolchains/kits/pins.h"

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
  for (const Path& link : {host.path("/usr/local/cuda"), host.path("/opt/cuda")}) {
    const auto real = host.files.real_path(link);
    if (!real || toolkit.root.is_within(*real) || !is_program(host.files, *real / "bin/nvcc")) continue;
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
    kit.name += "-" + digest({kit.toolkit ? kit.toolkit->nvcc.text() : "", kit.compiler.cxx.text()}, 4);
  });
}

Kit judged(const Pairing& pairing, Kit kit) {
  const auto& [host, inventory, wanted, project] = pairing;
  const auto& toolkit = kit.toolkit;
  kit.frameworks = frameworks_wanted(host, inventory, wanted);
  const Requirements choices = following(kit.frameworks, inventory, toolkit ? &*toolkit : nullptr, wanted);
  kit.standard = choices.standard.value_or(default_standard);
  kit.name = plain_name(kit);
  kit.findings = missed_pins(host, kit, wanted);
  append(kit.findings, judge_pair(inventory, kit));

  if (toolkit && toolkit->usable()) {
    kit.architectures = choices.architectures.value_or(default_architectures(*toolkit, inventory.gpu));
    Findings objections = judge_architectures(*toolkit, kit.architectures);
    if (objections.empty() && wanted.gpu != GpuMode::off) {
      objections = judge_against_gpus(*toolkit, kit.architectures, inventory.gpu);
    }
    append(kit.findings, objections);
  }
  for (const auto& hazard : {judge_characters(kit.compiler.cxx, PathRole::compiler, toolkit.has_value()),
                             judge_characters(toolkit ? toolkit->root : Path(), PathRole::toolkit, true)}) {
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
  return judged(*this, {.toolkit = toolkit, .compiler = compiler, .foreign_folders = foreign});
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
      Kit kit = judged(*this, {.toolkit = toolkit, .compiler = compiler, .foreign_folders = foreign});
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

}  // namespace kitprobe
