#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kitprobe {

enum class Syntax : std::uint8_t { posix, windows };

#ifdef _WIN32
constexpr Syntax native_syntax = Syntax::windows;
#else
constexpr Syntax native_syntax = Syntax::posix;
#endif

// A path on a host, which need not be the system that kitprobe runs on. It is UTF-8 with forward slashes, which
// Windows and CMake both take. Windows paths compare without regard to letter case.
class Path {
 public:
  Path() = default;
  explicit Path(std::string_view text, Syntax syntax = native_syntax);

  const std::string& text() const;
  // With backslashes on Windows, for programs that don't accept forward slashes.
  std::string native_text() const;
  Syntax syntax() const { return syntax_; }
  bool is_windows() const { return syntax_ == Syntax::windows; }
  bool empty() const { return text_ == nullptr; }
  bool is_absolute() const { return root_length() > 0; }

  std::string name() const;
  Path parent() const;

  // An absolute `tail` replaces this path.
  Path operator/(std::string_view tail) const;
  Path operator+(std::string_view suffix) const;

  // Removes "." and ".." without looking at the disk. Use Files::real_path to follow links.
  Path normal() const;

  // Whether this is `dir` or is inside it. Links are not followed.
  bool is_within(const Path& dir) const;

  bool operator==(const Path& other) const { return (*this <=> other) == 0; }
  std::strong_ordering operator<=>(const Path& other) const;

 private:
  std::size_t root_length() const;

  std::shared_ptr<const std::string> text_;  // shared, since each kit holds a copy of its tools' paths
  Syntax syntax_ = native_syntax;
};

using Paths = std::vector<Path>;

}  // namespace kitprobe
