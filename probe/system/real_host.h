// The machine that kitprobe runs on, behind the interfaces of toolchains/host.
#pragma once

#include "toolchains/host/host.h"

namespace kitprobe {

// Both stop the command when they run into a limit of this process, since any answer would then be misleading.
class RealFiles : public Files {
 public:
  std::optional<FileInfo> info(const Path& path) const override;
  std::optional<Path> real_path(const Path& path) const override;
  Strings list(const Path& dir) const override;
#ifndef _WIN32
  Strings list_unsorted(const Path& dir) const override;
#endif
#ifdef __linux__  // elsewhere, resolving a plain file's path also corrects its letter case
  bool is_surely_no_link(const Path& path) const override;
#endif
  std::optional<std::string> read(const Path& file, std::uint64_t offset, std::size_t count) const override;
};

class RealProcesses : public Processes {
 public:
  Outcome run(const Command& command) const override;
};

// Null except on Windows.
const Registry* system_registry();

std::optional<SharedLibrary> open_shared_library(const Path& name);

}  // namespace kitprobe
