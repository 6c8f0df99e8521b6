#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe::nvidia {
namespace {

constexpr int turing = 75;

// Oldest first.
const Architectures& known_to(const Toolkit& toolkit) {
  static const Architectures none;
  return toolkit.facts ? toolkit.facts->architectures : none;
}

Architectures general_ones(const Toolkit& toolkit) {
  return filtered(known_to(toolkit), [](const Architecture& one) { return one.reach == Architecture::Reach::general; });
}

// Machine code for X.0 runs on every X.y, so one entry covers a generation.
Architectures one_for_each_generation(const Toolkit& toolkit) {
  Architectures chosen = general_ones(toolkit);
  if (!chosen.empty() && chosen.back().number < turing) return {chosen.back()};
  std::erase_if(chosen, [](const Architecture& one) {
    return one.number != turing && (one.number < turing || one.number % 10 != 0 || one.is_embedded());
  });
  for (Architecture& one : chosen) one.ptx = &one == &chosen.back();
  return chosen;
}

// From Xavier on, which is the oldest that a toolkit with C++17 runs on.
Architectures one_for_each_jetson(const Toolkit& toolkit) {
  Architectures chosen =
      filtered(general_ones(toolkit), [](const Architecture& one) { return one.is_embedded() && one.number >= 72; });
  for (Architecture& one : chosen) one.ptx = &one == &chosen.back();
  return chosen;
}

Architecture nearest_to(const Toolkit& toolkit, const Version& gpu) {
  Architecture nearest = Architecture::of(gpu);  // check_architectures reports it if it was dropped
  for (const Architecture& known : general_ones(toolkit)) {
    if (known.capability() == gpu || (!known.is_embedded() && known.capability() < gpu)) nearest = known;
  }
  return nearest;
}

std::optional<Finding> check_gpu(const Toolkit& toolkit, const Architectures& architectures, const GpuSurvey& survey,
                                 const Gpu& gpu) {
  const Version& capability = gpu.compute_capability;
  const auto has_machine_code = [&](const Architecture& one) { return one.has_machine_code_for(capability); };
  if (std::ranges::any_of(architectures, has_machine_code)) return std::nullopt;
  const std::string own = Architecture::of(capability).name();
  const bool toolkit_knows_it = has_machine_code(nearest_to(toolkit, capability));
  const std::string evidence =
      fmt::format("{} is sm_{}; the kit builds {}", gpu.name, own, text_of(architectures, ","));
  const std::string narrower = toolkit.facts ? toolkit.facts->narrowed_by : "";
  const std::string fix =
      toolkit_knows_it ? fmt::format("Add {} to `--arch`.", own)
                       : "Install a newer " +
                             (narrower.empty() ? "toolkit." : "toolkit, or a newer compiler than " + narrower + ".");
  if (std::ranges::none_of(architectures, [&](const auto& one) { return one.has_ptx_for(capability); })) {
    return Finding{Code::no_kernel_image, fmt::format("The kit builds no code that {} can run.", gpu.name), evidence,
                   fix};
  }
  if (toolkit.release() > survey.api_version) {
    return Finding{Code::ptx_too_new,
                   fmt::format("{} would get only PTX from {}, and the driver compiles that of {} at most.", gpu.name,
                               toolkit.label(), survey.api_version),
                   evidence, fix};
  }
  if (toolkit_knows_it) return std::nullopt;  // the user chose PTX
  return Finding{Code::arch_too_new,
                 fmt::format("{} is older than {}, which must compile each program's PTX as it starts.",
                             toolkit.label(), gpu.name),
                 evidence, fix, Severity::warning};
}

bool has_dropped(const Toolkit& toolkit, const Architecture& architecture) {
  const Architectures& known = known_to(toolkit);
  const bool was_renamed = architecture.number == 101 && has(map_to(known, &Architecture::number), 110);  // Jetson Thor
  return !known.empty() && (architecture.number < known.front().number || was_renamed);
}

// No list of architectures helps a GPU that the toolkit has dropped.
Findings check_dropped_gpus(const Toolkit& toolkit, const GpuSurvey& survey) {
  const auto is_dropped = [&](const Gpu& gpu) {
    return has_dropped(toolkit, Architecture::of(gpu.compute_capability));
  };
  const Strings others = map_to(filtered(survey.visible(), std::not_fn(is_dropped)), &Gpu::uuid);
  Findings found;
  for (const Gpu& gpu : filtered(survey.visible(), is_dropped)) {
    const int number = Architecture::of(gpu.compute_capability).number;
    std::string fix = "Use an older toolkit";
    for (const auto& [first_kept, last_toolkit] :
         {std::pair(75, "12.9"), std::pair(50, "11.8"), std::pair(35, "10.2")}) {
      if (number < first_kept) fix = fmt::format("Use CUDA {} or older", last_toolkit);
    }
    if (!others.empty()) fix += ", or leave that GPU out with CUDA_VISIBLE_DEVICES=" + join(others, ",");
    add_once(found, {Code::arch_removed, fmt::format("{} has dropped sm_{}.", toolkit.label(), number),
                     fmt::format("{} is sm_{}", gpu.name, number), fix + "."});
  }
  return found;
}

// nvcc refuses machine code for both 100 and 100f, since it gives them one name.
Findings check_family_twins(const Architectures& architectures) {
  Findings found;
  for (const Architecture& family : architectures) {
    const auto is_twin = [&](const Architecture& other) {
      return other.number == family.number && other.reach == Architecture::Reach::general && other.machine_code;
    };
    if (family.reach != Architecture::Reach::family || !family.machine_code ||
        std::ranges::none_of(architectures, is_twin))
      continue;
    found.push_back(
        {Code::requirement_unmet,
         fmt::format("nvcc cannot build machine code for both {} and {}.", family.number, family.name()),
         "the kit builds " + text_of(architectures, ","),
         fmt::format("Drop {0} from `--arch`, or keep only its PTX with {0}-virtual: {1} runs on the same GPUs.",
                     family.number, family.name())});
  }
  return found;
}

Findings check_known_to_toolkit(const Toolkit& toolkit, const Architectures& architectures) {
  const Architectures& known = known_to(toolkit);
  Findings found;
  for (const Architecture& wanted : architectures) {
    const auto is_it = [&](const Architecture& one) {
      return one.number == wanted.number && one.reach == wanted.reach;
    };
    if (known.empty() || std::ranges::any_of(known, is_it)) continue;
    const Strings names = map_to(known, &Architecture::name);
    const bool dropped = has_dropped(toolkit, wanted);
    const std::string compiler = dropped || !toolkit.facts ? "" : toolkit.facts->narrowed_by;
    found.push_back({dropped ? Code::arch_removed : Code::arch_too_new,
                     fmt::format("{}{} {} sm_{}.", toolkit.label(), compiler.empty() ? "" : " with " + compiler,
                                 dropped ? "has dropped" : "does not know", wanted.name()),
                     (compiler.empty() ? "`nvcc --help` lists " : "both know ") + join(names, ", "),
                     fmt::format("Use {} toolkit{}, or change `--arch`.", dropped ? "an older" : "a newer",
                                 compiler.empty() ? "" : " or compiler")});
  }
  return found;
}

}  // namespace

Architectures default_architectures(const Toolkit& toolkit, const GpuSurvey& survey) {
  const std::vector<Gpu> gpus = survey.to_build_for();
  if (gpus.empty()) return is_for_jetson(toolkit) ? one_for_each_jetson(toolkit) : one_for_each_generation(toolkit);
  return normalized(map_to(gpus, [&](const Gpu& gpu) { return nearest_to(toolkit, gpu.compute_capability); }));
}

// As in nvcc, the newest major version also gets PTX.
Architectures architecture_set(const Toolkit& toolkit, ArchitectureSet set, const GpuSurvey& survey) {
  if (set == ArchitectureSet::native)
    return survey.to_build_for().empty() ? Architectures() : default_architectures(toolkit, survey);
  const Architectures all = general_ones(toolkit);
  Architectures chosen;
  for (Architecture one : all) {
    const int major = one.capability().major();
    const bool starts_major = chosen.empty() || chosen.back().capability().major() != major;
    one.ptx = starts_major && major == all.back().capability().major();
    if (starts_major || set == ArchitectureSet::all) chosen.push_back(one);
  }
  return chosen;
}

Findings check_architectures(const Toolkit& toolkit, const Architectures& architectures, const GpuSurvey& survey) {
  Findings found = check_dropped_gpus(toolkit, survey);
  if (found.empty()) found = check_known_to_toolkit(toolkit, architectures);
  if (found.empty()) found = check_family_twins(architectures);
  if (!found.empty()) return found;
  found = check_target_dir(toolkit, architectures);
  if (survey.visible().empty()) return found;
  if (toolkit.version().major() > survey.api_version.major()) {
    return {{Code::driver_too_old,
             fmt::format("{} needs a newer driver than this one, which implements CUDA {}.", toolkit.label(),
                         survey.api_version),
             fmt::format("driver {}, {}", survey.driver_version, survey.driver_library),
             fmt::format("Update the driver, or use `--cuda {}`.", survey.api_version.major())}};
  }
  for (const Gpu& gpu : survey.visible()) {
    if (const auto finding = check_gpu(toolkit, architectures, survey, gpu)) add_once(found, *finding);
  }
  return found;
}

std::vector<CmakeFeature> cmake_features(const Kit& kit) {
  std::vector<CmakeFeature> features;
  for (const Architecture& architecture : kit.architectures) {
    if (architecture.reach == Architecture::Reach::general) continue;
    const std::string reason = "Architecture " + architecture.name();
    if (architecture.reach == Architecture::Reach::exact) features.push_back({{3, 25}, reason});
    if (architecture.reach == Architecture::Reach::family) features.push_back({{3, 31, 8}, reason, {4, 0, 2}});
  }
  if (kit.standard == 20) features.push_back({{3, 25, 2}, "C++20 in CUDA sources"});
  if (kit.standard == 23) features.push_back({{4, 4}, "C++23 in CUDA sources"});
  return features;
}

}  // namespace kitprobe::nvidia
