#include "toolchains/kits/comparisons.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

Findings build_lacks(const std::string& needed, const std::string& found) {
  return {{Code::requirement_unmet, fmt::format("The requirements ask for {}.", needed),
           "the preset builds with " + found, "Change the preset or its toolchain file, or the requirements."}};
}

Findings machine_lacks(const std::string& needed, const std::string& found) {
  return {{Code::requirement_unmet, fmt::format("The requirements ask for {}.", needed), "found " + found,
           "Use a machine that has it, or change the requirements."}};
}

}  // namespace

Findings check_built_toolkit(const Requirements& wanted, const BuiltWith& built) {
  if (!wanted.cuda || !built.toolkit) return {};
  const Version& version = *built.toolkit;
  if (wanted.cuda->none ? version.empty() : !version.empty() && wanted.cuda->versions.holds(version)) return {};
  return build_lacks("CUDA " + wanted.cuda->text(), version.empty() ? "none" : version.text());
}

Findings check_built_compiler(const Requirements& wanted, const BuiltWith& built) {
  if (!wanted.compiler || !wanted.compiler->path.empty() || !built.compiler) return {};
  const auto [family, version] = *built.compiler;
  if (family == wanted.compiler->family && wanted.compiler->versions.holds(version)) return {};
  return build_lacks(wanted.compiler->text(), fmt::format("{} {}", name_of(family), version));
}

Findings check_built_architectures(const Requirements& wanted, const BuiltWith& built) {
  Findings unmet;
  for (const Architecture& one :
       wanted.wants_no_cuda() ? Architectures() : wanted.architectures.value_or(Architectures())) {
    const auto covers = [&](const Architecture& other) {
      return other.name() == one.name() && (one.machine_code ? other.machine_code : other.ptx);
    };
    if (std::ranges::any_of(built.architectures, covers)) continue;
    append(unmet, build_lacks("architecture " + one.text(),
                              built.architectures.empty() ? "none" : text_of(built.architectures, ",")));
  }
  return unmet;
}

Findings check_built_standard(const Requirements& wanted, const BuiltWith& built) {
  for (const std::string& standard : built.standards) {
    if (wanted.standard && parse_int(standard) != wanted.standard)
      return build_lacks(fmt::format("C++{}", *wanted.standard), "C++" + standard);
  }
  return {};
}

Findings check_built_libraries(const Requirements& wanted, const BuiltWith& built) {
  if (!wanted.libraries || !built.libraries) return {};
  Findings unmet;
  for (const LibraryNeed& need : *wanted.libraries) {
    const auto found = built.libraries->find(std::string(need.kind->name));
    const bool is_there = found != built.libraries->end();
    if (need.optional || (is_there && need.versions.holds(found->second))) continue;
    append(unmet, build_lacks(need.text(), is_there ? found->second.text() : "none"));
  }
  return unmet;
}

Findings check_built_generator(const Requirements& wanted, const BuiltWith& built) {
  const auto generator = parse_generator(built.generator);
  const bool any_year_will_do =
      wanted.generator == Generator::visual_studio && generator && is_visual_studio(*generator);
  if (!wanted.generator || wanted.generator == generator || any_year_will_do) return {};
  return build_lacks(std::string(name_of(*wanted.generator)), built.generator);
}

Findings check_gpu_is_there(const Requirements& wanted, const GpuSurvey& survey) {
  if (wanted.gpu != GpuMode::require || !survey.visible().empty()) return {};
  return {general_finding(Code::gpu_missing, "no device node, driver or PCI bus shows one")
              .saying("This machine has no GPU, so no kit can be proven.")};
}

Findings check_driver(const Requirements& wanted, const GpuSurvey& survey) {
  const Version& version = survey.driver_version;
  if (!wanted.driver || (!version.empty() && wanted.driver->holds(version))) return {};
  return machine_lacks("driver " + wanted.driver->text(), version.empty() ? "none" : version.text());
}

Findings check_gpu_count(const Requirements& wanted, const GpuSurvey& survey) {
  const auto found = std::ssize(survey.visible());
  const int least = wanted.gpu_count.value_or(0);
  return found >= least ? Findings()
                        : machine_lacks(fmt::format("{} GPU{}", least, least == 1 ? "" : "s"), std::to_string(found));
}

Findings check_gpu_name(const Requirements& wanted, const GpuSurvey& survey) {
  if (!wanted.gpu_name) return {};
  const std::string needed = "GPUs named " + *wanted.gpu_name;
  Findings unmet = survey.visible().empty() ? machine_lacks(needed, "none") : Findings();
  for (const Gpu& gpu : survey.visible()) {
    if (!contains(lowercase(gpu.name), lowercase(*wanted.gpu_name))) append(unmet, machine_lacks(needed, gpu.name));
  }
  return unmet;
}

Findings check_gpu_memory(const Requirements& wanted, const GpuSurvey& survey) {
  if (!wanted.gpu_memory_gib) return {};
  const std::string needed = fmt::format("{} GiB on each GPU", *wanted.gpu_memory_gib);
  Findings unmet = survey.visible().empty() ? machine_lacks(needed, "none") : Findings();
  for (const Gpu& gpu : survey.visible()) {
    const double gib = static_cast<double>(gpu.memory_bytes) / 0x1p30;
    if (gib < *wanted.gpu_memory_gib)
      append(unmet, machine_lacks(needed, fmt::format("{:.1f} GiB on {}", gib, gpu.name)));
  }
  return unmet;
}

}  // namespace kitprobe
