// Each value is from the vendor's own scripts, or from projects that build for it. None was seen on a real machine.

#include "toolchains/backends/others/others.h"

namespace kitprobe::others {

const Table& table() {
  constexpr auto prepend = Setting::Mode::prepend_path;
  // clang-format off
  static const Table rows{{
      {.backend = "corex", .vendor = "iluvatar", .title = "Iluvatar", .product = "CoreX",
       .roots = {.variables = {"COREX_HOME", "COREX_PATH", "CUDA_HOME", "CUDA_PATH"},
                 .usual = {{"", "usr/local/corex*", "/usr/local"}},
                 .programs = {"ixsmi", "nvcc"},
                 .landmarks = {"release-corex.txt"}},
       .version_file = "release-corex.txt", .version_marker = "sdk",
       .compiler = "bin/clang++",
       .environment = {{"COREX_HOME", "$ROOT"}, {"CUDA_HOME", "$ROOT"}, {"PATH", "$ROOT/bin", prepend},
                       {"LD_LIBRARY_PATH", "$ROOT/lib64", prepend}},
       .node_prefix = "iluvatar",
       .driver_version_file = "/sys/module/iluvatar/version"},

      {.backend = "maca", .vendor = "metax", .title = "MetaX", .product = "MACA",
       .roots = {.variables = {"MACA_PATH"},
                 .usual = {{"", "opt/maca*", "/opt"}},
                 .landmarks = {"mxgpu_llvm"}},
       .version_file = "Version.txt", .version_marker = ":",
       .compiler = "mxgpu_llvm/bin/mxcc",
       .environment = {{"MACA_PATH", "$ROOT"}, {"CUCC_PATH", "$ROOT/tools/cu-bridge"},
                       {"PATH", "$ROOT/bin:$ROOT/tools/cu-bridge/tools:$ROOT/tools/cu-bridge/bin", prepend},
                       {"LD_LIBRARY_PATH", "$ROOT/lib:$ROOT/mxgpu_llvm/lib", prepend}},
       .imitations = {{"HOME", "cu-bridge"}, {"CUBRIDGE_HOME", "cu-bridge"}},
       .shared_node = "/dev/mxcd", .device_dirs = "sys/module/metax/drivers/pci:*/*:*:*"},

      {.backend = "xpu", .vendor = "kunlun", .title = "Kunlun", .product = "XPU",
       .roots = {.variables = {"XPU_HOME"},
                 .usual = {{"", "usr/local/xpu*", "/usr/local"}},
                 .programs = {"xpu-smi", "xpu_smi"},
                 .landmarks = {"so/libxpurt.so", "lib64/libxpurt.so", "lib/libxpurt.so"}},
       .version_file = "version.txt",
       .compiler = "bin/clang++",
       .compiler_variables = {"XPU_TOOLCHAIN", "CLANG_PATH"}, .compiler_landmark = "bin/xpu2-elfconv",
       .environment = {{"XPU_HOME", "$ROOT"}, {"XPU_TOOLCHAIN", "$COMPILER_ROOT"}, {"CLANG_PATH", "$COMPILER_ROOT"},
                       {"PATH", "$ROOT/bin", prepend}},
       .imitations = {{"", "usr/local/xcudart"}},
       .node_prefix = "xpu",
       .driver_version_file = "/proc/xpu/version"},
  }};
  // clang-format on
  return rows;
}

}  // namespace kitprobe::others
