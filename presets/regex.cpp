#include "presets/regex.h"

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <utility>
#include <vector>

#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::size_t longest_expression = 10'000;
constexpr std::size_t most_work = 20'000'000;
constexpr int deepest_group = 32;

using Letters = std::bitset<256>;

struct Step {
  enum class Kind : std::uint8_t { letter, start, end, fork, jump };

  Kind kind = Kind::letter;
  std::ptrdiff_t distance = 0;  // to where a jump goes, and a fork as well as to the next step
  Letters letters;
};

using Kind = Step::Kind;
using Steps = std::vector<Step>;

struct Piece {
  Steps steps;
  bool takes_a_letter = false;  // CMake repeats nothing that could be empty
};

// The dialect has no counted repeats and no classes such as \d. A backslash makes the next letter plain, except
// between brackets, where it is a letter itself.
class Reader {
 public:
  explicit Reader(std::string_view expression) : rest_(expression) {}

  std::optional<Steps> read() {
    const Piece whole = alternatives(0);
    return is_sound_ && rest_.empty() ? std::optional(whole.steps) : std::nullopt;
  }

 private:
  bool take(char sign) {
    const bool is_next = rest_.starts_with(sign);
    if (is_next) rest_.remove_prefix(1);
    return is_next;
  }

  unsigned char next_letter() {
    is_sound_ = is_sound_ && !rest_.empty();
    const char letter = rest_.empty() ? '\0' : rest_.front();
    take(letter);
    return static_cast<unsigned char>(letter);
  }

  Letters bracket() {
    const bool is_negated = take('^');
    Letters letters;
    unsigned previous = next_letter();
    letters.set(previous);
    while (is_sound_ && !take(']')) {
      const bool is_range = !rest_.starts_with("-]") && take('-');
      const unsigned last = next_letter();
      is_sound_ = is_sound_ && (!is_range || previous <= last);
      for (unsigned letter = is_range ? previous : last; letter <= last; ++letter) letters.set(letter);
      previous = last;
    }
    return is_negated ? ~letters : letters;
  }

  Piece atom(int depth) {
    const auto one_of = [](const Letters& letters) { return Piece{{{.letters = letters}}, true}; };
    if (take('^')) return {{{Kind::start}}};
    if (take('$')) return {{{Kind::end}}};
    if (take('.')) return one_of(~Letters());
    if (take('[')) return one_of(bracket());
    if (take('(')) {
      is_sound_ = is_sound_ && depth < deepest_group;
      Piece group = alternatives(depth + 1);
      is_sound_ = is_sound_ && take(')');
      return group;
    }
    is_sound_ = is_sound_ && rest_.find_first_of("*+?") != 0;
    take('\\');
    return one_of(Letters().set(next_letter()));
  }

  Piece repeated_atom(int depth) {
    Piece piece = atom(depth);
    const bool may_repeat = rest_.starts_with('*') || rest_.starts_with('+');
    const bool may_lack = rest_.starts_with('*') || rest_.starts_with('?');
    if (may_repeat || may_lack) rest_.remove_prefix(1);
    if (may_repeat) {
      is_sound_ = is_sound_ && piece.takes_a_letter;
      piece.steps.push_back({Kind::fork, -std::ssize(piece.steps)});
    }
    if (may_lack) {
      piece.steps.insert(piece.steps.begin(), {Kind::fork, std::ssize(piece.steps) + 1});
      piece.takes_a_letter = false;
    }
    return piece;
  }

  Piece sequence(int depth) {
    Piece whole;
    while (is_sound_ && !rest_.empty() && !rest_.starts_with('|') && !rest_.starts_with(')')) {
      const Piece piece = repeated_atom(depth);
      append(whole.steps, piece.steps);
      whole.takes_a_letter = whole.takes_a_letter || piece.takes_a_letter;
    }
    return whole;
  }

  Piece alternatives(int depth) {
    Piece whole{.takes_a_letter = true};
    std::vector<std::size_t> exits;
    for (bool has_more = true; has_more;) {
      const Piece piece = sequence(depth);
      whole.takes_a_letter = whole.takes_a_letter && piece.takes_a_letter;
      has_more = take('|');
      if (has_more) whole.steps.push_back({Kind::fork, std::ssize(piece.steps) + 2});
      append(whole.steps, piece.steps);
      if (!has_more) continue;
      exits.push_back(whole.steps.size());
      whole.steps.push_back({Kind::jump});
    }
    for (const std::size_t at : exits) whole.steps[at].distance = static_cast<std::ptrdiff_t>(whole.steps.size() - at);
    return whole;
  }

  std::string_view rest_;
  bool is_sound_ = true;
};

// Follows all ways through the steps at once, so no step is taken twice at one place of the text.
bool finds(const Steps& steps, std::string_view text) {
  std::vector<std::size_t> taken_at(steps.size(), SIZE_MAX);
  std::vector<std::size_t> ways;
  std::vector<std::size_t> next_ways;
  for (std::size_t place = 0; place <= text.size(); ++place) {
    const bool is_end = place == text.size();
    for (ways.push_back(0); !ways.empty();) {
      const std::size_t at = ways.back();
      ways.pop_back();
      if (at == steps.size()) return true;
      if (std::exchange(taken_at[at], place) == place) continue;
      const auto& [kind, distance, letters] = steps[at];
      if (distance != 0) ways.push_back(at + static_cast<std::size_t>(distance));
      if (kind == Kind::fork || (kind == Kind::start && place == 0) || (kind == Kind::end && is_end))
        ways.push_back(at + 1);
      if (!is_end && letters[static_cast<unsigned char>(text[place])]) next_ways.push_back(at + 1);
    }
    std::swap(ways, next_ways);
  }
  return false;
}

}  // namespace

std::optional<bool> regex_finds(std::string_view expression, std::string_view text) {
  if (expression.size() > longest_expression || expression.size() * text.size() > most_work) return std::nullopt;
  const auto steps = Reader(expression).read();
  return steps ? std::optional(finds(*steps, text)) : std::nullopt;
}

}  // namespace kitprobe
