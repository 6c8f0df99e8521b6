#include "probe/diagnose/log_lines.h"

#include <algorithm>
#include <array>
#include <utility>

#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

// The length of the prefix that matches `shape`, or 0. In a shape, 9 is a run of digits and . an optional fraction.
std::size_t length_of(std::string_view shape, std::string_view line) {
  std::size_t at = 0;
  for (const char wanted : shape) {
    const bool is_fraction = wanted == '.' && line.substr(at).starts_with('.');
    if (wanted == '.' && !is_fraction) continue;
    if (at == line.size() || (wanted == '9' ? !is_digit(line[at]) : line[at] != wanted)) return 0;
    ++at;
    while ((wanted == '9' || is_fraction) && at < line.size() && is_digit(line[at])) ++at;
  }
  return at;
}

}  // namespace

void LogLines::feed(std::string_view bytes) {
  if (has_started_ && !is_utf16_) {
    feed_text(bytes);
    return;
  }
  undecoded_ += bytes;
  if (undecoded_.size() < utf16_mark.size()) return;
  if (!std::exchange(has_started_, true)) is_utf16_ = undecoded_.starts_with(utf16_mark);
  feed_text(is_utf16_ ? from_utf16(undecoded_) : undecoded_);
  undecoded_.erase(0, is_utf16_ ? undecoded_.size() / 2 * 2 : undecoded_.size());
}

void LogLines::finish() {
  if (!line_.empty()) end_line("");
}

void LogLines::feed_text(std::string_view text) {
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter != '\n' && letter != '\r') continue;
    const bool completes_crlf = letter == '\n' && follows_return_ && at == start && line_.empty();
    if (!completes_crlf) end_line(text.substr(start, at - start));
    follows_return_ = letter == '\r';
    start = at + 1;
  }
  extend(text.substr(start));
}

void LogLines::extend(std::string_view text) {
  while (line_.size() + text.size() >= longest_piece) {
    const std::size_t room = longest_piece - line_.size();
    take_(line_.append(text.substr(0, room)));
    line_.erase(0, longest_piece - overlap);
    text.remove_prefix(room);
  }
  line_ += text;
}

void LogLines::end_line(std::string_view rest) {
  if (line_.empty() && rest.size() < longest_piece) {
    take_(rest);
    return;
  }
  extend(rest);
  take_(line_);
  line_.clear();
}

std::string without_escapes(std::string_view line) {
  std::string plain;
  for (auto at = line.find("\x1b["); at != std::string_view::npos; at = line.find("\x1b[")) {
    plain += line.substr(0, at);
    for (at += 2; at < line.size() && line[at] < '@';) ++at;
    line.remove_prefix(std::min(at + 1, line.size()));
  }
  return plain.append(line);
}

std::string_view without_prefixes(std::string_view line) {
  // A byte-order mark, then the prefixes of GitLab (two), GitHub and Azure, Jenkins (two), Docker and MSBuild.
  constexpr std::array shapes{"\xEF\xBB\xBF",
                              "9-9-9T9:9:9.Z 9O ",
                              "9-9-9T9:9:9.Z 9E ",
                              "9-9-9T9:9:9.Z ",
                              "[9-9-9T9:9:9.Z] ",
                              "9:9:9  ",
                              "#9 9. ",
                              "9>",
                              "##[error]"};
  for (const std::string_view shape : shapes) line.remove_prefix(length_of(shape, line));
  return line;
}

}  // namespace kitprobe
