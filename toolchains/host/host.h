// The one way from toolchains/ and presets/ to a machine.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "toolchains/base/text.h"
#include "toolchains/base/version.h"
#include "toolchains/host/environment.h"
#include "toolchains/host/files.h"
#include "toolchains/host/processes.h"

namespace kitprobe {

// Windows' registry, to read, in its 64-bit view. A key starts with HKLM or HKCU, and has backslashes.
class Registry {
 public:
  virtual ~Registry() = default;

  virtual std::optional<std::string> text(std::string_view key, std::string_view name) const = 0;
  virtual Strings subkeys(std::string_view key) const = 0;
};

// Remembers what tools printed. Safe to call from several threads.
class ToolCache {
 public:
  virtual ~ToolCache() = default;

  // Gives nothing once any of the answer's witnesses has changed.
  virtual std::optional<Outcome> look_up(const std::string& query) const = 0;
  virtual void store(const std::string& query, const Outcome& answer, const Paths& dependencies) const = 0;
};

struct Host {
  const Files& files;
  const Processes& processes;

  const ToolCache& tool_cache;
  Environment environment;
  Path working_dir;
  std::string processor = "x86_64";  // as a compiler's triple starts
  Seconds deadline{20};              // for one probe or check
  unsigned jobs = 1;
  const Registry* registry = nullptr;  // on Windows
  Path own_program;  // kitprobe itself, which is run again to query a GPU driver. Where it is empty, none is queried.

  // The same machine, seen through other files and another environment.
  Host with(const Files& other_files, const Environment& variables) const {
    return {other_files, processes, tool_cache, variables, working_dir,
            processor,   deadline,  jobs,       registry,  own_program};
  }

  bool is_windows() const { return working_dir.is_windows(); }
  std::optional<std::string> registry_text(std::string_view key, std::string_view name) const {
    return registry == nullptr ? std::nullopt : registry->text(key, name);
  }

  // A path as the user typed it, made absolute.
  Path path(std::string_view text) const { return (working_dir / text).normal(); }
};

}  // namespace kitprobe
