// The causes behind CUDA's numbered errors. One number has several, which the machine tells apart.
#pragma once

#include <string>

#include "toolchains/base/finding.h"
#include "toolchains/model/gpu.h"

namespace kitprobe {

namespace cuda_error {
constexpr int out_of_memory = 2;
constexpr int stub_library = 34;
constexpr int insufficient_driver = 35;
constexpr int call_needs_newer_driver = 36;
constexpr int devices_unavailable = 46;
constexpr int no_device = 100;
constexpr int invalid_device = 101;
constexpr int no_kernel_image = 209;
constexpr int unsupported_ptx = 222;
constexpr int system_not_ready = 802;
constexpr int system_driver_mismatch = 803;
constexpr int compat_not_supported = 804;
constexpr int unknown = 999;
}  // namespace cuda_error

// `environment` is that of the program which met the error.
Finding explain_cuda_error(const Host& host, const Environment& environment, const GpuSurvey& survey, int error,
                           const std::string& evidence);

bool has_kernel_module(const Host& host);
Finding driver_not_loaded(const std::string& evidence);

}  // namespace kitprobe
