#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "toolchains/base/finding.h"
#include "toolchains/host/host.h"
#include "toolchains/model/architecture.h"
#include "toolchains/model/toolkit.h"
#include "toolchains/platforms/places.h"

namespace kitprobe {

// What package managers call a piece of software. @ stands for the toolkit's major version, and # for its release.
struct Package {
  std::array<std::string_view, 5> names;  // with apt, dnf, zypper, pacman and conda
  std::string_view vendor;                // whose own repository the first three need, if any
};

// A library that `--with` knows.
struct LibraryKind {
  std::string_view name;
  std::string_view file_stem;  // of libSTEM.so
  Package package;
  std::string_view header;  // the one with the version
  std::array<std::string_view, 3> version_macros;
  // What find modules call it, as in CUDNN_ROOT. Empty for a part of the toolkit.
  std::string_view variable_prefix;
  // The file that says which toolkit it was built for, and the text in front of that version.
  std::string_view built_for_file;
  std::string_view built_for_marker;
  Code if_missing = Code::library_missing;
  Code if_mixed = Code::library_version_mix;

  bool is_part_of_toolkit() const { return variable_prefix.empty(); }
  bool needs_toolkit() const { return is_part_of_toolkit() || !built_for_file.empty(); }
};

struct Library {
  const LibraryKind* kind = nullptr;
  Version version;
  Path root;
  Path include_dir;
  Path file;     // to link
  Path toolkit;  // the root of the toolkit that it came with or was copied into
  std::optional<int> cuda_major;
  Provenance provenance;
  Path dll;  // on Windows, where `file` is an import library

  const Path& loaded_file() const { return dll.empty() ? file : dll; }
  std::string name() const { return std::string(kind->name); }
};

struct Framework {
  enum class Kind : std::uint8_t { torch, paddle };

  Kind kind = Kind::torch;
  Path python;
  Path python_headers;
  Path root;  // the package's directory
  std::string version;
  Version cuda;  // empty for a CPU build
  Architectures architectures;
  int standard = 17;
  bool has_cxx11_abi = true;
  Path libstdcxx;  // that is loaded once it is imported
  bool needs_nvtoolsext = false;

  Path onednn;          // Paddle's own copy, if it was built with one
  Path onednn_headers;  // where a whole dnnl.hpp for that is known

  std::optional<Finding> problem;  // where the Python has no framework

  std::string name() const { return kind == Kind::torch ? "torch" : "paddle"; }
  std::string label() const { return (kind == Kind::torch ? "PyTorch " : "PaddlePaddle ") + version; }
};

}  // namespace kitprobe
