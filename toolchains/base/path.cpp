#include "toolchains/base/path.h"

#include <algorithm>

#include "toolchains/base/text.h"

namespace kitprobe {

namespace {

std::size_t length_of_root(std::string_view text, Syntax syntax) {
  if (syntax == Syntax::posix) return text.starts_with('/') ? 1 : 0;
  if (text.starts_with("//")) return 2;
  return text.size() >= 3 && text[1] == ':' && text[2] == '/' ? 3 : 0;
}

}  // namespace

Path::Path(std::string_view text, Syntax syntax) : syntax_(syntax) {
  std::string plain(text);
  if (is_windows()) std::ranges::replace(plain, '\\', '/');
  const auto after_unc_slash = plain.begin() + (is_windows() && !plain.empty() ? 1 : 0);
  plain.erase(std::unique(after_unc_slash, plain.end(), [](char one, char next) { return one == '/' && next == '/'; }),
              plain.end());
  if (plain.size() > std::max<std::size_t>(length_of_root(plain, syntax), 1) && plain.ends_with('/')) plain.pop_back();
  if (!plain.empty()) text_ = std::make_shared<const std::string>(std::move(plain));
}

const std::string& Path::text() const {
  static const std::string none;
  return text_ ? *text_ : none;
}

std::size_t Path::root_length() const {
  return length_of_root(text(), syntax_);
}

std::string Path::native_text() const {
  return is_windows() ? replace_all(text(), "/", "\\") : text();
}

std::string Path::name() const {
  return text().substr(text().rfind('/') + 1);
}

Path Path::parent() const {
  const auto slash = text().rfind('/');
  if (slash == std::string::npos) return Path("", syntax_);
  return Path(text().substr(0, std::max(slash, root_length())), syntax_);
}

Path Path::operator/(std::string_view tail) const {
  // Fast path: a search appends thousands of plain names, which need no normalizing.
  if (text().size() > root_length() && !tail.empty() && tail.find_first_of("/\\") == std::string_view::npos) {
    auto joined = std::make_shared<std::string>();
    joined->reserve(text().size() + 1 + tail.size());
    joined->append(text()).append(1, '/').append(tail);
    Path path("", syntax_);
    path.text_ = std::move(joined);
    return path;
  }
  Path other(tail, syntax_);
  if (other.is_absolute() || empty()) return other;
  const bool starts_at_root_of_drive = other.text().starts_with('/') && root_length() == 3;
  if (starts_at_root_of_drive) return Path(text().substr(0, 2) + other.text(), syntax_);
  return Path(text() + "/" + other.text(), syntax_);
}

Path Path::operator+(std::string_view suffix) const {
  return Path(text() + std::string(suffix), syntax_);
}

Path Path::normal() const {
  Strings names;
  for (const std::string_view name : split(std::string_view(text()).substr(root_length()), "/")) {
    if (name == ".." && !names.empty() && names.back() != "..") {
      names.pop_back();
    } else if (name != "." && (name != ".." || !is_absolute())) {
      names.emplace_back(name);
    }
  }
  return Path(text().substr(0, root_length()) + join(names, "/"), syntax_);
}

bool Path::is_within(const Path& dir) const {
  const std::size_t length = dir.text().size();
  if (length == 0 || text().size() < length) return false;
  const bool ends_at_a_name = text().size() == length || text()[length] == '/' || dir.text().ends_with('/');
  return ends_at_a_name && Path(text().substr(0, length), syntax_) == dir;
}

std::strong_ordering Path::operator<=>(const Path& other) const {
  if (syntax_ == Syntax::windows) return lowercase(text()) <=> lowercase(other.text());
  return text() <=> other.text();
}

}  // namespace kitprobe
