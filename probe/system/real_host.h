// The machine that kitprobe runs on, behind the interfaces of toolchains/host.
#pragma once

#include "toolchains/host/host.h"

namespace kitprobe {

class RealFiles : public Files {
 public:
  std::optional<FileInfo> info(const Path& path) const override;
  std::optional<Path> real_path(const Path& path) const override;
  Strings list(const Path& folder) const override;
  std::optional<std::string> read(const Path& file, std::uint64_t offset, std::size_t count) const override;
};

class RealProcesses : public Processes {
 public:
  Outcome run(const Command& command) const override;
};

// Asks the driver in a second kitprobe process, so that a driver which hangs or crashes takes only that one along.
class ChildDriver : public Driver {
 public:
  explicit ChildDriver(const Processes& processes) : processes_(processes) {}

  DriverAnswer query(const Environment& environment, Seconds deadline) const override;

 private:
  const Processes& processes_;
};

// Null except on Windows.
const Registry* system_registry();

// The hidden command that ChildDriver runs, and the text that it prints.
constexpr std::string_view driver_query_command = "query-driver";
std::string answer_driver_query();

}  // namespace kitprobe
