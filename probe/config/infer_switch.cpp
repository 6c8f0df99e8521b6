// Finds the option that switches a project's CUDA on: the one with which a reading gets furthest toward it.

#include "probe/config/option_names.h"
#include "probe/config/project_readings.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::size_t most_switches = 4;

// The value that would switch CUDA on, if the variable looks like such a switch or is a choice with CUDA in it.
std::optional<std::string> value_for_gpu(const ProjectVariable& variable, const Backend& backend) {
  for (const std::string& word : backend.cmake_model.words) {
    if (word != backend.language && !names_gpu_switch(variable.name, backend)) break;
    const auto is_word = [&](const std::string& text) { return uppercase(text) == word; };
    if (const std::string* choice = first_where(variable.choices, is_word))
      return is_word(variable.value) ? std::nullopt : std::optional(*choice);
  }
  if (!variable.choices.empty() && std::ranges::none_of(variable.choices, listfile::is_on)) return std::nullopt;
  if (names_gpu_switch(variable.name, backend) && listfile::is_off(variable.value)) return "ON";
  return std::nullopt;
}

// The likeliest first: declared ones, and those that name the language.
Needs possible_switches(const ProjectReadings& project, const ProjectFacts& facts) {
  const Backend& backend = *project.usual_kit.backend;
  std::multimap<std::tuple<bool, bool, std::size_t>, Need> ranked;
  for (const ProjectVariable& variable : facts.variables) {
    const auto value = project.is_set(variable.name) ? std::nullopt : value_for_gpu(variable, backend);
    if (!value) continue;
    const bool names_language = contains(uppercase(variable.name + *value), backend.language);
    ranked.emplace(std::tuple(!variable.is_declared, !names_language, words_of(variable.name).size()),
                   option_need(variable, *value, variable.is_declared));
  }
  Needs switches = map_to(ranked, [](const auto& entry) { return entry.second; });
  switches.resize(std::min(switches.size(), most_switches));
  return switches;
}

// Another option must not be used to get round that.
bool was_switched_off(const ProjectReadings& project) {
  return std::ranges::any_of(project.facts.variables, [&](const ProjectVariable& variable) {
    const auto value =
        project.is_set(variable.name) ? value_for_gpu(variable, *project.usual_kit.backend) : std::nullopt;
    if (!value) return false;
    const std::string& given = project.options.at(variable.name);
    return *value == "ON" ? listfile::is_off(given) : uppercase(given) != uppercase(*value);
  });
}

}  // namespace

void find_gpu_switch(ProjectReadings& project) {
  if (was_switched_off(project)) return;
  const auto progress = [](const ProjectFacts& facts) { return std::pair(facts.gpu_use, facts.certain_gpu_use); };
  const Needs candidates = possible_switches(project, project.facts);
  ProjectFacts& best = project.facts;
  Needs chosen;
  const auto try_switches = [&](const Needs& switches) {
    ProjectFacts facts = project.read(project.usual_kit, switches);
    if (progress(facts) > progress(best)) std::tie(best, chosen) = std::pair(facts, switches);
    return facts;
  };
  for (const Need& first : candidates) {
    if (!chosen.empty() && best.gpu_use == GpuUse::has_sources) break;
    // One option may only bring up a second, such as the choice among GPU back ends.
    const Needs further = possible_switches(project, try_switches({first}));
    const Need* second = first_where(further, [&](const Need& one) {
      return one.is_certain && !has(map_to(candidates, &Need::value), one.value());
    });
    if (second != nullptr && best.gpu_use != GpuUse::has_sources) try_switches({first, *second});
  }

  for (const Need& need : chosen) project.settle({need.what, need.file, need.line});
  if (chosen.empty() && best.gpu_use < GpuUse::enables_language && !candidates.empty() && candidates[0].is_certain)
    project.settle({candidates[0].what, candidates[0].file, candidates[0].line, false});
}

}  // namespace kitprobe
