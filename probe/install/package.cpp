#include "probe/install/package.h"

#include "presets/json.h"
#include "presets/user_files.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

// Anything else could be read as an option, a channel or an address.
bool is_plain_word(std::string_view text) {
  const auto is_allowed = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("._+!-", std::string_view(&letter, 1));
  };
  return !text.starts_with('-') && !text.starts_with('.') && is_ascii(text) && std::ranges::all_of(text, is_allowed);
}

[[noreturn]] void refuse(const Path& file, std::string_view fault, const Json& value) {
  refuse_file(file, fault, excerpt(compact_text(value)),
              "Restore the file, or remove it and run `kitprobe install --save`.");
}

ExactPackage parse_package(const Json& object, const Path& file) {
  const auto word = [&](std::string_view key, bool is_required) {
    const std::string text(trim(text_member(object, key)));
    const bool is_given = is_required || !member(object, key).is_null();
    if (!is_plain_word(text) || (is_given && text.empty()))
      refuse(file, fmt::format("has a package with no proper \"{}\"", key), object);
    return text;
  };
  return {lowercase(word("name", true)), word("version", true), word("build", false), lowercase(word("sha256", false))};
}

}  // namespace

const ExactPackage* PackageSet::find(std::string_view name) const {
  return first_where(packages, [&](const ExactPackage& one) { return one.name == name; });
}

std::string_view name_of(Repository repository) {
  return repository == Repository::conda_forge ? "conda-forge" : "PyPI";
}

std::string platform_of(const Host& host) {
  return (host.is_windows() ? "win-" : "linux-") + (host.processor == "x86_64" ? "64" : host.processor);
}

std::optional<std::uint64_t> download_bytes(const ExactPackages& packages) {
  std::uint64_t total = 0;
  for (const ExactPackage& package : packages) {
    if (package.is_cached) continue;
    if (!package.bytes) return std::nullopt;
    total += *package.bytes;
  }
  return total;
}

std::string size_text(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return fmt::format("{:.1f} GB", size / 1e9);
  return size >= 1e6 ? fmt::format("{:.0f} MB", size / 1e6) : fmt::format("{:.0f} kB", size / 1e3);
}

Json to_json(const PackageSet& set) {
  const auto package_json = [](const ExactPackage& package) {
    Json json{{"name", package.name}, {"version", package.version}};
    if (!package.build.empty()) json["build"] = package.build;
    if (!package.sha256.empty()) json["sha256"] = package.sha256;
    return json;
  };
  return {{"repository", name_of(set.repository)},
          {"platform", set.platform},
          {"packages", map_to(set.packages, package_json)}};
}

PackageSet parse_package_set(const Json& object, const Path& file) {
  PackageSet set{.platform = lowercase(trim(text_member(object, "platform")))};
  const std::string repository = lowercase(trim(text_member(object, "repository")));
  if (repository == lowercase(name_of(Repository::pypi))) {
    set.repository = Repository::pypi;
  } else if (repository != name_of(Repository::conda_forge)) {
    refuse(file, "names a \"repository\" other than conda-forge and PyPI", member(object, "repository"));
  }
  const Json& packages = member(object, "packages");
  if (set.platform.empty() || !packages.is_array() || packages.empty())
    refuse(file, R"(has an install with no "platform" or no "packages")", object);
  for (const Json& package : packages) set.packages.push_back(parse_package(package, file));
  return set;
}

}  // namespace kitprobe
