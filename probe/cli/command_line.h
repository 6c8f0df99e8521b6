#pragma once

#include <optional>
#include <string>

#include "probe/cli/flags.h"

namespace kitprobe {

constexpr std::string_view program_summary =
    "Finds this machine's CUDA C++ toolchains, writes CMake presets, and proves them on the GPU.";

// The one list, from which the help, the man page and the completions are made.
std::vector<CommandSpec> all_commands();

struct CommandLine {
  CommandSpec command;
  Arguments arguments;
  Strings handed_over;              // the command behind `--`
  std::optional<std::string> help;  // to print, in place of running anything
};

// Known even of a line that does not parse, since exec has its own status for that.
bool is_exec(const Strings& words);

// Bad usage stops the command.
CommandLine parse_command_line(const Strings& words);

}  // namespace kitprobe
