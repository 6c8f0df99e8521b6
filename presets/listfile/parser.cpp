#include "presets/listfile/parser.h"

#include <array>
#include <cctype>

#include "toolchains/base/lists.h"

namespace kitprobe::listfile {
namespace {

constexpr int deepest_block = 64;

bool is_space(char letter) {
  return std::isspace(static_cast<unsigned char>(letter)) != 0;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  }

  // Reads calls into `body`, and returns the one that ends it, such as `else` or `endforeach`.
  std::optional<Call> read_body(Calls& body, int depth) {
    static constexpr std::array<std::string_view, 5> openers{"foreach", "while", "function", "macro", "block"};
    if (depth > deepest_block) rest_ = {};
    while (auto call = read_call()) {
      const std::string_view name = call->name;
      if (name == "else" || name == "elseif" || name == "endif") return call;
      if (name.starts_with("end") && has(openers, name.substr(3))) return call;
      if (has(openers, name)) read_body(call->body, depth + 1);
      body.push_back(name == "if" ? read_clauses(std::move(*call), depth) : std::move(*call));
    }
    return std::nullopt;
  }

 private:
  Call read_clauses(Call first, int depth) {
    Call chain{.name = "if", .line = first.line};
    for (std::optional clause = std::move(first); clause && !clause->name.starts_with("end");) {
      chain.body.push_back(std::move(*clause));
      clause = read_body(chain.body.back().body, depth + 1);
    }
    return chain;
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    line_ += static_cast<int>(std::ranges::count(taken, '\n'));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // The text between [=[ and ]=], with any number of equals signs.
  std::optional<std::string_view> take_bracket() {
    if (!rest_.starts_with('[')) return std::nullopt;
    const std::size_t second = rest_.find_first_not_of('=', 1);
    if (second == std::string_view::npos || rest_[second] != '[') return std::nullopt;
    take(second + 1);
    const std::string_view inside = take(rest_.find("]" + std::string(second - 1, '=') + "]"));
    take(second + 1);
    return inside;
  }

  void skip_spaces_and_comments() {
    while (!rest_.empty() && (is_space(rest_[0]) || rest_[0] == '#')) {
      if (take(1) == "#" && !take_bracket()) take(rest_.find('\n'));
    }
  }

  // Where the quoted text that starts at `opening` is closed.
  std::size_t closing_quote(std::size_t opening) const {
    std::size_t at = opening + 1;
    while (at < rest_.size() && rest_[at] != '"') at += rest_[at] == '\\' ? 2U : 1U;
    return at;
  }

  Argument read_argument() {
    if (const auto inside = take_bracket()) return {std::string(*inside), Argument::Kind::bracket};
    if (rest_[0] == '"') {
      const std::size_t end = closing_quote(0);
      return {std::string(take(end + 1).substr(1, end - 1)), Argument::Kind::quoted};
    }
    std::size_t end = 0;
    while (end < rest_.size() && !is_space(rest_[end]) && rest_[end] != '(' && rest_[end] != ')' && rest_[end] != '#') {
      if (rest_[end] == '"') end = closing_quote(end);  // as in -DNAME="a b"
      end += end < rest_.size() && rest_[end] == '\\' ? 2U : 1U;
    }
    return {std::string(take(std::max<std::size_t>(end, 1)))};
  }

  std::optional<Call> read_call() {
    skip_spaces_and_comments();
    Call call{.line = line_};
    call.name = lowercase(take(rest_.find_first_of("( \t\r\n")));
    skip_spaces_and_comments();
    if (take(1) != "(") rest_ = {};
    int open = 1;
    for (skip_spaces_and_comments(); !rest_.empty(); skip_spaces_and_comments()) {
      open += static_cast<int>(rest_[0] == '(') - static_cast<int>(rest_[0] == ')');
      Argument argument = read_argument();
      if (open == 0) return call;
      call.arguments.push_back(std::move(argument));
    }
    return std::nullopt;
  }

  std::string_view rest_;
  int line_ = 1;
};

}  // namespace

Calls parse(std::string_view text) {
  Calls calls;
  const std::string with_line_feeds = replace_all(std::string(text), "\r\n", "\n");
  Parser(with_line_feeds).read_body(calls, 0);
  return calls;
}

}  // namespace kitprobe::listfile
