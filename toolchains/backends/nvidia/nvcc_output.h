// Reading what nvcc prints.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "toolchains/base/version.h"
#include "toolchains/host/files.h"
#include "toolchains/model/architecture.h"

namespace kitprobe {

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
  // The folders that follow `flag` in a variable such as INCLUDES.
  Paths folders(std::string_view name, std::string_view flag) const;

  // The file that nvcc runs for a program such as ptxas, looked up as nvcc does.
  std::optional<Path> helper(const Files& files, const std::string& name) const;
  std::optional<Path> host_compiler(const Files& files) const;
  // The code that went into the object file.
  Architectures embedded_code() const;

 private:
  std::optional<Path> locate(const Files& files, const std::string& program) const;

  Strings lines_;
};

// The programs without which nvcc cannot build.
const Strings& nvcc_helper_names();

}  // namespace kitprobe
