#include "toolchains/kits/release_numbers.h"

#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

// A release's third number counts its updates. A compiler's is that of a build, and has two or three digits.
constexpr int most_updates = 9;

bool is_release_number(const Version& version) {
  return version.size() == 3 && version <= Version{version.major(), version.minor(), most_updates};
}

bool holds_as(const Version& release, const ToolkitNumbers& numbers, const VersionRange& range) {
  return range.holds_by_bound([&](const Version& bound) {
    if (bound.size() < 3 || bound == numbers.compiler) return numbers.compiler;
    if (bound == numbers.package) return numbers.package;  // a Jetson's is of a third kind, such as 12.6.11
    return is_release_number(bound) ? release : numbers.compiler;
  });
}

}  // namespace

std::vector<Version> ToolkitNumbers::possible_releases() const {
  if (is_release_number(package)) return {package};
  return default_backend().vendor->releases_with_compiler(compiler);
}

bool ToolkitNumbers::are_in(const VersionRange& range) const {
  const std::vector<Version> releases = possible_releases();
  if (releases.empty()) return are_surely_in(range);
  return std::ranges::any_of(releases, [&](const Version& release) { return holds_as(release, *this, range); });
}

bool ToolkitNumbers::are_surely_in(const VersionRange& range) const {
  std::vector<Version> releases = possible_releases();
  if (releases.empty()) {
    for (int update = 0; update <= most_updates; ++update)
      releases.push_back({compiler.major(), compiler.minor(), update});
  }
  return std::ranges::all_of(releases, [&](const Version& release) { return holds_as(release, *this, range); });
}

std::string ToolkitNumbers::text() const {
  const Strings releases = map_to(possible_releases(), &Version::text);
  return fmt::format("{}, of {}", compiler,
                     releases.empty() ? "a release that none of its files names" : "release " + join(releases, " or "));
}

}  // namespace kitprobe
