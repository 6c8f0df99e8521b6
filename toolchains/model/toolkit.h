#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "toolchains/backends/nvidia/headers.h"
#include "toolchains/base/finding.h"
#include "toolchains/host/host.h"
#include "toolchains/model/architecture.h"
#include "toolchains/platforms/places.h"

namespace kitprobe {

// What only nvcc itself can tell.
struct NvccFacts {
  Version version;
  Architectures architectures;
  std::vector<int> standards;
};

struct Toolkit {
  Path root;
  Path nvcc;
  Path real_nvcc;  // another file than `nvcc` only in Debian's package
  Path include_folder;
  Path library_folder;
  bool nvcc_finds_libraries = true;  // false in wheels, where nvcc.profile names a lib64 that is not there
  bool is_from_conda = false;

  // On Windows.
  Path dll_folder;  // bin until CUDA 12.9, and a folder under it since
  bool has_msbuild_files = false;
  bool needs_standard_preprocessor = false;  // its CUB and Thrust refuse MSVC's default one

  std::map<std::string, Path> helpers;
  Version header_version;
  HostLimits limits;
  bool plain_cospi = false;  // declared with no exception specifier
  bool plain_rsqrt = false;
  Provenance provenance;
  std::optional<NvccFacts> facts;
  std::optional<Finding> problem;

  bool usable() const { return facts && !problem; }
  Version version() const { return facts ? facts->version : header_version; }
  // The folder that holds include/, which is under targets/ in a conda prefix.
  Path home() const { return include_folder.parent(); }
  // Whether its headers lie among the system's, and not in a folder of their own.
  bool is_scattered() const { return root.text() == "/usr"; }
  // Such as "CUDA 12.4".
  std::string label() const { return "CUDA " + version().first(2).text(); }
};

// Every toolkit, once each. nvcc describes its layout only if it can run a host compiler: any will do.
std::vector<Toolkit> detect_toolkits(const Host& host, const Places& folders, const Paths& pinned,
                                     const Path& host_compiler);

// Whether a path that the user gave means this toolkit: its root, its home, its bin folder or its nvcc.
bool is_named_by(const Host& host, const Toolkit& toolkit, const Path& path);

}  // namespace kitprobe
