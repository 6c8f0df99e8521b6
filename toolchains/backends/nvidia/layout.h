#pragma once

#include "toolchains/backends/nvidia/nvcc_output.h"
#include "toolchains/model/toolkit.h"

namespace kitprobe {

// Everything about the toolkit of `real_nvcc` that its files tell. Where `trace` is empty, the usual layouts stand
// in for what nvcc would have said. A missing part makes the toolkit's `problem`.
Toolkit read_layout(const Host& host, const Path& real_nvcc, const NvccTrace& trace);

}  // namespace kitprobe
