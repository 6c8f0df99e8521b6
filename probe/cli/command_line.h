#pragma once

#include <optional>
#include <string>

#include "probe/cli/flags.h"

namespace kitprobe {

struct CommandLine {
  CommandSpec command;
  Arguments arguments;
  std::optional<std::string> help;  // to print, in place of running anything
};

// Bad usage stops the command.
CommandLine parse_command_line(const Strings& words);

}  // namespace kitprobe
