#include "presets/listfile/conditions.h"

#include <array>

#include "toolchains/base/lists.h"

namespace kitprobe::listfile {
namespace {

constexpr int deepest_group = 32;

Truth truth(bool holds) {
  return holds ? Truth::yes : Truth::no;
}

// `relation` is such as LESS or GREATER_EQUAL.
Truth compare(std::string_view relation, std::strong_ordering order) {
  if (std::is_eq(order)) return truth(relation.ends_with("EQUAL"));
  return truth(relation.starts_with(std::is_lt(order) ? "LESS" : "GREATER"));
}

bool is_binary_operator(std::string_view word) {
  static constexpr std::array<std::string_view, 3> others{"MATCHES", "IN_LIST", "IS_NEWER_THAN"};
  static constexpr std::array<std::string_view, 5> relations{"EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"};
  for (const std::string_view prefix : {"VERSION_", "STR", "PATH_"}) {
    if (word.starts_with(prefix)) return has(relations, word.substr(prefix.size()));
  }
  return has(relations, word) || has(others, word);
}

class Condition {
 public:
  Condition(State& state, const Words& words, VersionTrial* trial) : state_(state), words_(words), trial_(trial) {}

  // In CMake, AND binds no tighter than OR.
  Truth chain(int depth) {
    if (depth > deepest_group) return Truth::maybe;
    Truth result = negation(depth);
    while (next_is("AND") || next_is("OR")) {
      const bool is_and = words_[at_++].text == "AND";
      const Truth right = negation(depth);
      result = is_and ? std::min(result, right) : std::max(result, right);
    }
    return result;
  }

  bool has_ended() const { return at_ >= words_.size(); }

 private:
  bool next_is(std::string_view keyword) const {
    return !has_ended() && !words_[at_].is_quoted && words_[at_].text == keyword;
  }

  bool take(std::string_view keyword) {
    const bool is_next = next_is(keyword);
    at_ += is_next ? 1 : 0;
    return is_next;
  }

  Truth negation(int depth) {
    bool is_negated = false;
    while (take("NOT")) is_negated = !is_negated;
    const Truth value = test(depth);
    return !is_negated || value == Truth::maybe ? value : truth(value == Truth::no);
  }

  Truth test(int depth) {
    static constexpr std::array<std::string_view, 9> unary_operators{
        "DEFINED", "EXISTS", "IS_DIRECTORY", "COMMAND", "TARGET", "POLICY", "IS_ABSOLUTE", "IS_SYMLINK", "TEST"};
    if (take("(")) {
      const Truth inner = chain(depth + 1);
      return take(")") ? inner : Truth::maybe;
    }
    if (has_ended() || next_is(")") || next_is("AND") || next_is("OR")) return Truth::no;
    const Word& first = words_[at_++];
    if (has_ended()) return constant_or_variable(first);
    if (!first.is_quoted && has(unary_operators, first.text)) return unary(first.text, words_[at_++].text);
    if (at_ + 1 >= words_.size() || words_[at_].is_quoted || !is_binary_operator(words_[at_].text))
      return constant_or_variable(first);
    at_ += 2;
    return binary(value_of(first), words_[at_ - 2].text, words_[at_ - 1]);
  }

  Truth constant_or_variable(const Word& word) {
    if (!is_known(word.text)) return Truth::maybe;
    if (word.is_quoted || is_on(word.text) || is_off(word.text)) return truth(is_on(word.text));
    const std::string* value = state_.read(word.text);
    if (value == nullptr || is_off(*value)) return Truth::no;
    return value->ends_with(unknown) && !contains(*value, ";") ? Truth::maybe : Truth::yes;
  }

  std::string value_of(const Word& word) {
    const std::string* value = word.is_quoted ? nullptr : state_.read(word.text);
    return value == nullptr ? word.text : *value;
  }

  Truth unary(std::string_view test, const std::string& operand) {
    if (!is_known(operand)) return Truth::maybe;
    const Path path(operand, state_.sources.dir.syntax());
    if (test == "DEFINED") {
      if (operand.starts_with("CACHE{"))
        return truth(state_.variables.find_global(operand.substr(6, operand.size() - 7)) != nullptr);
      const std::string* value = state_.read(operand);
      return value != nullptr && *value == unknown ? Truth::maybe : truth(value != nullptr);
    }
    if (test == "EXISTS") return truth(path.is_absolute() && exists(state_.sources.host.files, path));
    if (test == "IS_DIRECTORY") return truth(path.is_absolute() && is_directory(state_.sources.host.files, path));
    if (test == "IS_ABSOLUTE") return truth(path.is_absolute());
    if (test == "COMMAND") return truth(state_.is_command(lowercase(operand)));
    // A name with a namespace may come from a package that was not read.
    if (test == "TARGET" && (state_.targets.contains(operand) || !contains(operand, "::")))
      return truth(state_.targets.contains(operand));
    return test == "POLICY" ? Truth::yes : Truth::maybe;
  }

  Truth binary(const std::string& left, std::string_view test, const Word& right_word) {
    if (test == "MATCHES") {
      const auto found = state_.match(right_word.text, left);
      return found ? truth(!found->groups.empty()) : Truth::maybe;
    }
    const std::string right = test == "IN_LIST" ? state_.variables.text(right_word.text) : value_of(right_word);
    if (test == "IN_LIST" && is_known(left) && has(elements_of(right), left)) return Truth::yes;
    if (!is_known(left) || !is_known(right) || test == "IS_NEWER_THAN") return Truth::maybe;
    if (test == "IN_LIST") return Truth::no;
    if (test.starts_with("STR")) return compare(test.substr(3), left <=> right);
    if (test.starts_with("PATH_")) return compare(test.substr(5), left <=> right);
    if (const auto one = parse_int(left), other = parse_int(right); one && other && !test.starts_with("VERSION_"))
      return compare(test, *one <=> *other);
    if (!test.starts_with("VERSION_") && (!Version::parse_start(left) || !Version::parse_start(right)))
      return Truth::no;
    return compare(after(test, "VERSION_").value_or(test), version_of(left, right) <=> version_of(right, left));
  }

  Version version_of(const std::string& text, const std::string& other_side) {
    if (trial_ == nullptr || !text.starts_with(trial_->assumed)) return Version::parse_start(text).value_or(Version());
    if (const auto limit = Version::parse_start(other_side)) trial_->compared_with.insert(*limit);
    return trial_->pretended;
  }

  State& state_;
  const Words& words_;
  VersionTrial* trial_;
  std::size_t at_ = 0;
};

}  // namespace

Truth evaluate(State& state, const Words& condition, VersionTrial* trial) {
  Condition parser(state, condition, trial);
  const Truth result = parser.chain(0);
  return parser.has_ended() ? result : Truth::maybe;
}

}  // namespace kitprobe::listfile
