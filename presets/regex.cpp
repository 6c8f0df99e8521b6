#include "presets/regex.h"

#include <list>
#include <utility>

// Boost.Regex has limits, and std::regex has none: `(a+)+b` would hang it, and a long PATH would overflow its stack.
#define BOOST_REGEX_MAX_STATE_COUNT 20'000'000
#define BOOST_REGEX_MAX_BLOCKS 16'384  // of 4 KiB each
#include <boost/regex.hpp>

#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

constexpr std::size_t longest_expression = 10'000;
constexpr std::size_t deepest_group = 32;

void require(bool is_valid) {
  if (!is_valid) throw std::runtime_error("not an expression of CMake's");
}

bool take(std::string_view& rest, char sign) {
  const bool is_next = rest.starts_with(sign);
  if (is_next) rest.remove_prefix(1);
  return is_next;
}

// Consumes one byte, and returns it as a hex escape so that Boost treats it literally.
std::string take_literal(std::string_view& rest) {
  require(!rest.empty());
  const auto byte = static_cast<unsigned char>(rest.front());
  rest.remove_prefix(1);
  return fmt::format("\\x{:02x}", byte);
}

// CMake has no counted repeats and no classes such as \d. A backslash escapes the next character, except between
// brackets, where it is literal.
std::string take_character_set(std::string_view& rest) {
  if (take(rest, '.')) return R"([\x00-\xff])";
  if (!take(rest, '[')) {
    require(rest.find_first_of("*+?") != 0);
    take(rest, '\\');
    return "[" + take_literal(rest) + "]";
  }
  std::string set = take(rest, '^') ? "[^" : "[";
  std::string last = take_literal(rest);
  for (set += last; !take(rest, ']'); set += last) {
    if (!rest.starts_with("-]") && take(rest, '-')) set += last + "-";
    last = take_literal(rest);
  }
  return set + "]";
}

// Translates the alternatives up to a ')' or the end from CMake's syntax to Boost's, appending to `perl`. Returns
// whether they can match an empty text, since CMake refuses to repeat those that can.
bool translate(std::string_view& rest, std::string& perl, std::size_t depth) {
  require(depth <= deepest_group);
  bool earlier_can_be_empty = false;
  bool can_be_empty = true;  // the current alternative
  while (!rest.empty() && !rest.starts_with(')')) {
    if (take(rest, '|')) {
      perl += '|';
      earlier_can_be_empty |= std::exchange(can_be_empty, true);
      continue;
    }
    bool atom_can_be_empty = rest.starts_with('^') || rest.starts_with('$');
    if (atom_can_be_empty) {
      perl += rest.starts_with('^') ? R"((?:\A))" : R"((?:\z))";
      rest.remove_prefix(1);
    } else if (take(rest, '(')) {
      perl += '(';
      atom_can_be_empty = translate(rest, perl, depth + 1);
      require(take(rest, ')'));
      perl += ')';
    } else {
      perl += take_character_set(rest);
    }
    if (rest.find_first_of("*+?") == 0) {
      require(!atom_can_be_empty || rest.front() == '?');
      atom_can_be_empty = rest.front() != '+';
      perl += rest.front();
      rest.remove_prefix(1);
    }
    can_be_empty = can_be_empty && atom_can_be_empty;
  }
  return earlier_can_be_empty || can_be_empty;
}

}  // namespace

struct Regex::Compiled {
  boost::regex perl;
};

Regex::Regex(std::string_view expression) {
  try {
    require(expression.size() <= longest_expression);
    std::string perl;
    translate(expression, perl, 0);
    require(expression.empty());
    compiled_ = std::make_shared<const Compiled>(Compiled{boost::regex(perl)});
  } catch (const std::runtime_error&) {
    compiled_ = nullptr;
  }
}

std::optional<RegexMatch> Regex::search(std::string_view text) const try {
  require(compiled_ != nullptr);
  // Boost applies a fixed step limit only to iterators without random access. For a string, its limit grows with the
  // square of the expression's length, and can allow hours of work.
  const std::list<char> characters(text.begin(), text.end());
  boost::match_results<std::list<char>::const_iterator> found;
  RegexMatch match;
  if (!boost::regex_search(characters.begin(), characters.end(), found, compiled_->perl)) return match;
  match.start = static_cast<std::size_t>(found.position());
  for (const auto& group : found) match.groups.push_back(group.str());
  return match;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

std::optional<bool> regex_finds(std::string_view expression, std::string_view text) {
  const auto match = Regex(expression).search(text);
  return match ? std::optional(!match->groups.empty()) : std::nullopt;
}

}  // namespace kitprobe
