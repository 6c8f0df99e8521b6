#include "probe/config/project_facts.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/libraries/detect.h"

namespace kitprobe {
namespace {

using listfile::Arguments;
using listfile::is_known;
using listfile::Place;
using listfile::Step;

// The library that a word such as CUDA::cublas_static, -lcublas or /lib/libcublas.so links.
const LibraryKind* library_in(std::string_view word) {
  std::string name = lowercase(before(word.substr(word.find_last_of("/:") + 1), "."));
  std::erase(name, listfile::unknown[0]);
  std::string_view stem = before(before(name, "_static"), "lt");  // cublasLt comes with cublas
  for (const std::string_view prefix : {"-l", "lib"}) stem.remove_prefix(stem.starts_with(prefix) ? prefix.size() : 0);
  return first_where(library_kinds(), [&](const LibraryKind& kind) {
    return kind.needs_toolkit() && (stem == kind.name || stem == kind.file_stem);
  });
}

// The flags in a text, without the generator expressions and prefixes around them.
Strings flags_in(std::string_view text) {
  return map_to(split(text, " ;>"),
                [](std::string_view word) { return std::string(word.substr(word.rfind(':') + 1)); });
}

class Observer {
 public:
  Observer(const Host& host, const AssumedKit& kit) : host_(host), kit_(kit) {}

  void observe(const Step& step) {
    const std::string& name = step.name;
    const Arguments& words = step.arguments;
    if (name == "set") return on_set(step);
    if (name == "option") return declare(step, words[1]);
    if (name == "find_package") return on_find_package(step);
    if ((name == "project" || name == "enable_language") &&
        has(words.range(name == "project" ? 1 : 0), backend_.language))
      return reach(GpuUse::enables_language, step);
    if (name == "add_library" || name == "add_executable" || name == "target_sources") return on_sources(step);
    if (name == "set_property" || name == "set_target_properties" || name == "set_source_files_properties")
      return on_properties(step);
    if (name == "target_link_libraries" || name == "link_libraries") return on_link(step, words.range(name[0] == 't'));
    if (name == "target_compile_options" || name == "add_compile_options") return on_flags(words.list(0));
    for (const std::string& word : name == "target_compile_features" ? words.all : Strings())
      on_standard(step, uppercase(before(word, "_std_")), after(word, "_std_").value_or(""), false);
  }

  ProjectFacts conclude(const listfile::Reading& reading) {
    for (const listfile::VersionLimit& limit : reading.limits) {
      const bool is_of_toolkit = limit.assumed == kit_.toolkit_version;
      add_need(is_of_toolkit ? Requirement::cuda : Requirement::compiler,
               is_of_toolkit ? limit.condition : fmt::format("{}@{}", name_of(kit_.compiler), limit.condition),
               limit.place, limit.is_certain);
    }
    if (const auto& [rank, place] = standard_; has(std::array{17, 20, 23}, std::get<int>(rank)))
      add_need(Requirement::standard, std::to_string(std::get<int>(rank)), place, std::get<0>(rank));
    for (const auto& [name, place] : std::map(reading.read_while_unset.begin(), reading.read_while_unset.end())) {
      if (!declared_.contains(name) && !internal_.contains(name) && !place.file.empty())
        facts_.variables.push_back({name, place});
    }
    // Where no source for the GPU could be seen, any target may have one.
    const bool any_has_sources =
        std::ranges::any_of(targets_, [](const auto& entry) { return entry.second.has_gpu_sources; });
    for (const auto& [name, target] : targets_) {
      if (target.has_gpu_sources || !any_has_sources) add_architectures(target.architectures);
    }
    facts_.architectures.known = normalized(facts_.architectures.known);
    facts_.steps = reading.steps;
    return facts_;
  }

 private:
  struct Target {
    std::string architectures;
    bool has_gpu_sources = false;
  };

  void reach(GpuUse use, const Step& step) {
    facts_.gpu_use = std::max(facts_.gpu_use, use);
    if (step.is_certain) facts_.certain_gpu_use = std::max(facts_.certain_gpu_use, use);
  }

  void add_need(Requirement requirement, const std::string& text, const Place& place, bool is_certain) {
    if (!seen_needs_.emplace(text, is_certain).second) return;
    facts_.needs.push_back(need_of(host_, requirement, text, place.file, place.line));
    facts_.needs.back().is_certain = is_certain;
  }

  void declare(const Step& step, const std::string& help) {
    const Arguments& words = step.arguments;
    if (!is_known(words[0]) || !declared_.try_emplace(words[0], facts_.variables.size()).second) return;
    const std::string value = step.name == "option" ? words[2] : words.list(1, words.find("CACHE"));
    facts_.variables.push_back({words[0], step.state.place, true, value, help});
  }

  void on_set(const Step& step) {
    const Arguments& words = step.arguments;
    const std::string& name = words[0];
    if (words.after("CACHE") == "INTERNAL") internal_.insert(name);
    if (words.has("CACHE") && !internal_.contains(name)) declare(step, words[words.find("CACHE") + 2]);
    if (name == architectures_variable_ || name == flags_variable_ || name == backend_.legacy_flags_variable)
      facts_.architectures.place = step.state.place;
    // Kokkos compiles C++ sources for the GPU, by a flag.
    if (has(words.all, "-x" + lowercase(backend_.language))) reach(GpuUse::finds_toolkit, step);
    if (name.starts_with("CMAKE_") && name.ends_with("_STANDARD"))
      on_standard(step, before(std::string_view(name).substr(6), "_"), words[1], true);
  }

  // What holds for the GPU's sources and for the whole project says most. Among equals, the highest is needed.
  void on_standard(const Step& step, std::string_view language, std::string_view text, bool is_for_all) {
    const int year = parse_int(text).value_or(98);
    if (year == 98 || (language != "CXX" && language != backend_.language)) return;
    const std::tuple rank(step.is_certain, language != "CXX", is_for_all, year);
    if (rank > standard_.first) standard_ = {rank, step.state.place};
  }

  void on_find_package(const Step& step) {
    const Arguments& words = step.arguments;
    if (words[0] != backend_.vendor->cmake_package && uppercase(words[0]) != backend_.language) {
      if (words.has("REQUIRED")) on_link(step, {words[0]});
      return;
    }
    reach(GpuUse::finds_toolkit, step);
    const auto version = Version::parse(before(words[1], "..."));
    if (version && backend_.language == default_backend().language && !words[1].starts_with(kit_.toolkit_version))
      add_need(Requirement::cuda, (words.has("EXACT") ? "" : ">=") + version->text(), step.state.place,
               step.is_certain);
  }

  void on_sources(const Step& step) {
    const Arguments& words = step.arguments;
    if (words[1] == "ALIAS") return on_link(step, {words[2]});
    if (words.has("IMPORTED") || (words[1] == "INTERFACE" && step.name == "add_library")) return;
    Target& target = targets_[words[0]];
    if (step.name != "target_sources") target.architectures = step.state.variables.text(architectures_variable_);
    if (facts_.gpu_use < GpuUse::enables_language) return;
    for (const char* suffix : {"", "_RELEASE"}) on_flags(step.state.variables.text(flags_variable_ + suffix));
    const auto is_for_gpu = [&](const std::string& word) { return word.ends_with(backend_.cmake_model.source_suffix); };
    target.has_gpu_sources |= std::ranges::any_of(words.all, is_for_gpu);
    if (target.has_gpu_sources) reach(GpuUse::has_sources, step);
  }

  void on_properties(const Step& step) {
    const Arguments& words = step.arguments;
    if (words[0] == "CACHE" && words.has("STRINGS") && declared_.contains(words[1]))
      facts_.variables[declared_.at(words[1])].choices = listfile::elements_of(words.list(words.find("STRINGS") + 1));
    if (words.after("LANGUAGE") == backend_.language) reach(GpuUse::has_sources, step);
    if (const std::size_t at = words.find(backend_.language + "_ARCHITECTURES"); at < words.size()) {
      for (const std::string& name :
           filtered(words.range(0, at), [&](const auto& one) { return targets_.contains(one); })) {
        const std::string kept = words.has("APPEND") ? targets_[name].architectures + ";" : "";
        targets_[name] = {kept + (step.name == "set_property" ? words.list(at + 1) : words[at + 1]), true};
      }
      facts_.architectures.place = step.state.place;
    }
    for (const std::string& language : {std::string("CXX"), backend_.language})
      on_standard(step, language, words.after(language + "_STANDARD"), false);
    on_link(step, {words.after("IMPORTED_LOCATION")});
  }

  void on_link(const Step& step, const Strings& words) {
    for (const std::string& word : words) {
      const LibraryKind* kind = step.state.targets.contains(word) || contains(word, "$<") ? nullptr : library_in(word);
      // Only a flag can tell a project where a library outside the toolkit is.
      if (kind != nullptr && backend_.vendor == default_backend().vendor)
        add_need(Requirement::with, std::string(kind->name), step.state.place,
                 step.is_certain && kind->is_part_of_toolkit());
    }
  }

  void add_architectures(std::string_view list) {
    for (const std::string_view word : split(list, ";")) {
      const auto architecture = Architecture::parse(word);
      if (architecture) add_once(facts_.architectures.known, *architecture);
      facts_.architectures.has_unknown |= !architecture && !listfile::is_off(word);
    }
  }

  void on_flags(const std::string& text) {
    if (!contains(text, "arch") || !seen_flags_.insert(text).second) return;
    for (const Architecture& one : backend_.architectures_in(flags_in(text))) add_once(facts_.architectures.known, one);
    facts_.architectures.has_unknown |= std::ranges::any_of(flags_in(text), [](const std::string& flag) {
      const std::string_view value = flag.starts_with("-march") ? "" : after(flag, "arch=").value_or("");
      const bool is_unset = flag.ends_with("offload-arch=" + std::string(value)) && listfile::is_off(value);
      return !is_known(value) || is_unset || value == "native" || value.starts_with("all");
    });
  }

  const Host& host_;
  const AssumedKit& kit_;
  const Backend& backend_ = *kit_.backend;
  std::string architectures_variable_ = backend_.cmake_variable("ARCHITECTURES");
  std::string flags_variable_ = backend_.cmake_variable("FLAGS");
  ProjectFacts facts_;
  std::map<std::string, std::size_t> declared_;  // each variable's index in the facts
  std::set<std::pair<std::string, bool>> seen_needs_;
  std::set<std::string> seen_flags_;
  std::set<std::string> internal_;  // cache variables that are not for users
  std::map<std::string, Target> targets_;
  std::pair<std::tuple<bool, bool, bool, int>, Place> standard_;
};

}  // namespace

ProjectFacts read_facts(listfile::Sources& sources, const AssumedKit& kit, const Variables& cache,
                        std::size_t most_steps) {
  const listfile::Calls prelude = assumed_prelude(sources.host, kit);
  listfile::Assumptions assumptions{prelude, cache, {kit.toolkit_version, assumed_version(kit.compiler)}};
  assumptions.cache.merge(assumed_preset(kit));
  Observer observer(sources.host, kit);
  const auto observe = [&](const Step& step) { observer.observe(step); };
  return observer.conclude(listfile::read_project(sources, assumptions, most_steps, observe));
}

}  // namespace kitprobe
