#include "toolchains/platforms/embedded_version.h"

#include <algorithm>

namespace kitprobe {

Version version_in_program(const Files& files, const Path& program, const Version& known) {
  if (known.empty() || known.size() >= 3) return known;
  Version newest = known;
  // A linker may store "3.25.1" as the end of another text. One number alone is too common to be sought that way.
  for (const std::string& lead : known.size() == 2 ? Strings{""} : Strings{std::string(1, '\0'), " "}) {
    search_file(files, program, lead + known.text() + ".", [&](std::string_view rest) {
      const auto version = Version::parse(known.text() + "." +
                                          std::string(rest.substr(0, rest.find_first_of(std::string_view("\0\n", 2)))));
      if (version && version->size() == 3 && *version >= newest) newest = *version;
      return false;
    });
  }
  return newest;
}

}  // namespace kitprobe
