// Three sources, of which any may be missing: vswhere, the installer's state files, and the default directories.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "toolchains/base/lists.h"
#include "toolchains/compilers/msvc/visual_studio.h"

namespace kitprobe {
namespace {

using nlohmann::json;

constexpr int oldest_major = 15;

const json& at(const json& object, const char* pointer) {
  static const json null;
  const json::json_pointer place(pointer);
  return object.is_object() && object.contains(place) ? object.at(place) : null;
}

std::string text_at(const json& object, const char* pointer) {
  const json& value = at(object, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

// vswhere's entries and state.json share most keys, and name the rest apart.
VisualStudio described_by(const json& entry, const std::string& source) {
  const std::string product = text_at(entry, "/productId") + text_at(entry, "/product/id");
  return {.root = Path(text_at(entry, "/installationPath"), Syntax::windows),
          .version = Version::parse(text_at(entry, "/installationVersion")).value_or(Version()),
          .edition = product.substr(product.rfind('.') + 1),
          .is_preview = at(entry, "/isPrerelease") == true ||
                        lowercase(text_at(entry, "/catalogInfo/productMilestoneIsPreRelease")) == "true",
          .is_complete = at(entry, "/isComplete") != false && at(entry, "/errors/failedPackages").empty() &&
                         at(entry, "/errors/skippedPackages").empty(),
          .provenance = {{source}}};
}

Paths program_files(const Host& host) {
  Paths bases;
  for (const char* name : {"ProgramFiles(x86)", "ProgramFiles", "ProgramW6432"}) {
    if (const Path base(host.environment.get(name), Syntax::windows); base.is_absolute()) add_once(bases, base);
  }
  return bases;
}

// Its answer changes with no change to its own file, so it is asked each time.
std::vector<VisualStudio> from_vswhere(const Host& host) {
  const Paths dirs =
      map_to(program_files(host), [](const Path& base) { return base / "Microsoft Visual Studio/Installer"; });
  const auto vswhere = find_program(host.files, dirs, "vswhere");
  if (!vswhere) return {};
  const Outcome outcome =
      host.processes.run({.program = *vswhere,
                          .arguments = {"-all", "-prerelease", "-products", "*", "-format", "json", "-utf8"},
                          .environment = host.environment,
                          .deadline = host.deadline});
  const json entries = json::parse(outcome.out, nullptr, false);
  if (!outcome.succeeded() || !entries.is_array()) return {};
  return map_to(entries, [](const json& entry) { return described_by(entry, "vswhere"); });
}

std::vector<VisualStudio> from_state_files(const Host& host) {
  Paths caches{Path(host.environment.get("ProgramData"), Syntax::windows) / "Microsoft/VisualStudio/Packages"};
  for (const char* key :
       {R"(HKLM\SOFTWARE\Microsoft\VisualStudio\Setup)", R"(HKLM\SOFTWARE\Policies\Microsoft\VisualStudio\Setup)"}) {
    if (const auto moved = host.registry_text(key, "CachePath")) caches.emplace_back(*moved, Syntax::windows);
  }
  std::vector<VisualStudio> found;
  for (const Path& cache : caches) {
    for (const Path& file : cache.is_absolute() ? glob(host.files, cache, "_Instances/*/state.json") : Paths()) {
      found.push_back(
          described_by(json::parse(read_text(host.files, file).value_or(""), nullptr, false), "installer state"));
    }
  }
  return found;
}

// A directory is named by the year until 2022, and by the major version since.
VisualStudio in_dir(const Files& files, const Path& root, const std::string& source) {
  const int number = parse_int(root.parent().name()).value_or(0);
  int major = number < 2000 ? number : 0;
  for (int known = oldest_major; year_of_visual_studio(known); ++known) {
    if (year_of_visual_studio(known) == number) major = known;
  }
  const std::string settings = read_text(files, root / "Common7/IDE/devenv.isolation.ini").value_or("");
  return {
      .root = root,
      .version = Version::parse_start(after(settings, "InstallationVersion=").value_or("")).value_or(Version{major, 0}),
      .edition = root.name(),
      .is_preview = has(Strings{"preview", "insiders"}, lowercase(root.name())),
      .provenance = {{source}}};
}

std::vector<VisualStudio> from_dirs(const Host& host) {
  std::vector<VisualStudio> found;
  for (const Path& base : program_files(host)) {
    for (const Path& root : glob(host.files, base, "Microsoft Visual Studio/*/*")) {
      // An uninstall leaves directories behind, but not these files.
      if (exists(host.files, root / "Common7/Tools/VsDevCmd.bat") ||
          exists(host.files, root / "VC/Auxiliary/Build/vcvars64.bat")) {
        found.push_back(in_dir(host.files, root, "default folder"));
      }
    }
  }
  return found;
}

}  // namespace

std::vector<VisualStudio> locate_visual_studios(const Host& host) {
  std::vector<VisualStudio> mentions = from_vswhere(host);
  append(mentions, from_state_files(host));
  append(mentions, from_dirs(host));

  std::vector<VisualStudio> studios;
  for (VisualStudio& mention : mentions) {
    if (!mention.root.is_absolute() || !is_directory(host.files, mention.root) ||
        mention.version.major() < oldest_major)
      continue;
    mention.root = resolve(host.files, mention.root);
    VisualStudio* known = first_where(studios, [&](const VisualStudio& other) { return other.root == mention.root; });
    (known == nullptr ? studios.emplace_back(mention) : *known).provenance.merge(mention.provenance);
  }
  std::ranges::sort(studios, [](const VisualStudio& a, const VisualStudio& b) {
    return std::tie(b.version, a.root) < std::tie(a.version, b.root);
  });
  return studios;
}

}  // namespace kitprobe
