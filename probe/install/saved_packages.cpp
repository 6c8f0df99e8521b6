#include "probe/install/saved_packages.h"

#include "presets/json.h"
#include "presets/user_files.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

constexpr int saved_format = 1;

std::vector<PackageSet> parse_sets(const std::optional<std::string>& text, const Path& file) {
  if (!text) return {};
  const Json root = parse_json_object(*text, file);
  const Json& format = member(root, "format");
  if (format.is_number() && format > saved_format)
    refuse_file(file, "is of a later kitprobe", "its format is " + compact_text(format), "Update kitprobe.");
  if (format != saved_format || !member(root, "installs").is_array())
    refuse_file(file, R"(has no "format" or no list "installs")", "", "Restore the file, or remove it.");
  return map_to(member(root, "installs"), [&](const Json& one) { return parse_package_set(one, file); });
}

Json json_of(const std::vector<PackageSet>& sets) {
  return {{"format", saved_format}, {"installs", map_to(sets, [](const PackageSet& set) { return to_json(set); })}};
}

}  // namespace

std::vector<PackageSet> read_saved_packages(const Host& host, const Path& file) {
  auto sets = filtered(parse_sets(read_saved_file(host.files, file), file),
                       [&](const PackageSet& set) { return set.platform == platform_of(host); });
  std::ranges::stable_sort(sets, {}, [](const PackageSet& set) { return set.packages.size(); });
  return sets;
}

FileChange plan_saved_packages(const Host& host, const Path& file, const std::vector<PackageSet>& sets) {
  const auto old_text = read_saved_file(host.files, file);
  const std::vector<PackageSet> old = parse_sets(old_text, file);
  auto all = filtered(old, [&](const PackageSet& set) { return set.platform != platform_of(host); });
  append(all, sets);
  std::ranges::stable_sort(all, {}, &PackageSet::platform);
  if (old_text && json_of(all) == json_of(old)) return change_of(file, old_text, old_text);
  return change_of(file, old_text, indented_text(json_of(all)) + "\n");
}

void require_saved_file(const ExactPackage& saved, const ExactPackage& found) {
  if (saved.sha256.empty() || found.sha256.empty() || saved.sha256 == found.sha256) return;
  throw Stop(
      {Code::download_failed,
       fmt::format("{} is not the file that {} lists, so nothing was installed.", saved.text(), saved_packages_name),
       fmt::format("its SHA-256 is {}, not {}", found.sha256, saved.sha256),
       "Check the mirror. If it is right, run `kitprobe install --save`."});
}

std::string conflict_with(const PackageSet& set, const PackageSpecs& specs) {
  for (const PackageSpec& spec : specs) {
    const ExactPackage* package = set.find(spec.name);
    if (package != nullptr && !spec.versions.holds(Version::parse_start(package->version).value_or(Version())))
      return fmt::format("it has {} {}, and the kit needs {}", spec.name, package->version,
                         spec.versions.package_text());
  }
  return "";
}

}  // namespace kitprobe
