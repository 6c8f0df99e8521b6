#include "toolchains/kits/pairing.h"

#include <climits>
#include <map>
#include <tuple>

#include "toolchains/base/digest.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"
#include "toolchains/kits/choices.h"
#include "toolchains/kits/path_characters.h"
#include "toolchains/kits/pins.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

// Find modules try these directories by name, and would take a library built for another toolkit from them.
Paths foreign_dirs(const Host& host, const Inventory& inventory, const Toolkit& toolkit) {
  Paths dirs;
  if (host.is_windows()) return dirs;
  // Some images make a system directory a link into their toolkit.
  for (const char* name : {"/usr/local/include", "/usr/local/lib", "/usr/local/lib64"}) {
    const Path real = resolve(host.files, host.path(name));
    const auto owns_it = [&](const Toolkit& other) {
      return other.root != toolkit.root && !other.is_in_system_dirs() && real.is_within(other.root);
    };
    if (real != host.path(name) && std::ranges::any_of(inventory.toolkits, owns_it)) dirs.push_back(host.path(name));
  }
  for (const std::string& default_root : toolkit.backend->default_roots) {
    const Path link = host.path(default_root);
    const auto real = host.files.real_path(link);
    if (!real || toolkit.root.is_within(*real) || !is_program(host.files, *real / "bin" / toolkit.backend->name))
      continue;
    for (const Path& root : {link, *real}) {
      for (const char* part : {"", "bin", "include", "lib", "lib64", "targets/*/include", "targets/*/lib"}) {
        for (const Path& dir : glob(host.files, root, part)) add_once(dirs, dir);
      }
    }
  }
  return dirs;
}

// Lower is better.
using RankClass = std::tuple<bool, bool, bool, bool>;
using RankedKits = std::multimap<RankClass, Kit>;

RankClass rank_class(const Kit& kit) {
  return {kit.is_rejected(), kit.misses_a_pin, kit.has_broken_part(), has_caveat(kit)};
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
  const Pairing for_the_rest{pairing.host, inventory, wanted, pairing.project};
  enforce(row_of(Requirement::cmake), for_the_rest, kit);
  if (wanted.generator && !is_visual_studio(*wanted.generator))
    enforce(row_of(Requirement::generator), for_the_rest, kit);
  enforce(row_of(Requirement::with), for_the_rest, kit);
  std::erase_if(kit.findings, std::not_fn(&Finding::is_error));
  return map_to(kit.findings, [](const Finding& finding) { return finding.causing(Exit::unmet); });
}

void disambiguate_names(std::vector<Kit>& kits, unsigned jobs) {
  std::map<std::string, int> uses;
  for (const Kit& kit : kits) ++uses[kit.name];
  if (uses.size() == kits.size()) return;
  in_parallel(kits.size(), jobs, [&](std::size_t at) {
    Kit& kit = kits[at];
    if (uses.at(kit.name) == 1) return;
    kit.name += "-" + digest({kit.toolkit ? kit.toolkit->compiler.text() : "", kit.compiler.cxx.text()}, 4);
  });
}

// Chooses the rest of a kit for its toolkit and compiler, and lists every objection to it.
Kit completed(const Pairing& pairing, Kit kit) {
  const auto& toolkit = kit.toolkit;
  const Backend* backend = toolkit ? toolkit->backend : nullptr;
  kit.name = plain_name(kit);
  if (toolkit && toolkit->usable()) kit.architectures = backend->default_architectures(*toolkit, pairing.inventory.gpu);
  follow_frameworks(pairing, kit);
  if (toolkit && toolkit->usable()) kit.architectures = pairing.wanted.architectures.value_or(kit.architectures);
  kit.standard = pairing.wanted.standard.value_or(kit.standard);

  for (const RequirementRow& row : requirement_table()) {
    if (row.is_about_kit()) enforce(row, pairing, kit);
  }
  for (const auto& hazard : {check_path_characters(kit.compiler.cxx, PathRole::compiler, backend),
                             check_path_characters(toolkit ? toolkit->root : Path(), PathRole::toolkit, backend)}) {
    if (hazard) kit.findings.push_back(*hazard);
  }
  // That a kit was not asked for says more than whatever else is wrong with it.
  if (kit.misses_a_pin)
    std::ranges::stable_partition(kit.findings, [](const Finding& one) { return one.code == Code::requirement_unmet; });
  for (Finding& finding : kit.findings) finding.exit = Exit::unmet;  // nothing was tried, so nothing broke
  return kit;
}

}  // namespace

bool Pairing::is_without_cuda() const {
  return wanted.wants_no_cuda() || (inventory.toolkits.empty() && !wanted.needs_toolkit());
}

Kit Pairing::pair(const std::optional<Toolkit>& toolkit, const Compiler& compiler) const {
  const Paths foreign = toolkit && toolkit->usable() ? foreign_dirs(host, inventory, *toolkit) : Paths();
  return completed(*this, {.toolkit = toolkit, .compiler = compiler, .foreign_dirs = foreign});
}

std::vector<Kit> Pairing::all_kits() const {
  std::vector<std::optional<Toolkit>> toolkits(inventory.toolkits.begin(), inventory.toolkits.end());
  if (is_without_cuda()) toolkits = {std::nullopt};

  // Within a class, kits keep the inventory's order of toolkits, and then of compilers.
  std::vector<RankedKits> by_toolkit(toolkits.size());
  in_parallel(toolkits.size(), host.jobs, [&](std::size_t at) {
    const auto& toolkit = toolkits[at];
    const Paths foreign = toolkit && toolkit->usable() ? foreign_dirs(host, inventory, *toolkit) : Paths();
    for (const Compiler& compiler : inventory.compilers) {
      Kit kit = completed(*this, {.toolkit = toolkit, .compiler = compiler, .foreign_dirs = foreign});
      const RankClass rank = rank_class(kit);
      by_toolkit[at].emplace(rank, std::move(kit));
    }
  });
  RankedKits ranked;
  for (RankedKits& more : by_toolkit) ranked.merge(more);
  std::vector<Kit> kits;
  kits.reserve(ranked.size());
  while (!ranked.empty()) kits.push_back(std::move(ranked.extract(ranked.begin()).mapped()));
  disambiguate_names(kits, host.jobs);
  return kits;
}

Findings Pairing::why_no_kit(const std::vector<Kit>& kits) const {
  if (!kits.empty() && !kits.front().is_rejected()) return {};
  Findings causes = missing_installs(host, inventory, wanted, !is_without_cuda());
  if (!causes.empty()) append(causes, unmet_beside_the_pair(*this));
  if (!causes.empty() || kits.empty()) return causes;
  const auto errors_in = [&](const Kit& kit) {
    return std::tuple(kit.misses_a_pin, kit.has_broken_part(), std::ranges::count_if(kit.findings, &Finding::is_error));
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
