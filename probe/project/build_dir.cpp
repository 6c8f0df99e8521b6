#include "probe/project/build_dir.h"

#include "presets/toolchain_file.h"
#include "probe/system/access.h"
#include "probe/system/disk.h"
#include "toolchains/base/format.h"
#include "toolchains/kits/path_characters.h"

namespace kitprobe {
namespace {

constexpr std::string_view cache_name = "CMakeCache.txt";

std::optional<std::string> cache_entry(const Files& files, const Path& build_dir, std::string_view name) {
  const auto cache = read_text(files, build_dir / cache_name);
  return cache ? std::optional(cache_entry_in(*cache, name).value_or("")) : std::nullopt;
}

bool is_build_of(const Files& files, const Path& build_dir, const Path& project_dir) {
  const auto source = cache_entry(files, build_dir, "CMAKE_HOME_DIRECTORY");
  return source && same_file(files, Path(*source, build_dir.syntax()), project_dir);
}

Path path_entry(const Files& files, const Path& build_dir, std::string_view name) {
  return Path(cache_entry(files, build_dir, name).value_or(""), build_dir.syntax());
}

// CMake refuses a cache that was copied or moved along with its project.
bool was_moved(const Files& files, const Path& build_dir) {
  const Path made_in = path_entry(files, build_dir, "CMAKE_CACHEFILE_DIR");
  return !made_in.empty() && !same_file(files, made_in, build_dir);
}

// It also refuses one that was made for sources in another place.
bool is_of_another_place(const Files& files, const Path& project_dir, const Path& build_dir) {
  const bool names_sources = !path_entry(files, build_dir, "CMAKE_HOME_DIRECTORY").empty();
  return was_moved(files, build_dir) || (names_sources && !is_build_of(files, build_dir, project_dir));
}

// The path itself if it is there, even as a link to nothing, or else the nearest such one above it.
Path nearest_entry(const Files& files, Path path) {
  while (!exists(files, path) && !is_link(path) && path.parent() != path) path = path.parent();
  return path;
}

std::optional<Finding> blocked_path(const Files& files, const Path& build_dir) {
  const Path entry = nearest_entry(files, build_dir);
  if (is_directory(files, entry)) return std::nullopt;
  std::string evidence = fmt::format("{} {}", entry, exists(files, entry) ? "is a file" : "does not exist");
  if (const auto target = link_target(entry))
    evidence = fmt::format("{} links to {}, which is not a directory", entry, *target);
  return Finding{Code::file_unwritable, fmt::format("The build directory {} cannot be made.", build_dir), evidence,
                 "Fix or remove that, or name another directory with `kitprobe setup --build-dir`."};
}

std::optional<Finding> closed_path(const Files& files, const Path& build_dir) {
  for (const Path& needed : {build_dir, build_dir / "CMakeFiles"}) {
    const Path dir = nearest_entry(files, needed);
    if (may_write_in(dir)) continue;
    return Finding{Code::file_unwritable, fmt::format("This user cannot build in {}.", build_dir),
                   fmt::format("{} is not writable", dir),
                   "Change that directory's owner with `chown -R`, or name another with `kitprobe setup --build-dir`."};
  }
  return std::nullopt;
}

// CMakeCache.txt.old, or CMakeCache.txt.old.2 and so on where that holds another text.
Path place_for_old_cache(const Files& files, const Path& dir, const std::string& cache) {
  const Path first = dir / cache_name + ".old";
  Path file = first;
  for (int number = 2; (exists(files, file) || is_link(file)) && read_text(files, file) != cache; ++number)
    file = first + fmt::format(".{}", number);
  return file;
}

// Whether `dir` is another preset's build of this project, or a build of unrelated sources.
bool is_someone_elses(const Files& files, const Path& dir, const Path& project_dir, const Path& top) {
  const Path source = resolve(files, path_entry(files, dir, "CMAKE_HOME_DIRECTORY"));
  if (source.empty() || is_build_of(files, dir, project_dir)) return !source.empty();
  const bool has_mark = cache_entry(files, dir, build_mark_variable) != "";
  return !has_mark && !source.is_within(resolve(files, project_dir)) && !source.is_within(resolve(files, top));
}

// Returns the file that keeps the old cache of `dir`, if it had one.
Path forget_under(const Files& files, const Path& project_dir, const Path& top, const Path& dir) {
  for (const std::string& name : files.list(dir)) {
    const Path entry = dir / name;
    if (dir.name().ends_with("-stamp") && (name.ends_with("-configure") || name.ends_with("-done"))) {
      remove_file(entry);  // ExternalProject's note that the step is done
    }

    if (name == "CMakeFiles" || name == ".git" || is_link(entry) || !is_directory(files, entry) ||
        is_someone_elses(files, entry, project_dir, top)) {
      continue;
    }
    forget_under(files, project_dir, top, entry);
  }
  // Remove the cache last: while it exists, the next run redoes an interrupted reset.
  const auto cache = read_text(files, dir / cache_name);
  if (!cache) return {};
  const Path kept = place_for_old_cache(files, dir, *cache);
  write_file(kept, *cache);
  remove_tree(dir / "CMakeFiles");
  remove_file(dir / cache_name);
  return kept;
}

}  // namespace

void require_supported_paths(const Files& files, const Path& project_dir, const Path& build_dir, const Kit& kit) {
  const bool uses_cmake = exists(files, project_dir / "CMakeLists.txt");
  for (const auto& [path, role] : {std::pair(project_dir, PathRole::project), {build_dir, PathRole::build_dir}}) {
    auto hazard = check_path_characters(path, role, kit.toolkit ? kit.toolkit->backend : nullptr);
    if (!hazard && uses_cmake)
      hazard = check_path_for_cmake(path, role, kit.cmake.version.value_or(Version()), kit.generator);
    if (hazard) throw Stop(*hazard);
  }
}

void require_usable_build_dir(const Files& files, const Path& project_dir, const Path& build_dir) {
  const std::string fix = "Name a directory of its own with `--build-dir`.";
  if (resolve(files, project_dir).is_within(resolve(files, build_dir)) || exists(files, build_dir / "CMakeLists.txt")) {
    throw Stop({Code::usage, fmt::format("The build directory {} contains sources.", build_dir), "", fix});
  }
  if (exists(files, build_dir) && !is_directory(files, build_dir)) {
    throw Stop({Code::usage, fmt::format("The build directory {} is a file.", build_dir), "", fix});
  }
  const Path source = path_entry(files, build_dir, "CMAKE_HOME_DIRECTORY");
  if (!was_moved(files, build_dir) && exists(files, source) && !is_build_of(files, build_dir, project_dir)) {
    throw Stop(
        {Code::usage, fmt::format("{} is the build directory of another project.", build_dir), source.text(), fix});
  }
  if (!exists(files, project_dir / "CMakeLists.txt")) return;  // other build systems do not use the directory
  for (const auto& obstacle : {blocked_path(files, build_dir), closed_path(files, build_dir)}) {
    if (obstacle) throw Stop(*obstacle);
  }
}

Findings check_build_dir(const Files& files, const Path& project_dir, const Path& build_dir,
                         const std::optional<std::string>& kit_id) {
  if (const auto obstacle = blocked_path(files, build_dir)) return {*obstacle};
  const auto stale = [&](std::string_view fault, std::string evidence) {
    return Findings{{Code::stale_cmake_cache, fmt::format("{} was configured {}.", build_dir, fault),
                     std::move(evidence),
                     kit_id ? "Run `kitprobe setup`." : "Remove its CMakeCache.txt and CMakeFiles.", Severity::error}};
  };
  if (is_of_another_place(files, project_dir, build_dir)) {
    return stale("in another place, so CMake refuses it",
                 fmt::format("its cache is that of {}, for the sources in {}",
                             path_entry(files, build_dir, "CMAKE_CACHEFILE_DIR"),
                             path_entry(files, build_dir, "CMAKE_HOME_DIRECTORY")));
  }
  // A configure that failed before project() has chosen no tools, and has left no mark.
  const bool has_tools = cache_entry(files, build_dir, "CMAKE_PLATFORM_INFO_INITIALIZED") == "1";
  if (kit_id && has_tools && !cache_entry(files, build_dir, build_mark_variable).value_or("").starts_with(*kit_id))
    return stale("for another kit", "");
  // Only a warning: a health check often runs as another user than the build does.
  const auto obstacle = closed_path(files, build_dir);
  return obstacle ? Findings{obstacle->as(Severity::warning)} : Findings();
}

bool is_stale(const Files& files, const Path& project_dir, const Path& build_dir, const std::string& mark) {
  return cache_entry(files, build_dir, build_mark_variable).value_or(mark) != mark ||
         is_of_another_place(files, project_dir, build_dir);
}

Finding forget_configuration(const Files& files, const Path& project_dir, const Path& build_dir) {
  const Path kept = forget_under(files, project_dir, build_dir, build_dir);
  return {Code::stale_cmake_cache,
          fmt::format("{} was configured for another kit or place, so it is reset.", build_dir), "",
          fmt::format("Options that you set by hand are in {}.", kept.name())};
}

std::optional<std::string> cache_entry_in(std::string_view cache, std::string_view name) {
  const auto typed = after(cache, fmt::format("\n{}:", name));
  return typed ? std::optional(std::string(trim(after(before(*typed, "\n"), "=").value_or("")))) : std::nullopt;
}

}  // namespace kitprobe
