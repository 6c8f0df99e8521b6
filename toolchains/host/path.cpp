#include "toolchains/host/path.h"

#include <algorithm>

#include "toolchains/host/text.h"

namespace kitprobe {

Path::Path(std::string_view text, Syntax syntax) : syntax_(syntax) {
  const bool windows = syntax == Syntax::windows;
  for (char letter : text) {
    if (windows && letter == '\\') letter = '/';
    const bool starts_share_name = windows && text_.size() == 1;
    if (letter != '/' || !text_.ends_with('/') || starts_share_name) text_ += letter;
  }
  if (text_.size() > std::max<std::size_t>(root_length(), 1) && text_.ends_with('/')) text_.pop_back();
}

std::size_t Path::root_length() const {
  if (syntax_ == Syntax::posix) return text_.starts_with('/') ? 1 : 0;
  if (text_.starts_with("//")) return 2;
  return text_.size() >= 3 && text_[1] == ':' && text_[2] == '/' ? 3 : 0;
}

std::string Path::native_text() const {
  return is_windows() ? replace_all(text_, "/", "\\") : text_;
}

std::string Path::name() const {
  return text_.substr(text_.rfind('/') + 1);
}

Path Path::parent() const {
  const auto slash = text_.rfind('/');
  if (slash == std::string::npos) return Path("", syntax_);
  return Path(text_.substr(0, std::max(slash, root_length())), syntax_);
}

Path Path::operator/(std::string_view tail) const {
  Path other(tail, syntax_);
  if (other.is_absolute() || empty()) return other;
  const bool starts_at_root_of_drive = other.text_.starts_with('/') && root_length() == 3;
  if (starts_at_root_of_drive) return Path(text_.substr(0, 2) + other.text_, syntax_);
  return Path(text_ + "/" + other.text_, syntax_);
}

Path Path::operator+(std::string_view suffix) const {
  return Path(text_ + std::string(suffix), syntax_);
}

Path Path::normal() const {
  Strings names;
  for (const std::string_view name : split(std::string_view(text_).substr(root_length()), "/")) {
    if (name == ".." && !names.empty() && names.back() != "..") {
      names.pop_back();
    } else if (name != "." && (name != ".." || !is_absolute())) {
      names.emplace_back(name);
    }
  }
  return Path(text_.substr(0, root_length()) + join(names, "/"), syntax_);
}

bool Path::is_within(const Path& folder) const {
  const std::size_t length = folder.text_.size();
  if (length == 0 || text_.size() < length) return false;
  const bool ends_at_a_name = text_.size() == length || text_[length] == '/' || folder.text_.ends_with('/');
  return ends_at_a_name && Path(text_.substr(0, length), syntax_) == folder;
}

std::strong_ordering Path::operator<=>(const Path& other) const {
  if (syntax_ == Syntax::windows) return lowercase(text_) <=> lowercase(other.text_);
  return text_ <=> other.text_;
}

}  // namespace kitprobe
