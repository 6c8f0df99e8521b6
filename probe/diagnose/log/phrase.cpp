#include "probe/diagnose/log/phrase.h"

#include <array>

#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

bool is_alphanumeric(char letter) {
  return is_digit(letter) || (letter >= 'a' && letter <= 'z');
}

bool ends_a_word(char letter) {
  return contains(" ',;()", std::string_view(&letter, 1));
}

// Never 0, which stands for a text that is too short to have one.
std::size_t trigram_at(std::string_view text, std::size_t at) {
  if (text.size() < 3) return 0;
  std::size_t hash = 0;
  for (const char letter : text.substr(std::min(at, text.size() - 3), 3))
    hash = (hash * 131) + static_cast<unsigned char>(letter);
  return 1 + (hash % (decltype(PlainText::trigrams)().size() - 1));
}

// Consumes alternatives up to the closing bracket or the end, and returns every way to read them.
Strings expand(std::string_view& rest) {
  Strings all;
  Strings current{""};
  while (!rest.empty()) {
    const std::string_view literal = rest.substr(0, rest.find_first_of("[|]"));
    for (std::string& one : current) one += literal;
    const char sign = literal.size() == rest.size() ? ']' : rest[literal.size()];
    rest.remove_prefix(std::min(literal.size() + 1, rest.size()));
    if (sign == ']') break;
    Strings next;
    if (sign == '|') {
      append(all, current);
      next = {""};
    } else {
      for (const std::string& ending : expand(rest))
        append(next, map_to(current, [&](const std::string& start) { return start + ending; }));
    }
    current = std::move(next);
  }
  append(all, current);
  return all;
}

class Matcher {
 public:
  explicit Matcher(const PlainText& line) : line_(line), text_(line.lower) {}

  std::optional<Strings> search(std::string_view pattern) {
    return skip_then(pattern, 0) ? std::optional(Strings(captures_.rbegin(), captures_.rend())) : std::nullopt;
  }

 private:
  // Skips any text, and then matches. Returns the place where the pattern matched.
  std::optional<std::size_t> skip_then(std::string_view pattern, std::size_t from) {
    const std::string_view literal = pattern.substr(0, pattern.find_first_of("*?^$~{"));
    for (std::size_t at = text_.find(literal, from); at != npos && steps_left_ > 0; at = text_.find(literal, at + 1)) {
      --steps_left_;
      if (matches(pattern, at)) return at;
    }
    return std::nullopt;
  }

  bool matches(std::string_view pattern, std::size_t at) {
    for (; !pattern.empty(); pattern.remove_prefix(1)) {
      const char sign = pattern.front();
      if (sign == '*') return skip_then(pattern.substr(1), at).has_value();
      if (sign == '{') return captures(pattern, at);
      if (sign == '^' || sign == '$') {
        if (at != (sign == '^' ? 0 : text_.size())) return false;
      } else if (sign == '~') {
        if (at > 0 && at < text_.size() && is_alphanumeric(text_[at - 1]) && is_alphanumeric(text_[at])) return false;
      } else if (at == text_.size() || (sign != '?' && sign != text_[at])) {
        return false;
      } else {
        ++at;
      }
    }
    return true;
  }

  bool captures(std::string_view pattern, std::size_t at) {
    const std::string_view rest = pattern.substr(pattern.find('}') + 1);
    if (pattern.starts_with("{*}")) {
      const auto end = rest.empty() ? text_.size() : skip_then(rest, at);
      return end && keep(at, *end);
    }
    std::size_t end = at;
    if (pattern.starts_with("{#}")) {
      while (end < text_.size() && (is_digit(text_[end]) || (end > at && text_[end] == '.'))) ++end;
      while (end > at && text_[end - 1] == '.') --end;
      return end > at && matches(rest, end) && keep(at, end);
    }
    if (text_.substr(at).starts_with('\'')) {
      end = text_.find('\'', at + 1);
      if (end != npos) return matches(rest, end + 1) && keep(at + 1, end);
      end = ++at;  // a paste has lost the closing mark
    }
    while (end < text_.size() && !ends_a_word(text_[end])) ++end;
    // The punctuation behind a word is not part of it.
    while (end > at && (text_[end - 1] == '.' || text_[end - 1] == ':')) --end;
    return end > at && matches(rest, end) && keep(at, end);
  }

  bool keep(std::size_t start, std::size_t end) {
    captures_.push_back(line_.text.substr(start, end - start));
    return true;
  }

  const PlainText& line_;
  std::string_view text_;
  Strings captures_;         // the last first
  int steps_left_ = 10'000;  // several wildcards on a repetitive line would take very long
};

}  // namespace

PlainText::PlainText(std::string_view original) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> same{{{"‘", "'"},
                                                                               {"’", "'"},
                                                                               {"“", "'"},
                                                                               {"”", "'"},
                                                                               {"«", "'"},
                                                                               {"»", "'"},
                                                                               {"„", "'"},
                                                                               {"：", ": "},
                                                                               {"\xC2\xA0", " "}}};
  // A message within JSON has its quotation marks escaped, and within Docker's twice.
  std::string unified = replace_all(replace_all(std::string(original), R"(\\\")", "\""), R"(\")", "\"");
  if (!is_ascii(unified)) {
    for (const auto& [from, to] : same) unified = replace_all(std::move(unified), from, to);
  }
  for (const char letter : trim(unified)) {
    const bool is_space = letter == ' ' || letter == '\t';
    if (is_space && text.ends_with(' ')) continue;
    const bool is_quote = letter == '"' || letter == '`';
    text += is_quote ? '\'' : letter;
    if (is_space) text.back() = ' ';
  }
  lower = lowercase(text);
  trigrams.set(0);
  for (std::size_t at = 0; at + 2 < lower.size(); ++at) trigrams.set(trigram_at(lower, at));
}

Phrase::Phrase(const char* pattern) {
  const std::string lower = lowercase(pattern);
  std::string_view rest = lower;
  for (std::string& alternative : expand(rest)) {
    const auto pieces = split(alternative, "*?^$~{#}'");
    std::string anchor(pieces.empty() ? "" : std::ranges::max(pieces, {}, &std::string_view::size));
    const std::array trigrams{trigram_at(anchor, 0), trigram_at(anchor, anchor.size() / 2),
                              trigram_at(anchor, anchor.size())};
    alternatives_.push_back({std::move(alternative), std::move(anchor), trigrams});
  }
}

std::optional<Strings> Phrase::match(const PlainText& line) const {
  if (alternatives_.empty()) return Strings();
  for (const Alternative& one : alternatives_) {
    const auto& [start, middle, end] = one.trigrams;
    if (!line.trigrams[start] || !line.trigrams[middle] || !line.trigrams[end] || !contains(line.lower, one.anchor))
      continue;
    if (auto captures = Matcher(line).search(one.pattern)) return captures;
  }
  return std::nullopt;
}

Strings Phrase::anchors() const {
  return map_to(alternatives_, &Alternative::anchor);
}

}  // namespace kitprobe
