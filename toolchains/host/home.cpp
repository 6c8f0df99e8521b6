#include "toolchains/host/home.h"

#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

std::string home_of(const Files& files, const Environment& environment, std::string_view user) {
  if (environment.syntax() == Syntax::windows) return user.empty() ? environment.get("USERPROFILE") : "";
  if (user.empty()) return environment.get("HOME");
  const std::string accounts = read_or_empty(files, Path("/etc/passwd", Syntax::posix));
  for (const std::string_view account : lines_of(accounts)) {
    if (before(account, ":") != user) continue;
    const std::string_view without_shell = account.substr(0, account.rfind(':'));
    return std::string(without_shell.substr(without_shell.rfind(':') + 1));
  }
  return user == environment.get("USER") ? environment.get("HOME") : "";  // a network's accounts are not in that file
}

}  // namespace

std::string with_home_expanded(const Files& files, const Environment& environment, std::string_view text) {
  if (!text.starts_with('~')) return std::string(text);
  const std::string_view first =
      text.substr(0, text.find_first_of(environment.syntax() == Syntax::windows ? "/\\" : "/"));
  const Path home(home_of(files, environment, first.substr(1)), environment.syntax());
  if (home.is_absolute()) return home.text() + std::string(text.substr(first.size()));
  if (first == text && first != "~") return std::string(text);  // a name such as ~draft.xml
  throw Stop({Code::usage, fmt::format("The home directory that {} stands for is not known.", first), std::string(text),
              fmt::format("Write the whole path, or ./{} for a directory of that name.", first)});
}

}  // namespace kitprobe
