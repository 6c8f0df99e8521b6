#include "toolchains/kits/pairing.h"

#include <climits>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"
#include "toolchains/kits/choices.h"
#include "toolchains/kits/missing_installs.h"
#include "toolchains/kits/path_characters.h"
#include "toolchains/kits/pins.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

// Directories of other toolkits that find modules search by default, and would take mismatched libraries from.
Paths foreign_dirs(const Host& host, const Inventory& inventory, const std::optional<Toolkit>& chosen) {
  Paths dirs;
  if (host.is_windows() || !chosen || !chosen->usable()) return dirs;
  const Toolkit& toolkit = *chosen;
  // Some images make a system directory a link into their toolkit.
  for (const char* name : {"/usr/local/include", "/usr/local/lib", "/usr/local/lib64"}) {
    const Path real = resolve(host.files, host.path(name));
    const auto contains_it = [&](const Toolkit& other) {
      return other.root != toolkit.root && !other.is_in_system_dirs() && real.is_within(other.root);
    };
    if (real != host.path(name) && std::ranges::any_of(inventory.toolkits, contains_it))
      dirs.push_back(host.path(name));
  }
  for (const std::string& default_root : toolkit.backend->vendor->default_roots) {
    const Path link = host.path(default_root);
    const auto real = host.files.real_path(link);
    if (!real || toolkit.root.is_within(*real) || !is_program(host.files, *real / "bin" / toolkit.compiler.name()))
      continue;
    for (const Path& root : {link, *real}) {
      for (const char* part : {"", "bin", "include", "lib", "lib64", "targets/*/include", "targets/*/lib"}) {
        for (const Path& dir : glob(host.files, root, part)) add_once(dirs, dir);
      }
    }
  }
  return dirs;
}

// Kits are sorted by these faults, the worst first. A kit without a fault comes before one with it.
using RankClass = std::tuple<bool, bool, bool, std::ptrdiff_t, bool>;

RankClass rank_class(const Kit& kit) {
  return {kit.is_rejected(), kit.misses_a_pin, kit.has_broken_part(), unmet_needs(kit), has_caveat(kit)};
}

// A stable sort that moves each kit once. Kits are large, and there can be thousands.
void sort_by_rank(std::vector<Kit>& kits) {
  const std::vector<RankClass> ranks = map_to(kits, rank_class);
  std::vector<std::size_t> order(kits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return ranks[index]; });
  for (std::size_t start = 0; start < kits.size(); ++start) {
    if (order[start] == start) continue;
    Kit displaced = std::move(kits[start]);
    std::size_t at = start;
    for (; order[at] != start; at = std::exchange(order[at], at)) kits[at] = std::move(kits[order[at]]);
    order[at] = at;
    kits[at] = std::move(displaced);
  }
}

// Without a toolkit or a compiler there is no kit, but the other unmet requirements are still worth reporting.
Findings other_unmet_requirements(const Pairing& pairing) {
  const Inventory& inventory = pairing.inventory;
  Requirements wanted = pairing.wanted;
  Kit kit;
  const Toolkit* toolkit = first_where(inventory.toolkits, [&](const Toolkit& one) {
    return one.usable() && (!wanted.cuda || meets(pairing.host, one, *wanted.cuda));
  });
  if (toolkit != nullptr) kit.toolkit = *toolkit;
  if (toolkit == nullptr && wanted.libraries) {
    // Without a toolkit, skip the libraries that come with one, and check the others only by version.
    std::erase_if(*wanted.libraries, [&](const LibraryNeed& need) {
      const auto matches = [&](const Library& one) {
        return one.kind == need.kind && need.versions.holds(one.version);
      };
      return need.kind->is_part_of_toolkit() || std::ranges::any_of(inventory.libraries, matches);
    });
  }
  const Pairing remaining{pairing.host, pairing.installed, wanted, pairing.cmake_needs, {}, &pairing.backend};
  apply_to_kit(row_of(Requirement::cmake), remaining, kit);
  if (wanted.generator && !is_visual_studio(*wanted.generator))
    apply_to_kit(row_of(Requirement::generator), remaining, kit);
  apply_to_kit(row_of(Requirement::with), remaining, kit);
  std::erase_if(kit.findings, std::not_fn(&Finding::is_error));
  return map_to(kit.findings, [](const Finding& finding) { return finding.causing(Exit::unmet); });
}

// A toolkit or a compiler that is for another processor should not cost a kit its plain name.
bool lacks_target(const Kit& kit) {
  const auto is = [](const std::optional<Finding>& problem, Code code) { return problem && problem->code == code; };
  return (kit.toolkit && is(kit.toolkit->problem, Code::toolkit_target_missing)) ||
         is(kit.compiler.problem, Code::cross_compiler);
}

void disambiguate_names(std::vector<Kit>& kits, unsigned jobs) {
  std::map<std::string, int> uses;
  std::map<std::string, int> uses_with_target;
  for (const Kit& kit : kits) {
    ++uses[kit.name];
    uses_with_target[kit.name] += lacks_target(kit) ? 0 : 1;
  }
  if (uses.size() == kits.size()) return;
  in_parallel(kits.size(), jobs, [&](std::size_t at) {
    Kit& kit = kits[at];
    if ((lacks_target(kit) ? uses : uses_with_target).at(kit.name) == 1) return;
    kit.name = unique_name(kit);
  });
}

void narrow_default_architectures(const Pairing& pairing, Architectures& defaults) {
  for (const Preference& preference : pairing.preferences.list) {
    if (!preference.is_for_no_gpu || !pairing.inventory.gpu.gpus.empty()) continue;
    const auto is_default = [&](const Architecture& one) {
      return has(map_to(defaults, &Architecture::number), one.number);
    };
    defaults = filtered(preference.wanted.architectures.value_or(defaults), is_default);
    if (!defaults.empty()) defaults.back().ptx = true;
  }
  // The newer GPUs can compile the oldest one's PTX.
  if (pairing.preferences.single_architecture && defaults.size() > 1)
    defaults = {{.number = defaults.front().number, .gfx = defaults.front().gfx}};
}

// Chooses the rest of a kit for its toolkit and compiler, and adds a finding for each problem.
Kit complete_kit(const Pairing& pairing, Kit kit) {
  const auto& toolkit = kit.toolkit;
  const Backend* backend = toolkit ? toolkit->backend : nullptr;
  if (toolkit) backend->adapt_kit(pairing.host, kit);
  kit.name = plain_name(kit);
  if (toolkit && toolkit->usable()) kit.architectures = backend->default_architectures(*toolkit, pairing.inventory.gpu);
  follow_frameworks(pairing, kit);
  if (toolkit && toolkit->usable()) kit.architectures = pairing.wanted.architectures.value_or(kit.architectures);
  if (!pairing.wanted.architectures) narrow_default_architectures(pairing, kit.architectures);
  kit.standard = pairing.wanted.standard.value_or(kit.standard);

  for (const RequirementRow& row : requirement_table()) {
    if (row.is_about_kit()) apply_to_kit(row, pairing, kit);
  }
  for (const auto& hazard : {check_path_characters(kit.compiler.cxx, PathRole::compiler, backend),
                             check_path_characters(toolkit ? toolkit->root : Path(), PathRole::toolkit, backend)}) {
    if (hazard) kit.findings.push_back(*hazard);
  }
  // If a kit is not the one that the user asked for, say so before its other problems.
  if (kit.misses_a_pin)
    std::ranges::stable_partition(kit.findings, [](const Finding& one) { return one.code == Code::requirement_unmet; });
  for (Finding& finding : kit.findings) finding.exit = Exit::unmet;  // nothing was built, so nothing is broken
  return kit;
}

bool has_a_say(const Preference& preference, const Requirements& wanted, const Kit& kit) {
  const Requirements& preferred = preference.wanted;
  if (preferred.compiler) return kit.compiler.facts && kit.compiler.facts->family == preferred.compiler->family;
  if (preferred.standard) return !wanted.standard && *preferred.standard > kit.standard;
  return kit.toolkit && !preference.is_for_no_gpu && !(preferred.architectures && wanted.architectures);
}

// What kitprobe installed is in no directory that the loader knows, so only a kit that has it can run it.
bool are_own_installs(const std::vector<LibraryNeed>& needs, const Kit& kit) {
  return std::ranges::any_of(kit.libraries, [&](const Library& library) {
    const bool is_of_toolkit = kit.toolkit && library.toolkit == kit.toolkit->root;
    return has(map_to(needs, &LibraryNeed::kind), library.kind) &&
           (is_of_toolkit ? kit.toolkit->provenance : library.provenance).is_own_install();
  });
}

// A kit takes a preferred standard or list of architectures if it can, and a preferred library that kitprobe installed.
// Other preferences only judge it.
Kit complete_kit_as_preferred(const Pairing& pairing, Kit parts) {
  if (pairing.preferences.list.empty()) return complete_kit(pairing, std::move(parts));
  Kit kit = complete_kit(pairing, parts);
  if (kit.is_rejected()) return kit;
  Findings unmet;
  Pairing adopted = pairing;
  for (const Preference& preference : pairing.preferences.list) {
    if (!has_a_say(preference, adopted.wanted, kit)) continue;
    const RequirementRow& row = row_of(preference.requirement);
    Pairing trial = adopted;
    row.assign(trial.wanted, preference.wanted);
    Kit other = complete_kit(trial, parts);
    if (const Finding* obstacle = first_error(other.findings)) {
      Finding warning = general_finding(Code::project_need_unmet, obstacle->message);
      warning.message = fmt::format("The kit does not meet `{} {}`, which {} asks for.", row.flag.name,
                                    shell_quote(join(row.value.texts(preference.wanted), ",")),
                                    preference.wanted.origins.at(row.id).text);
      if (obstacle->code != Code::requirement_unmet) warning.fix = obstacle->fix;
      unmet.push_back(warning);
    } else if (preference.wanted.standard || preference.wanted.architectures) {
      adopted.wanted = trial.wanted;
      kit = std::move(other);
      kit.follows_preferences = true;
    } else if (const auto& needs = preference.wanted.libraries; needs && are_own_installs(*needs, other)) {
      adopted.wanted.libraries = adopted.wanted.libraries.value_or(std::vector<LibraryNeed>());
      append(*adopted.wanted.libraries, *needs);
      const bool followed = kit.follows_preferences;
      kit = complete_kit(adopted, parts);
      kit.follows_preferences = followed;
    }
  }
  append(kit.findings, unmet);
  return kit;
}

}  // namespace

Pairing::Pairing(const Host& machine, const Inventory& all, Requirements requirements, CmakeNeeds of_cmake,
                 Preferences preferred, const Backend* given)
    : host(machine),
      installed(all.for_processor(requirements.processor())),
      wanted(std::move(requirements)),
      cmake_needs(std::move(of_cmake)),
      preferences(std::move(preferred)),
      backend(given != nullptr ? *given : choose_backend(all, wanted, nullptr)),
      narrowed(&backend == &default_backend() ? nullptr
                                              : std::make_shared<const Inventory>(inventory_for(backend, installed))),
      inventory(narrowed ? *narrowed : installed) {}

bool Pairing::is_without_cuda() const {
  return wanted.wants_no_cuda() ||
         (!wanted.needs_toolkit() && (inventory.toolkits.empty() || why_system_has_no_toolkit(*this)));
}

Kit Pairing::pair(const std::optional<Toolkit>& toolkit, const Compiler& compiler) const {
  return complete_kit_as_preferred(
      *this, {.toolkit = toolkit, .compiler = compiler, .foreign_dirs = foreign_dirs(host, inventory, toolkit)});
}

Kit Pairing::pair_again(const Kit& kit) const {
  Kit again = pair(kit.toolkit, kit.compiler);
  again.name = kit.name;
  return again;
}

std::vector<Kit> Pairing::all_kits() const {
  std::vector<std::optional<Toolkit>> toolkits(inventory.toolkits.begin(), inventory.toolkits.end());
  if (is_without_cuda()) toolkits = {std::nullopt};

  // Kits of equal rank keep the inventory's order of toolkits, and then of compilers.
  const std::vector<Compiler>& compilers = inventory.compilers;
  std::vector<Kit> kits(toolkits.size() * compilers.size());
  in_parallel(toolkits.size(), host.jobs, [&](std::size_t at) {
    const auto& toolkit = toolkits[at];
    const Paths foreign = foreign_dirs(host, inventory, toolkit);
    for (std::size_t index = at * compilers.size(); const Compiler& compiler : compilers) {
      kits[index++] =
          complete_kit_as_preferred(*this, {.toolkit = toolkit, .compiler = compiler, .foreign_dirs = foreign});
    }
  });
  sort_by_rank(kits);
  disambiguate_names(kits, host.jobs);
  return kits;
}

Findings Pairing::why_no_kit(const std::vector<Kit>& kits) const {
  if (!kits.empty() && !kits.front().is_rejected()) return {};
  Findings causes = missing_installs(*this, !is_without_cuda());
  if (!causes.empty()) append(causes, other_unmet_requirements(*this));
  if (!causes.empty() || kits.empty()) return causes;
  if (wanted.kit_names &&
      std::ranges::none_of(kits, [&](const Kit& kit) { return is_named(kit, *wanted.kit_names); })) {
    const std::string& name = wanted.kit_names->front();
    return {wanted.with_origin({Code::requirement_unmet, fmt::format("There is no kit named {}.", name), "",
                                fmt::format("Did you mean {}? `kitprobe kits -v` lists them all.",
                                            nearest_word(name, map_to(kits, &Kit::name)))},
                               Requirement::kit)};
  }
  const auto errors_in = [&](const Kit& kit) {
    return std::tuple(kit.misses_a_pin, kit.has_broken_part(), std::ranges::count_if(kit.findings, &Finding::is_error));
  };
  const Kit& closest = *std::ranges::min_element(kits, {}, errors_in);
  return filtered(closest.findings, &Finding::is_error);
}

std::ptrdiff_t unmet_needs(const Kit& kit) {
  return std::ranges::count(kit.findings, Code::project_need_unmet, &Finding::code);
}

bool has_caveat(const Kit& kit) {
  const auto is_caveat = [](const Finding& finding) {
    // Missing oneDNN headers affect every kit alike, so they don't change the ranking.
    return (finding.severity == Severity::warning && finding.code != Code::onednn_macro_mismatch) ||
           finding.code == Code::filesystem_missing;
  };
  // A toolkit may fail to parse the libstdc++ of a GCC that is too new for it, even under a compiler that it accepts.
  const auto& facts = kit.compiler.facts;
  const bool library_is_past_limit = kit.toolkit && facts && facts->library == StandardLibrary::libstdcxx &&
                                     facts->library_release > kit.toolkit->limits.newest_gcc.value_or(INT_MAX);
  return std::ranges::any_of(kit.findings, is_caveat) || library_is_past_limit;
}

}  // namespace kitprobe
