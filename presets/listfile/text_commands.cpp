// list(), string() and math(), as far as projects use them on options, versions and architectures.

#include <cctype>

#include "presets/listfile/commands.h"
#include "toolchains/base/lists.h"

namespace kitprobe::listfile {
namespace {

// A negative index counts from the end. Out of range, it gives the size.
std::size_t index_in(std::size_t size, const std::string& text) {
  const auto index = parse_int(text);
  if (!index) return size;
  return std::min(static_cast<std::size_t>(*index) + (*index < 0 ? size : 0), size);
}

std::string position_text(std::size_t position, std::size_t end) {
  return position >= end ? "-1" : std::to_string(position);
}

std::string transformed(State& state, const std::string& element, const Arguments& words) {
  const std::string& action = words[2];
  if (action == "APPEND") return element + words[3];
  if (action == "PREPEND") return words[3] + element;
  if (action == "REPLACE") return replace_matches(state, words[3], words[4], element);
  if (action == "STRIP") return std::string(trim(element));
  if (action == "TOUPPER") return uppercase(element);
  return action == "TOLOWER" ? lowercase(element) : std::string(unknown);
}

// The result of a list() that only reads. Nothing for the others.
Scopes::Value query_list(const Arguments& list, const Arguments& words) {
  const std::string& action = words[0];
  if (action == "JOIN") return join(list.all, words[2]);
  if (action == "FIND" && list.has(words[2]) && is_known(words[2])) return std::to_string(list.find(words[2]));
  if (!has(Strings{"LENGTH", "GET", "FIND", "SUBLIST"}, action)) return std::nullopt;
  if (!is_known(list.list(0)) || !is_known(words[2]) || action == "SUBLIST") return std::string(unknown);
  if (action == "GET") return list[index_in(list.size(), words[2])];
  return action == "LENGTH" ? std::to_string(list.size()) : "-1";
}

void remove_elements(State& state, Strings& list, const Arguments& words) {
  const std::string& action = words[0];
  if (action == "REMOVE_ITEM") {
    const Strings all = words.range(2);
    const std::set<std::string> removed(all.begin(), all.end());
    std::erase_if(list, [&](const std::string& element) { return is_known(element) && removed.contains(element); });
  } else if (action == "REMOVE_DUPLICATES") {
    std::set<std::string> seen;
    std::erase_if(list, [&](const std::string& element) { return !seen.insert(element).second; });
  } else if (action == "FILTER") {
    std::erase_if(list, [&](const std::string& element) {
      const auto found = state.match(words[4], element);
      return found && found->groups.empty() == (words[2] == "INCLUDE");
    });
  } else {  // REMOVE_AT, POP_FRONT or POP_BACK
    const std::size_t at =
        index_in(list.size(), action == "REMOVE_AT" ? words[2] : (action == "POP_BACK" ? "-1" : "0"));
    if (at == list.size()) return;
    if (action != "REMOVE_AT") state.variables.set(words[2], list[at]);
    list.erase(list.begin() + static_cast<std::ptrdiff_t>(at));
  }
}

std::string all_matches(State& state, const std::string& expression, std::string_view text, bool only_first) {
  Strings matches;
  while (matches.empty() || (!only_first && !matches.back().empty())) {
    const auto found = state.match(expression, text);
    if (!found) matches.emplace_back(unknown);
    if (!found || found->groups.empty()) break;
    matches.push_back(found->groups[0]);
    text.remove_prefix(found->start + matches.back().size());
  }
  return join(matches, ";");
}

void run_regex(State& state, const Arguments& words) {
  if (words[1] == "REPLACE")
    return state.variables.set(words[4], replace_matches(state, words[2], words[3], join(words.range(5), "")));
  state.variables.set(words[3], all_matches(state, words[2], join(words.range(4), ""), words[1] == "MATCH"));
}

// The result of a string() whose last argument is the variable to set.
std::string query_string(const Arguments& words) {
  const std::string& action = words[0];
  const std::string& text = words[1];
  if (action == "TOUPPER") return uppercase(text);
  if (action == "TOLOWER") return lowercase(text);
  if (action == "STRIP") return std::string(trim(text));
  if (!is_known(words.list(1))) return std::string(unknown);
  if (action == "LENGTH") return std::to_string(text.size());
  if (action == "FIND") return position_text(text.find(words[2]), text.size());
  if (action == "COMPARE" && text.ends_with("EQUAL")) return (words[2] == words[3]) == (text == "EQUAL") ? "1" : "0";
  if (action != "SUBSTRING") return std::string(unknown);
  return text.substr(index_in(text.size(), words[2]), static_cast<std::size_t>(parse_int(words[3]).value_or(-1)));
}

// Whole numbers with + - * / % and parentheses. `level` 0 reads a sum, 1 a product, and 2 an operand.
std::optional<int> arithmetic(std::string_view& rest, int level) {
  const auto take = [&](std::string_view signs) {
    const char sign = !rest.empty() && contains(signs, rest.substr(0, 1)) ? rest[0] : '\0';
    rest.remove_prefix(sign == '\0' ? 0 : 1);
    return sign;
  };
  if (level == 2 && take("(") != '\0') {
    const auto inner = arithmetic(rest, 0);
    return take(")") == '\0' ? std::nullopt : inner;
  }
  if (level == 2) {
    const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789", 1));
    rest.remove_prefix(number.size());
    return parse_int(number);
  }
  auto result = arithmetic(rest, level + 1);
  while (const char sign = result ? take(level == 0 ? "+-" : "*/%") : '\0') {
    const auto right = arithmetic(rest, level + 1);
    if (!result || !right || (*right == 0 && (sign == '/' || sign == '%'))) return std::nullopt;
    const std::int64_t left = *result;
    const std::int64_t divisor = *right == 0 ? 1 : *right;
    const std::array results{left + *right, left - *right, left * *right, left / divisor, left % divisor};
    result = parse_int(std::to_string(results.at(std::string_view("+-*/%").find(sign))));  // nothing if it overflows
  }
  return result;
}

}  // namespace

std::string replace_matches(State& state, const std::string& expression, const std::string& replacement,
                            std::string_view text) {
  constexpr int most_replacements = 200;
  std::string result;
  for (int count = 0; count < most_replacements; ++count) {
    const auto found = is_known(expression) ? state.sources.regex(expression).search(text) : std::nullopt;
    if (!found) break;
    if (found->groups.empty() || found->groups[0].empty()) return result.append(text);
    result += text.substr(0, found->start);
    for (std::size_t at = 0; at < replacement.size(); ++at) {
      const auto group = replacement[at] == '\\' ? parse_int(replacement.substr(++at, 1)) : std::nullopt;
      result += group ? Arguments(found->groups)[static_cast<std::size_t>(*group)] : replacement.substr(at, 1);
    }
    text.remove_prefix(found->start + found->groups[0].size());
    if (text.empty()) return result;
  }
  return std::string(unknown);
}

void run_list(State& state, const Arguments& words) {
  const std::string& action = words[0];
  const std::string old = state.variables.text(words[1]);
  if (action == "APPEND" || action == "PREPEND") {
    const std::string added = words.list(2);
    const std::string_view separator = old.empty() || added.empty() ? "" : ";";
    return state.variables.set(words[1],
                               action == "APPEND" ? join({old, added}, separator) : join({added, old}, separator));
  }
  Arguments elements(elements_of(old));
  if (auto result = query_list(elements, words)) return state.variables.set(words.last(), std::move(result));

  Strings& list = elements.all;
  if (action == "REVERSE") {
    std::ranges::reverse(list);
  } else if (action == "SORT") {
    const bool is_natural = words.has("NATURAL");
    std::ranges::sort(list, {}, [&](const std::string& text) {
      return std::pair(is_natural ? Version::parse_start(text).value_or(Version()) : Version(), text);
    });
    if (words.has("DESCENDING")) std::ranges::reverse(list);
  } else if (action == "INSERT") {
    list.insert(list.begin() + static_cast<std::ptrdiff_t>(index_in(list.size(), words[2])), words.list(3));
  } else if (action == "TRANSFORM") {
    for (std::size_t at = 0; at < list.size(); ++at) {
      if (!words.has("AT") || at == index_in(list.size(), words.after("AT")))
        list[at] = transformed(state, list[at], words);
    }
  } else {
    remove_elements(state, list, words);
  }
  state.variables.set(words.has("OUTPUT_VARIABLE") ? words.last() : words[1], join(list, ";"));
}

void run_string(State& state, const Arguments& words) {
  Scopes& variables = state.variables;
  const std::string& action = words[0];
  if (action == "REGEX") return run_regex(state, words);
  if (action == "APPEND") return variables.set(words[1], variables.text(words[1]) + join(words.range(2), ""));
  if (action == "PREPEND") return variables.set(words[1], join(words.range(2), "") + variables.text(words[1]));
  if (action == "CONCAT") return variables.set(words[1], join(words.range(2), ""));
  if (action == "JOIN") return variables.set(words[2], join(words.range(3), words[1]));
  if (action == "REPLACE") {
    const std::string text = join(words.range(4), "");
    constexpr std::size_t most_growth = std::size_t{1} << 22U;
    if (text.size() * words[2].size() > most_growth) return variables.set(words[3], std::string(unknown));
    return variables.set(words[3], words[1].empty() ? text : replace_all(text, words[1], words[2]));
  }
  if (action == "CONFIGURE") return variables.set(words[2], std::string(unknown));
  const bool sets_first = has(Strings{"TIMESTAMP", "JSON", "MD5", "SHA1", "SHA256", "UUID"}, action);
  if (words.last() == "REVERSE") return variables.set(words[3], std::string(unknown));
  variables.set(sets_first ? words[1] : words.last(), query_string(words));
}

void run_math(State& state, const Arguments& words) {
  constexpr std::size_t longest_expression = 200;
  const std::string expression = replace_all(words[2], " ", "");
  std::string_view rest = expression;
  const auto result = rest.size() <= longest_expression ? arithmetic(rest, 0) : std::nullopt;
  state.variables.set(words[1], result && rest.empty() ? std::to_string(*result) : std::string(unknown));
}

}  // namespace kitprobe::listfile
