#include "probe/config/infer.h"

#include "presets/architecture_macros.h"
#include "probe/config/project_readings.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// With these, the largest projects are read in a fraction of a second, and no file can make it take much longer.
constexpr std::size_t steps_of_one_reading = 30'000;
constexpr std::size_t steps_of_all_readings = 400'000;

// Of several limits on one tool, only the tightest at each end says anything.
bool is_implied_by(const Need& need, const Need& other) {
  const std::string text = need.value();
  const std::string other_text = other.value();
  if (need.key() != other.key() || (need.is_certain && !other.is_certain)) return false;
  if (text == other_text) return need.is_certain != other.is_certain;
  const std::size_t digits = std::min(text.find_first_of("0123456789"), text.size());
  if (!other_text.starts_with(text.substr(0, digits))) return false;
  const auto version = Version::parse(text.substr(digits));
  const auto other_version = Version::parse(other_text.substr(digits));
  if (!version || !other_version) return false;
  if (*version == *other_version) return other_text.size() < text.size();
  return contains(text, ">") ? *other_version > *version : contains(text, "<") && *other_version < *version;
}

}  // namespace

ProjectReadings::ProjectReadings(const Host& host, const Path& dir, Variables given, const Backend& backend)
    : options(std::move(given)), sources_(host, dir) {
  usual_kit = {&backend, backend.cmake_model.assumed_version, host.is_windows() ? Family::msvc : Family::gcc,
               backend.cmake_model.assumed_architectures};
  facts = read(usual_kit);
}

ProjectFacts ProjectReadings::read(const AssumedKit& kit, const Needs& more) {
  if (steps_ >= steps_of_all_readings) return {};
  Variables cache;
  const auto add = [&](const std::string& name, const std::string& value) {
    cache[expand_architectures(name, *kit.backend, kit.architectures)] =
        expand_architectures(value, *kit.backend, kit.architectures);
  };
  for (const auto& [name, value] : options) add(name, value);
  for (const Need& need : more) add(need.option()->name, need.option()->value);
  ProjectFacts found = read_facts(sources_, kit, cache, steps_of_one_reading);
  steps_ += found.steps;
  return found;
}

void ProjectReadings::settle(const Need& need) {
  needs.push_back(need);
  if (need.is_certain && need.option() != nullptr) options[need.option()->name] = need.option()->value;
}

Need option_need(const ProjectVariable& variable, std::string value, bool is_certain) {
  return {NeededOption{variable.name, std::move(value)}, variable.place.file, variable.place.line, is_certain};
}

Needs infer_needs(const Host& host, const Path& dir, const Variables& given, const Backend& backend) {
  if (backend.language.empty() || !exists(host.files, dir / "CMakeLists.txt")) return {};
  ProjectReadings project(host, dir, given, backend);
  if (project.facts.certain_gpu_use != GpuUse::has_sources) find_gpu_switch(project);
  Needs of_tools = project.facts.needs;
  if (AssumedKit with_clang = project.usual_kit; !host.is_windows()) {
    with_clang.compiler = Family::clang;
    append(of_tools, filtered(project.read(with_clang).needs, [](const Need& one) { return one.key() == "compiler"; }));
  }
  if (project.facts.gpu_use != GpuUse::none) find_architecture_needs(project);

  std::ranges::stable_sort(of_tools, {}, [](const Need& need) { return std::get<Preference>(need.what).requirement; });
  for (const Need& need : of_tools) {
    const auto implies_it = [&](const Need& other) { return is_implied_by(need, other); };
    if (std::ranges::none_of(of_tools, implies_it)) project.settle(need);
  }
  for (Need& need : project.needs) need.language = needs_language_of(backend);
  return project.needs;
}

}  // namespace kitprobe
