#pragma once

#include <optional>
#include <string>

#include "probe/commands/command.h"

namespace kitprobe {

struct CommandLine {
  CommandSpec command;
  Arguments arguments;
  Strings command_to_run;           // the command behind `--`
  std::optional<std::string> help;  // to print, in place of running anything
};

// Known even of a line that does not parse, since exec has its own status for that.
bool is_exec(const Strings& words);

// Bad usage stops the command.
CommandLine parse_command_line(const Strings& words);

}  // namespace kitprobe
