#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace kitprobe {

// Splits a stream of bytes into lines, in bounded memory. It accepts UTF-16 and any line ending. A very long line is
// delivered in overlapping pieces.
class LogLines {
 public:
  explicit LogLines(std::function<void(std::string_view)> take) : take_(std::move(take)) {}

  void feed(std::string_view bytes);
  void finish();

  static constexpr std::size_t longest_piece = 16384;  // a piece of this size is not the last of its line
  static constexpr std::size_t overlap = 1024;         // twice what any symptom needs

 private:
  void feed_text(std::string_view text);
  void extend(std::string_view text);
  void end_line(std::string_view rest);

  std::function<void(std::string_view)> take_;
  std::string undecoded_;
  std::string line_;
  bool has_started_ = false;
  bool is_utf16_ = false;
  bool follows_return_ = false;
};

// Removes ANSI colour codes.
std::string without_escapes(std::string_view line);

// Removes the prefixes that CI systems, Docker and MSBuild add to a tool's line, but keeps its indentation.
std::string_view without_prefixes(std::string_view line);

}  // namespace kitprobe
