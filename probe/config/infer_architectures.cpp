// Finds what makes a project build for the kit's architectures, where CMake's own variable does not.

#include "presets/architecture_macros.h"
#include "probe/config/option_names.h"
#include "probe/config/project_readings.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::size_t most_architecture_options = 4;
constexpr std::size_t cost_of_a_missing_one = 100;

// How far a reading is from building for `wanted` and nothing else.
std::size_t distance(const ProjectFacts& facts, const Architectures& wanted) {
  const auto numbers = [](const Architectures& list) { return map_to(list, &Architecture::number); };
  const std::vector<int> built = numbers(facts.architectures.known);
  std::size_t sum = facts.architectures.has_unknown ? 1 : 0;
  for (const int number : built) sum += has(numbers(wanted), number) ? 0U : 1U;
  for (const int number : numbers(wanted)) sum += has(built, number) ? 0 : cost_of_a_missing_one;
  return sum;
}

std::size_t distance_with(ProjectReadings& project, const Architectures& wanted, const Needs& options = {}) {
  AssumedKit kit = project.usual_kit;
  kit.architectures = wanted;
  return distance(project.read(kit, options), wanted);
}

// The macro with which this variable brings the project closer to the kit's architectures, and the distance then.
std::optional<std::pair<std::string, std::size_t>> working_macro(ProjectReadings& project,
                                                                 const ProjectVariable& variable) {
  const Architectures& both = project.usual_kit.architectures;
  const Architectures one{both.back()};
  const std::size_t to_beat = std::min(distance(project.facts, both), cost_of_a_missing_one);
  for (const ArchitectureSpelling& spelling :
       likely_spellings(variable.value + " " + variable.help, *project.usual_kit.backend)) {
    const std::string single = architecture_macro(spelling, single_architecture_suffix);
    const std::size_t with_one = distance_with(project, one, {option_need(variable, single)});
    if (with_one >= to_beat) continue;
    for (const ArchitectureSeparator& separator : architecture_separators) {
      const std::string macro = architecture_macro(spelling, separator.suffix);
      if (distance_with(project, both, {option_need(variable, macro)}) <= with_one) return std::pair(macro, with_one);
    }
    return std::pair(single, with_one);
  }
  return std::nullopt;
}

// Some projects have a switch for each architecture, and take only one.
bool find_switch_per_architecture(ProjectReadings& project) {
  const ArchitectureSpelling& by_name = project.usual_kit.backend->cmake_model.spellings.back();
  const std::string ending = by_name.spell(project.usual_kit.architectures.back());
  const ProjectVariable* example = first_where(project.facts.variables, [&](const ProjectVariable& variable) {
    return variable.is_declared && variable.name.ends_with("_" + ending);
  });
  if (example == nullptr) return false;
  const std::string prefix = example->name.substr(0, example->name.size() - ending.size());
  const auto is_such_a_switch = [&](const auto& entry) {
    const std::string& name = entry.first;
    return name.starts_with(prefix) && (takes_single_architecture(name) ||
                                        Architecture::parse(name.substr(name.find_last_not_of("0123456789") + 1)) ||
                                        Architecture::parse(name.substr(name.rfind('_') + 1)));
  };
  if (std::ranges::none_of(project.options, is_such_a_switch))
    project.settle(
        option_need({prefix + architecture_macro(by_name, single_architecture_suffix), example->place}, "ON"));
  return true;
}

bool is_about_gpus(const ProjectVariable& variable, const Backend& backend) {
  const Strings words = words_of(variable.name + " " + variable.help);
  return std::ranges::find_first_of(words, backend.cmake_model.words) != words.end() || has(words, "SM") ||
         has(words, uppercase(backend.compiler_name));
}

// The likeliest first.
std::vector<ProjectVariable> possible_variables(const ProjectReadings& project) {
  const Variables of_preset = assumed_preset(project.usual_kit);
  auto variables = filtered(project.facts.variables, [&](const ProjectVariable& variable) {
    const bool is_switch = listfile::is_on(variable.value) && !parse_int(variable.value);
    return names_architectures(variable.name, *project.usual_kit.backend) && !variable.name.starts_with("ENV{") &&
           !is_switch && !of_preset.contains(variable.name);
  });
  std::ranges::stable_partition(variables,
                                [&](const auto& one) { return is_about_gpus(one, *project.usual_kit.backend); });
  variables.resize(std::min(variables.size(), most_architecture_options));
  return variables;
}

Need architectures_need(const ProjectReadings& project, const Architectures& list) {
  const listfile::Place& place = project.facts.architectures.place;
  return need_of(project.host(), Requirement::arch, text_of(list, ","), place.file, place.line);
}

// Old code cannot read `-real`, or a number of three digits. With a GPU, a kit has neither unless it must.
void find_list_without_gpus(ProjectReadings& project, std::size_t usual_distance) {
  const std::vector<Architectures>& lists = project.usual_kit.backend->cmake_model.lists_without_gpus;
  if (lists.empty() || project.facts.architectures.place.file.empty()) return;  // it never touches them
  const Architectures* working =
      first_where(lists, [&](const Architectures& list) { return distance_with(project, list) <= usual_distance; });
  if (working == nullptr || working == lists.data()) return;
  Need need = architectures_need(project, *working);
  std::get<Preference>(need.what).is_for_no_gpu = true;
  project.settle(need);
}

// Where the project's list is fixed, it is the kit that should follow, unless the list depends on the toolkit.
void follow_fixed_list(ProjectReadings& project) {
  const auto& [known, has_unknown, place] = project.facts.architectures;
  if (known.empty() || has_unknown || place.file.empty()) return;
  AssumedKit other = project.usual_kit;
  other.toolkit_version = other.backend->cmake_model.next_assumed_version;
  other.architectures = {other.architectures.front()};
  const Architectures with_other = project.read(other).architectures.known;
  const Architectures common = filtered(known, [&](const Architecture& one) { return has(with_other, one); });
  Need need = architectures_need(project, common.empty() ? known : common);
  need.is_certain = with_other == known;
  project.settle(need);
}

}  // namespace

void find_architecture_needs(ProjectReadings& project) {
  if (find_switch_per_architecture(project)) return;
  if (distance(project.facts, project.usual_kit.architectures) == 0) return find_list_without_gpus(project, 0);
  const std::vector<ProjectVariable> variables = possible_variables(project);
  if (std::ranges::any_of(variables, [&](const ProjectVariable& one) { return project.is_set(one.name); })) return;
  for (const ProjectVariable& variable : variables) {
    const auto found = working_macro(project, variable);
    if (!found) continue;
    project.settle(option_need(variable, found->first));
    if (!takes_single_architecture(found->first)) find_list_without_gpus(project, found->second);
    return;
  }

  const Backend& backend = *project.usual_kit.backend;
  if (variables.empty() || !variables[0].is_declared || !is_about_gpus(variables[0], backend))
    return follow_fixed_list(project);
  const ArchitectureSpelling spelling = likely_spellings(variables[0].value + " " + variables[0].help, backend).front();
  project.settle(option_need(variables[0], architecture_macro(spelling, ""), false));
}

}  // namespace kitprobe
