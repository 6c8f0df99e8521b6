// Reading what nvcc prints.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "toolchains/backends/backend.h"

namespace kitprobe::nvidia {

// From --version.
std::optional<Version> read_nvcc_version(std::string_view text);

// From --help, since --list-gpu-code omits suffixed architectures such as 90a.
std::string condense_nvcc_help(std::string_view help);  // keeps only the sections that the next two parse
Architectures read_nvcc_architectures(std::string_view help);
std::vector<int> read_nvcc_standards(std::string_view help);

// The "#$" lines of --dryrun and --verbose: nvcc's variables, and the commands that it runs.
struct NvccTrace {
  explicit NvccTrace(std::string_view log);

  // The last value given to a variable such as _HERE_ or PATH.
  std::string variable(std::string_view name) const;
  // The directories that follow `flag` in a variable such as INCLUDES.
  Paths dirs(std::string_view name, std::string_view flag) const;

  Strings lines;
};

// The programs without which nvcc cannot build.
const Strings& nvcc_helper_names();

CompilerTrace read_trace(const Files& files, std::string_view build_log);
Architectures architectures_in(const Strings& flags);

}  // namespace kitprobe::nvidia
