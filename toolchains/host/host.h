// The interfaces through which toolchains/ and presets/ reach a machine.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "toolchains/base/path.h"
#include "toolchains/base/text.h"
#include "toolchains/base/version.h"
#include "toolchains/host/environment.h"
#include "toolchains/host/files.h"
#include "toolchains/host/processes.h"

namespace kitprobe {

// Read-only access to the 64-bit view of the Windows registry. A key starts with HKLM or HKCU, and uses backslashes.
class Registry {
 public:
  virtual ~Registry() = default;

  virtual std::optional<std::string> text(std::string_view key, std::string_view name) const = 0;
  virtual Strings subkeys(std::string_view key) const = 0;
};

// Caches the output of tools. Safe to call from several threads.
class ToolCache {
 public:
  virtual ~ToolCache() = default;

  // Returns nothing if any file that the answer depends on has changed.
  virtual std::optional<Outcome> look_up(const std::string& query) const = 0;
  virtual void store(const std::string& query, const Outcome& answer, const Paths& dependencies) const = 0;
};

struct Host {
  const Files& files;
  const Processes& processes;

  const ToolCache& tool_cache;
  Environment environment;
  Path working_dir;
  std::string processor = "x86_64";  // the first part of a target triple
  Seconds deadline{20};              // for one probe or check
  unsigned jobs = 1;
  const Registry* registry = nullptr;  // on Windows
  Path own_program;  // kitprobe itself, which is run again to query a GPU driver; if empty, none is queried

  // The same machine, seen through other files and another environment.
  Host with(const Files& other_files, const Environment& variables) const {
    return {other_files, processes, tool_cache, variables, working_dir,
            processor,   deadline,  jobs,       registry,  own_program};
  }

  Host with(const Processes& other_processes) const {
    return {files,     other_processes, tool_cache, environment, working_dir,
            processor, deadline,        jobs,       registry,    own_program};
  }

  bool is_windows() const { return working_dir.is_windows(); }
  std::optional<std::string> registry_text(std::string_view key, std::string_view name) const {
    return registry == nullptr ? std::nullopt : registry->text(key, name);
  }

  std::optional<Path> find_on_path(std::string_view name) const {
    return find_program(files, environment.paths("PATH"), name);
  }
  // A path as the user typed it, made absolute.
  Path path(std::string_view text) const { return (working_dir / text).normal(); }
};

// A shared library that this process has loaded. It is never unloaded.
struct SharedLibrary {
  Path file;
  std::function<void*(const char* name)> find_symbol;
};

// Opens a library as the system's loader would for any program.
using LibraryOpener = std::optional<SharedLibrary> (*)(const Path& name);

}  // namespace kitprobe
