#pragma once

#include <map>

#include "toolchains/base/finding.h"
#include "toolchains/model/architecture.h"
#include "toolchains/platforms/places.h"

namespace kitprobe {

struct Backend;

// The host compilers that a toolkit accepts, by major version. Where a limit is absent, the build decides.
struct HostLimits {
  std::optional<int> newest_gcc;
  std::optional<int> newest_clang;
  bool refuses_libcxx = false;    // on x86
  std::optional<int> oldest_msc;  // as _MSC_VER
  std::optional<int> newest_msc;
  std::map<Version, std::string> math_clashes;  // from this glibc on, both it and the toolkit declare this function
};

// What only the toolkit's compiler itself can tell.
struct ToolkitFacts {
  Version version;
  Architectures architectures;
  std::vector<int> standards;
};

// One installed GPU toolkit: a device compiler with its headers and runtime.
struct Toolkit {
  const Backend* backend = nullptr;  // that found it
  std::string_view product;          // such as "CUDA"
  Path root;
  Path compiler;
  Path real_compiler;                   // the program behind `compiler`, where that is a distribution's script
  std::map<std::string, Path> helpers;  // the programs that the compiler runs
  Paths data_files;                     // and the other files that decide what it builds
  Path include_dir;
  Path library_dir;
  Path library_prefix;              // where an SDK keeps this toolkit's larger libraries apart
  bool finds_own_libraries = true;  // false in wheels, where the compiler looks in a directory that is not there
  bool is_from_conda = false;

  // On Windows.
  Path dll_dir;
  bool has_msbuild_files = false;
  bool needs_standard_preprocessor = false;  // its headers refuse MSVC's default one

  Version header_version;
  HostLimits limits;
  Provenance provenance;
  std::optional<ToolkitFacts> facts;
  std::optional<Finding> problem;

  bool usable() const { return facts && !problem; }
  Version version() const { return facts ? facts->version : header_version; }
  // The directory that holds include/, which is under targets/ in a conda prefix.
  Path home() const { return include_dir.parent(); }
  // Whether its headers lie among the system's, and not in a directory of their own.
  bool is_in_system_dirs() const { return root.text() == "/usr"; }
  // Such as "CUDA 12.4".
  std::string label() const { return std::string(product) + " " + version().first(2).text(); }
};

}  // namespace kitprobe
