#include "probe/project/build_dir.h"

#include "presets/toolchain_file.h"
#include "probe/system/disk.h"
#include "toolchains/base/format.h"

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

// Whether `dir` is another preset's build of this project, or a build of unrelated sources.
bool is_someone_elses(const Files& files, const Path& dir, const Path& project_dir, const Path& top) {
  const Path source = resolve(files, path_entry(files, dir, "CMAKE_HOME_DIRECTORY"));
  if (source.empty() || is_build_of(files, dir, project_dir)) return !source.empty();
  const bool has_mark = cache_entry(files, dir, build_mark_variable) != "";
  return !has_mark && !source.is_within(resolve(files, project_dir)) && !source.is_within(resolve(files, top));
}

void forget_under(const Files& files, const Path& project_dir, const Path& top, const Path& dir) {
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
  if (!cache) return;
  write_file(dir / cache_name + ".old", *cache);
  remove_tree(dir / "CMakeFiles");
  remove_file(dir / cache_name);
}

}  // namespace

void require_usable_build_dir(const Files& files, const Path& project_dir, const Path& build_dir) {
  const std::string fix = "Name a folder of its own with `--build-dir`.";
  if (resolve(files, project_dir).is_within(resolve(files, build_dir)) || exists(files, build_dir / "CMakeLists.txt")) {
    throw Stop({Code::usage, fmt::format("The build folder {} holds sources.", build_dir), "", fix});
  }
  if (exists(files, build_dir) && !is_directory(files, build_dir)) {
    throw Stop({Code::usage, fmt::format("The build folder {} is a file.", build_dir), "", fix});
  }
  const Path source = path_entry(files, build_dir, "CMAKE_HOME_DIRECTORY");
  if (!was_moved(files, build_dir) && exists(files, source) && !is_build_of(files, build_dir, project_dir)) {
    throw Stop({Code::usage, fmt::format("{} is the build folder of another project.", build_dir), source.text(), fix});
  }
}

bool is_stale(const Files& files, const Path& build_dir, const std::string& mark) {
  return cache_entry(files, build_dir, build_mark_variable).value_or(mark) != mark || was_moved(files, build_dir);
}

Finding forget_configuration(const Files& files, const Path& project_dir, const Path& build_dir) {
  forget_under(files, project_dir, build_dir, build_dir);
  return {Code::stale_cmake_cache,
          fmt::format("{} was configured for another kit, and will be configured anew.", build_dir), "",
          fmt::format("Options that you set by hand are in {}.old.", cache_name)};
}

std::optional<std::string> cache_entry_in(std::string_view cache, std::string_view name) {
  const auto typed = after(cache, fmt::format("\n{}:", name));
  return typed ? std::optional(std::string(trim(after(before(*typed, "\n"), "=").value_or("")))) : std::nullopt;
}

}  // namespace kitprobe
