// An AMD GPU runs only code for its own architecture, or for a generic one that covers it. There is nothing like PTX.

#include <array>

#include "toolchains/backends/amd/amd.h"
#include "toolchains/base/format.h"

namespace kitprobe::amd {
namespace {

// Without features such as :xnack-.
std::string processor_of(const Architecture& architecture) {
  return std::string(before(architecture.gfx, ":"));
}

// As the runtime's isa.cpp has them. A GPU's name alone does not tell: gfx9-generic leaves out gfx908.
bool runs_on(const Architecture& built, const Architecture& gpu) {
  static const std::map<std::string, std::string_view> generic{
      {"gfx9-generic", "900 902 904 906 909 90c"},
      {"gfx9-4-generic", "942 950"},
      {"gfx10-1-generic", "1010 1011 1012 1013"},
      {"gfx10-3-generic", "1030 1031 1032 1033 1034 1035 1036"},
      {"gfx11-generic", "1100 1101 1102 1103 1150 1151 1152 1153"},
      {"gfx12-generic", "1200 1201"}};
  const std::string processor = processor_of(built);
  return processor == gpu.gfx ||
         (generic.contains(processor) && has(split(generic.at(processor), " "), gpu.gfx.substr(3)));
}

Architectures known_to(const Toolkit& toolkit) {
  return toolkit.facts ? toolkit.facts->architectures : Architectures();
}

// An empty list tells nothing, and the build decides.
bool knows(const Toolkit& toolkit, const Architecture& architecture) {
  const Architectures known = known_to(toolkit);
  return known.empty() || has(map_to(known, &Architecture::gfx), processor_of(architecture));
}

}  // namespace

// With no GPU: the first GPU of each generation that ROCm supports.
Architectures default_architectures(const Toolkit& toolkit, const GpuSurvey& survey) {
  const std::vector<Gpu> gpus = survey.to_build_for();
  if (!gpus.empty()) return normalized(map_to(gpus, [](const Gpu& gpu) { return gpu.gfx.value_or(Architecture()); }));
  return filtered(map_to(std::array{90010, 90402, 100300, 110000, 120001}, Architecture::of_gfx_number),
                  [&](const Architecture& one) { return knows(toolkit, one); });
}

// `all` and `all-major` are words of nvcc's.
Architectures architecture_set(const Toolkit& toolkit, ArchitectureSet set, const GpuSurvey& survey) {
  return set == ArchitectureSet::native && !survey.to_build_for().empty() ? default_architectures(toolkit, survey)
                                                                          : Architectures();
}

Findings check_architectures(const Toolkit& toolkit, const Architectures& architectures, const GpuSurvey& survey) {
  Findings found;
  for (const Architecture& one : architectures) {
    if (knows(toolkit, one)) continue;
    const bool is_of_gpu = has(map_to(survey.visible(), &Gpu::gfx), std::optional(one));
    found.push_back({Code::arch_too_new, fmt::format("{} does not know {}.", toolkit.label(), one.gfx),
                     "its device libraries are for " + text_of(known_to(toolkit), ", "),
                     is_of_gpu ? "Use a newer ROCm, or leave that GPU out with ROCR_VISIBLE_DEVICES."
                               : "Use a newer ROCm, or change `--arch`."});
  }
  for (const Gpu& gpu : found.empty() ? survey.visible() : std::vector<Gpu>()) {
    const auto suits = [&](const Architecture& one) { return runs_on(one, *gpu.gfx); };
    if (!gpu.gfx || std::ranges::any_of(architectures, suits)) continue;
    add_once(found, {Code::hip_no_code_for_gpu, fmt::format("The kit builds no code that {} can run.", gpu.name),
                     fmt::format("it is {}; the kit builds {}", gpu.gfx->gfx, text_of(architectures, ",")),
                     fmt::format("Add {} to `--arch`.", gpu.gfx->gfx)});
  }
  return found;
}

}  // namespace kitprobe::amd
