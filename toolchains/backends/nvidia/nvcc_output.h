// Reading what nvcc prints.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "toolchains/backends/backend.h"

namespace kitprobe::nvidia {

// From --version.
std::optional<Version> read_nvcc_version(std::string_view text);

// From --help. --list-gpu-code would leave out 90a and its kind.
std::string condense_nvcc_help(std::string_view help);  // to what the next two read
Architectures read_nvcc_architectures(std::string_view help);
std::vector<int> read_nvcc_standards(std::string_view help);

// The "#$" lines of --dryrun and --verbose: nvcc's variables, and the commands that it runs.
class NvccTrace {
 public:
  explicit NvccTrace(std::string_view log);

  bool empty() const { return lines_.empty(); }
  // The last value given to a variable such as _HERE_ or PATH.
  std::string variable(std::string_view name) const;
  // The directories that follow `flag` in a variable such as INCLUDES.
  Paths dirs(std::string_view name, std::string_view flag) const;

  CompilerTrace tools_and_code(const Files& files) const;

 private:
  Path locate(const Files& files, const std::string& program) const;
  Architectures embedded_code() const;

  Strings lines_;
};

// The programs without which nvcc cannot build.
const Strings& nvcc_helper_names();

CompilerTrace read_trace(const Files& files, std::string_view build_log);
Architectures architectures_in(const Strings& flags);

}  // namespace kitprobe::nvidia
