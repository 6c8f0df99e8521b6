#include "probe/project/build_folder.h"

#include "presets/toolchain_file.h"
#include "probe/system/disk.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

constexpr std::string_view cache_name = "CMakeCache.txt";

std::optional<std::string> cache_entry(const Files& files, const Path& build_folder, std::string_view name) {
  const auto cache = read_text(files, build_folder / cache_name);
  if (!cache) return std::nullopt;
  return cache_entry_in(*cache, name).value_or("");
}

bool is_build_of(const Files& files, const Path& build_folder, const Path& project_folder) {
  const auto source = cache_entry(files, build_folder, "CMAKE_HOME_DIRECTORY");
  return source && same_file(files, Path(*source, build_folder.syntax()), project_folder);
}

Path path_entry(const Files& files, const Path& build_folder, std::string_view name) {
  return Path(cache_entry(files, build_folder, name).value_or(""), build_folder.syntax());
}

// CMake refuses a cache that came along when its project was copied or moved.
bool was_moved(const Files& files, const Path& build_folder) {
  const Path made_in = path_entry(files, build_folder, "CMAKE_CACHEFILE_DIR");
  return !made_in.empty() && !same_file(files, made_in, build_folder);
}

// Another preset's build of the project, or a build of sources that are no part of it.
bool is_someone_elses(const Files& files, const Path& folder, const Path& project_folder, const Path& top) {
  const Path source = resolve(files, path_entry(files, folder, "CMAKE_HOME_DIRECTORY"));
  if (source.empty() || is_build_of(files, folder, project_folder)) return !source.empty();
  const bool has_mark = cache_entry(files, folder, build_mark_variable) != "";
  return !has_mark && !source.is_within(resolve(files, project_folder)) && !source.is_within(resolve(files, top));
}

void forget_under(const Files& files, const Path& project_folder, const Path& top, const Path& folder) {
  for (const std::string& name : files.list(folder)) {
    const Path entry = folder / name;
    if (folder.name().ends_with("-stamp") && (name.ends_with("-configure") || name.ends_with("-done"))) {
      remove_file(entry);  // ExternalProject's note that the step is done
    }

    if (name == "CMakeFiles" || name == ".git" || is_link(entry) || !is_folder(files, entry) ||
        is_someone_elses(files, entry, project_folder, top)) {
      continue;
    }
    forget_under(files, project_folder, top, entry);
  }
  // The cache goes last: as long as it is there, an interrupted run is taken up again.
  const auto cache = read_text(files, folder / cache_name);
  if (!cache) return;
  write_file(folder / cache_name + ".old", *cache);
  remove_tree(folder / "CMakeFiles");
  remove_file(folder / cache_name);
}

}  // namespace

void require_usable_build_folder(const Files& files, const Path& project_folder, const Path& build_folder) {
  const std::string fix = "Name a folder of its own with `--build-dir`.";
  if (resolve(files, project_folder).is_within(resolve(files, build_folder)) ||
      exists(files, build_folder / "CMakeLists.txt")) {
    throw Stop({Code::usage, fmt::format("The build folder {} holds sources.", build_folder), "", fix});
  }
  if (exists(files, build_folder) && !is_folder(files, build_folder)) {
    throw Stop({Code::usage, fmt::format("The build folder {} is a file.", build_folder), "", fix});
  }
  const Path source = path_entry(files, build_folder, "CMAKE_HOME_DIRECTORY");
  if (!was_moved(files, build_folder) && exists(files, source) && !is_build_of(files, build_folder, project_folder)) {
    throw Stop(
        {Code::usage, fmt::format("{} is the build folder of another project.", build_folder), source.text(), fix});
  }
}

bool is_stale(const Files& files, const Path& build_folder, const std::string& mark) {
  return cache_entry(files, build_folder, build_mark_variable).value_or(mark) != mark || was_moved(files, build_folder);
}

Finding forget_configuration(const Files& files, const Path& project_folder, const Path& build_folder) {
  forget_under(files, project_folder, build_folder, build_folder);
  return {Code::stale_cmake_cache,
          fmt::format("{} was configured for another kit, and will be configured anew.", build_folder), "",
          fmt::format("Options that you set by hand are in {}.old.", cache_name)};
}

std::optional<std::string> cache_entry_in(std::string_view cache, std::string_view name) {
  const auto typed = after(cache, fmt::format("\n{}:", name));
  return typed ? std::optional(std::string(trim(after(before(*typed, "\n"), "=").value_or("")))) : std::nullopt;
}

}  // namespace kitprobe
