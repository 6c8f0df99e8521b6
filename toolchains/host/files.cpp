#include "toolchains/host/files.h"

#include "toolchains/base/lists.h"

namespace kitprobe {

Strings Files::list_where(const Path& dir, const std::function<bool(std::string_view)>& keep) const {
  return filtered(list(dir), std::cref(keep));
}

std::optional<std::string> read_text(const Files& files, const Path& file) {
  return files.read(file, 0, longest_text_file);
}

std::string read_or_empty(const Files& files, const Path& file) {
  return read_text(files, file).value_or("");
}

bool exists(const Files& files, const Path& path) {
  return files.info(path).has_value();
}

bool is_directory(const Files& files, const Path& path) {
  const auto info = files.info(path);
  return info && info->is_directory;
}

bool is_program(const Files& files, const Path& path) {
  const auto info = files.info(path);
  return info && !info->is_directory && info->is_executable;
}

bool is_script(const Files& files, const Path& path) {
  return files.read(path, 0, 2) == "#!";
}

Path resolve(const Files& files, const Path& path) {
  auto real = files.real_path(path);
  return real ? std::move(*real) : path.normal();
}

bool same_file(const Files& files, const Path& one, const Path& other) {
  return resolve(files, one) == resolve(files, other);
}

std::string stamp_of(const Files& files, const Path& path) {
  const auto info = files.info(path);
  return info ? info->stamp : "absent";
}

Paths glob(const Files& files, const Path& base, std::string_view pattern) {
  Paths found{base};
  for (const std::string_view name : split(pattern, "/")) {
    Paths next;
    for (const Path& dir : found) {
      if (!contains(name, "*")) {
        if (exists(files, dir / name)) next.push_back(dir / name);
        continue;
      }
      const std::string_view start = before(name, "*");
      const auto matches = [&](std::string_view entry) {
        return base.is_windows() ? fits_pattern(lowercase(entry), lowercase(name))
                                 : entry.starts_with(start) && fits_pattern(entry, name);
      };
      for (const std::string& entry : files.list_where(dir, matches)) next.push_back(dir / entry);
    }
    found = std::move(next);
  }
  return found;
}

void search_file(const Files& files, const Path& file, std::string_view marker,
                 const std::function<bool(std::string_view)>& take) {
  constexpr std::size_t chunk = std::size_t{4} << 20U;
  constexpr std::size_t overlap = 128;
  for (std::uint64_t offset = 0;; offset += chunk) {
    const std::string bytes = files.read(file, offset, chunk + overlap).value_or("");
    for (auto at = bytes.find(marker); at < chunk; at = bytes.find(marker, at + 1)) {
      if (take(std::string_view(bytes).substr(at, overlap).substr(marker.size()))) return;
    }
    if (bytes.size() <= chunk) return;
  }
}

Path as_program(const Path& path) {
  return path.is_windows() && !contains(path.name(), ".") ? path + ".exe" : path;
}

std::optional<Path> find_program(const Files& files, const Paths& dirs, std::string_view name) {
  for (const Path& dir : dirs) {
    if (Path program = as_program(dir / name); is_program(files, program)) return program;
  }
  return std::nullopt;
}

}  // namespace kitprobe
