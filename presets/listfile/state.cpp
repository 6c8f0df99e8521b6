#include "presets/listfile/state.h"

namespace kitprobe::listfile {
namespace {

constexpr int deepest_reference = 16;
constexpr std::size_t longest_word = std::size_t{1} << 20U;

void append_escaped(std::string& text, char letter) {
  if (letter == ';') text += '\\';  // it still keeps a list element whole
  if (letter == '\n') return;
  const std::size_t special = std::string_view("nrt").find(letter);
  text += special == std::string_view::npos ? letter : std::string_view("\n\r\t")[special];
}

std::string value_of(State& state, std::string_view opening, const std::string& name) {
  if (!is_known(name)) return name;
  const std::string* value = nullptr;
  if (opening == "${") {
    const auto argument = state.macro_arguments.find(name);
    value = argument == state.macro_arguments.end() ? state.read(name) : &argument->second;
  } else {
    value = state.variables.find_global(opening == "$ENV{" ? "ENV{" + name + "}" : name);
  }
  return value == nullptr ? "" : *value;
}

// Consumes `rest`, or inside a reference only up to its closing brace.
std::string expand_references(State& state, std::string_view& rest, int depth) {
  std::string text;
  while (!rest.empty() && text.size() < longest_word && depth < deepest_reference) {
    const std::size_t plain = std::min(rest.find_first_of("$\\}"), rest.size());
    text += rest.substr(0, plain);
    rest.remove_prefix(plain);
    if (rest.empty()) break;
    const char sign = rest[0];
    if (rest.starts_with("${") || rest.starts_with("$ENV{") || rest.starts_with("$CACHE{")) {
      const std::string_view opening = rest.substr(0, rest.find('{') + 1);
      rest.remove_prefix(opening.size());
      text += value_of(state, opening, expand_references(state, rest, depth + 1));
    } else if (sign == '\\' && rest.size() > 1) {
      append_escaped(text, rest[1]);
      rest.remove_prefix(2);
    } else {
      rest.remove_prefix(1);
      if (sign == '}' && depth > 0) return text;
      text += sign;
    }
  }
  if (!rest.empty()) text = unknown;
  rest = {};
  return text;
}

}  // namespace

const Calls* Sources::calls_in(const Path& file) {
  const auto [entry, is_new] = parsed_.try_emplace(file);
  std::optional<Calls>& calls = entry->second;
  if (const auto text = is_new ? read_text(host.files, file) : std::nullopt) calls = parse(*text);
  return calls ? &*calls : nullptr;
}

const Regex& Sources::regex(const std::string& expression) {
  return regexes_.try_emplace(expression, expression).first->second;
}

const std::string* State::read(const std::string& name) {
  const std::string* value = variables.find(name);
  if (value == nullptr) read_while_unset.try_emplace(name, place);
  return value;
}

Words State::expand(const std::vector<Argument>& arguments) {
  Words words;
  words.reserve(arguments.size());
  for (const Argument& argument : arguments) {
    std::string_view rest = argument.text;
    std::string text = argument.kind == Argument::Kind::bracket ? argument.text : expand_references(*this, rest, 0);
    if (argument.kind != Argument::Kind::unquoted) {
      words.push_back({std::move(text), true});
    } else if (text.find(';') == std::string::npos) {
      if (!text.empty()) words.push_back({std::move(text)});
    } else {
      for (std::string& element : elements_of(text)) {
        if (!element.empty()) words.push_back({std::move(element)});
      }
    }
  }
  return words;
}

std::optional<RegexMatch> State::match(const std::string& expression, std::string_view text) {
  auto found = is_known(expression) ? sources.regex(expression).search(text) : std::nullopt;
  // A match in the known part of a text stands. The lack of one proves nothing.
  if (found && !is_known(found->groups.empty() ? text : found->groups[0])) found.reset();
  constexpr std::size_t most_groups = 10;
  for (std::size_t group = 0; group < most_groups; ++group) {
    const std::string name = "CMAKE_MATCH_" + std::to_string(group);
    if (found && group < found->groups.size()) {
      variables.set(name, found->groups[group]);
    } else if (!found || !variables.text(name).empty()) {
      variables.set(name, std::string(found ? "" : unknown));
    } else {
      break;
    }
  }
  return found;
}

}  // namespace kitprobe::listfile
