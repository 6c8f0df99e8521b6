// An installed PyTorch or PaddlePaddle, as far as its extensions must match it.

#pragma once

#include "toolchains/base/finding.h"
#include "toolchains/host/host.h"
#include "toolchains/model/architecture.h"

namespace kitprobe {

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
