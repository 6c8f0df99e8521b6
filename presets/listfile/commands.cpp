#include "presets/listfile/commands.h"

#include <array>
#include <cctype>

#include "toolchains/base/lists.h"

namespace kitprobe::listfile {
namespace {

void forget(State& state, const std::string& name) {
  state.variables.set(name, std::string(unknown));
}

void declare(State& state, const std::string& name, const std::string& value, bool is_forced) {
  if (is_forced || state.variables.find_global(name) == nullptr) state.variables.set_global(name, value);
}

void run_set(State& state, const Arguments& words) {
  const std::string& name = words[0];
  const bool is_for_parent = words.size() > 1 && words.last() == "PARENT_SCOPE";
  const std::size_t end = is_for_parent ? words.size() - 1 : words.find("CACHE");
  const auto value = end > 1 ? Scopes::Value(words.list(1, end)) : std::nullopt;
  if (name.starts_with("ENV{")) {
    state.variables.set_global(name, value);
  } else if (is_for_parent) {
    state.variables.set_in_parent(name, value);
  } else if (end < words.size()) {
    declare(state, name, value.value_or(""), words.last() == "FORCE" || words[end + 1] == "INTERNAL");
  } else {
    state.variables.set(name, value);
  }
}

void run_unset(State& state, const Arguments& words) {
  if (words[1] == "CACHE") return state.variables.set_global(words[0], std::nullopt);
  run_set(state, words);
}

void run_option(State& state, const Arguments& words) {
  declare(state, words[0], words.size() > 2 ? words[2] : "OFF", false);
}

void run_project(State& state, const Arguments& words) {
  Scopes& variables = state.variables;
  const std::string dir = variables.text("CMAKE_CURRENT_SOURCE_DIR");
  const bool is_top = dir == state.sources.dir.text();
  variables.set("PROJECT_NAME", words[0]);
  if (is_top) variables.set("CMAKE_PROJECT_NAME", words[0]);
  for (const std::string& prefix : {std::string("PROJECT"), words[0]}) {
    variables.set(prefix + "_SOURCE_DIR", dir);
    variables.set(prefix + "_BINARY_DIR", variables.text("CMAKE_CURRENT_BINARY_DIR"));
    variables.set(prefix + "_IS_TOP_LEVEL", is_top ? "ON" : "OFF");
    variables.set(prefix + "_VERSION", words.after("VERSION"));
  }
}

std::string global_property(const std::string& name) {
  return "PROPERTY{" + name + "}";
}

void run_set_property(State& state, const Arguments& words) {
  const std::string& property = words.after("PROPERTY");
  const std::string value = words.list(words.find("PROPERTY") + 2);
  if (words[0] == "CACHE" && property == "VALUE") state.variables.set_global(words[1], value);
  if (words[0] != "GLOBAL") return;
  const std::string old = words.has("APPEND") ? state.variables.text(global_property(property)) : "";
  state.variables.set_global(global_property(property), old.empty() ? value : old + ";" + value);
}

void run_get_property(State& state, const Arguments& words) {
  if (words[1] != "GLOBAL" || words.size() != 4) return forget(state, words[0]);
  state.variables.set(words[0], state.variables.text(global_property(words[3])));
}

void run_get_directory_property(State& state, const Arguments& words) {
  const bool is_top = state.variables.text("CMAKE_CURRENT_SOURCE_DIR") == state.sources.dir.text();
  state.variables.set(words[0], std::string(words[1] == "PARENT_DIRECTORY" && is_top ? "" : unknown));
}

void run_get_filename_component(State& state, const Arguments& words) {
  const Path path(words[1], state.sources.dir.syntax());
  const Path here(state.variables.text("CMAKE_CURRENT_SOURCE_DIR"), path.syntax());
  const std::string& part = words[2];
  std::string value(unknown);
  if (part == "DIRECTORY" || part == "PATH") value = path.parent().text();
  if (part == "NAME") value = path.name();
  if (part == "NAME_WE") value = before(path.name(), ".");
  if (part == "ABSOLUTE" || part == "REALPATH") value = (here / words[1]).normal().text();
  state.variables.set(words[0], value);
}

// A glob is not searched. Its pattern is enough to tell which kind of source a target has.
void run_file(State& state, const Arguments& words) {
  static constexpr std::array<std::string_view, 5> set_their_third{"READ", "STRINGS", "REAL_PATH", "TO_CMAKE_PATH",
                                                                   "TO_NATIVE_PATH"};
  if (words[0].starts_with("GLOB")) {
    const Strings patterns = filtered(words.range(2), [](const std::string& word) { return contains(word, "*"); });
    state.variables.set(words[1], replace_all(patterns.empty() ? "*" : join(patterns, ";"), "*", unknown));
  }
  if (words[0] == "RELATIVE_PATH") forget(state, words[1]);
  if (has(set_their_third, words[0])) forget(state, words[2]);
}

// The library's name stays known, for when the result is linked.
void run_find_library(State& state, const Arguments& words) {
  const std::string& name = words[1] == "NAMES" ? words[2] : words[1];
  declare(state, words[0], std::string(unknown).append("/").append(name).append(unknown), false);
}

void run_execute_process(State& state, const Arguments& words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at].ends_with("_VARIABLE")) forget(state, words[at + 1]);
  }
}

void run_separate_arguments(State& state, const Arguments& words) {
  const std::string text = words.size() > 2 ? words.last() : state.variables.text(words[0]);
  state.variables.set(words[0], join(shell_words(text), ";"));
}

void run_parse_arguments(State& state, const Arguments& words) {
  Scopes& variables = state.variables;
  const std::size_t first = words[0] == "PARSE_ARGV" ? 2 : 0;
  const std::string prefix = words[first] + "_";
  const Strings switches = elements_of(words[first + 1]);
  const Strings with_one = elements_of(words[first + 2]);
  Strings keywords = elements_of(words[first + 3]);
  append(keywords, with_one);
  const std::string given = first == 0 ? words.list(4)
                                       : Arguments(elements_of(variables.text("ARGV")))
                                             .list(static_cast<std::size_t>(parse_int(words[1]).value_or(0)));

  const std::string unparsed = "UNPARSED_ARGUMENTS";
  std::map<std::string, Strings> values{{unparsed, {}}};
  for (const std::string& keyword : keywords) values[keyword];
  for (const std::string& keyword : switches) values[keyword] = {"FALSE"};
  std::string current = unparsed;
  for (const std::string& word : elements_of(given)) {
    if (has(switches, word)) {
      values[word] = {"TRUE"};
      current = unparsed;
    } else if (has(keywords, word)) {
      current = word;
    } else {
      values[current].push_back(word);
      if (has(with_one, current)) current = unparsed;
    }
  }
  for (const auto& [keyword, list] : values)
    variables.set(prefix + keyword, list.empty() ? Scopes::Value() : join(list, ";"));
}

void add_target(State& state, const Arguments& words) {
  state.targets.insert(words[0]);
}

// Keywords such as REQUIRED, and names such as GNU, have neither an underscore nor a small letter.
bool may_name_a_result(std::string_view word) {
  const auto is_small_or_underscore = [](unsigned char letter) { return std::islower(letter) != 0 || letter == '_'; };
  const auto is_in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return std::ranges::all_of(word, is_in_name) && std::ranges::any_of(word, is_small_or_underscore);
}

void run_other(State& state, const std::string& name, const Arguments& words) {
  static constexpr std::array<std::string_view, 12> set_nothing{"add_",     "target_",    "set_",    "install",
                                                                "include_", "link_",      "message", "mark_",
                                                                "enable_",  "configure_", "source_", "export"};
  if (name.starts_with("get_")) return forget(state, words[0]);
  if (std::ranges::any_of(set_nothing, [&](std::string_view start) { return name.starts_with(start); })) return;
  for (const std::string& word : words.all) {
    if (may_name_a_result(word) && state.variables.find(word) == nullptr) forget(state, word);
  }
}

}  // namespace

const std::string& Arguments::operator[](std::size_t index) const {
  static const std::string missing;
  return index < all.size() ? all[index] : missing;
}

std::size_t Arguments::find(std::string_view keyword) const {
  return static_cast<std::size_t>(std::ranges::find(all, keyword) - all.begin());
}

Strings Arguments::range(std::size_t first, std::size_t end) const {
  end = std::min(end, size());
  return {all.begin() + static_cast<std::ptrdiff_t>(std::min(first, end)),
          all.begin() + static_cast<std::ptrdiff_t>(end)};
}

void run_command(State& state, const std::string& name, const Arguments& arguments) {
  static const std::unordered_map<std::string_view, void (*)(State&, const Arguments&)> commands{
      {"set", run_set},
      {"unset", run_unset},
      {"option", run_option},
      {"project", run_project},
      {"list", run_list},
      {"string", run_string},
      {"math", run_math},
      {"file", run_file},
      {"set_property", run_set_property},
      {"get_property", run_get_property},
      {"get_directory_property", run_get_directory_property},
      {"get_filename_component", run_get_filename_component},
      {"find_library", run_find_library},
      {"execute_process", run_execute_process},
      {"separate_arguments", run_separate_arguments},
      {"cmake_parse_arguments", run_parse_arguments},
      {"add_library", add_target},
      {"add_executable", add_target},
      {"add_custom_target", add_target}};
  const auto command = commands.find(name);
  if (command == commands.end()) return run_other(state, name, arguments);
  command->second(state, arguments);
}

}  // namespace kitprobe::listfile
