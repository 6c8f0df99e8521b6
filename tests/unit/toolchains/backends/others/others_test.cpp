// The trees are made up, after the vendors' scripts and public reports.

#include "tests/unit/machine.h"
#include "tests/unit/testing.h"
#include "toolchains/kits/settings.h"

namespace kitprobe {
namespace {

std::string value_in(const Settings& settings, const std::string& name) {
  const Setting* found = first_where(settings, [&](const Setting& one) { return one.name == name; });
  return found == nullptr ? "unset" : found->value;
}

TEST_CASE_METHOD(Debian, "CoreX is never taken for CUDA 10.2, wherever its parts are") {
  const Behaviour banner = prints("Cuda compilation tools, release 10.2, V10.2.89\n");
  add_file("/usr/local/corex-4.4.0/release-corex.txt", "Iluvatar CoreX SDK 4.4.0\n");
  add_script("/usr/local/corex-4.4.0/bin/nvcc", "echo", banner);
  add_link("/usr/local/corex", "corex-4.4.0");
  add_link("/usr/local/cuda", "corex");
  add_script("/usr/local/cuda-10.2/bin/nvcc", "echo", banner);
  add_cudnn("/usr/local/corex-4.4.0", 7, 10);
  add_driver({10, 2}, {{.name = "Iluvatar BI-V150", .compute_capability = {7, 1}}});
  for (const char* node : {"iluvatar10", "iluvatar2", "iluvatar-ctl"}) add_device(std::string("/dev/") + node);
  add_file("/sys/module/iluvatar/version", "4.4.0\n");

  const Inventory inventory = scan();
  CHECK(inventory.toolkits.empty());
  CHECK(inventory.libraries.empty());
  CHECK(inventory.gpu.gpus.empty());
  REQUIRE(inventory.surveys().size() == 1);
  CHECK(map_to(inventory.surveys()[0].gpus, &Gpu::uuid) == Strings{"iluvatar2", "iluvatar10"});
  CHECK(inventory.surveys()[0].driver_version == Version{4, 4, 0});
  CHECK(best_kit().name == "corex4.4-gcc12");
}

TEST_CASE_METHOD(Debian, "MACA has its environment, and the toolkit that its bridge makes is not CUDA") {
  add_file("/opt/maca-3.8.1/Version.txt", "Version:3.8.1.3\nCommit:1.2\n");
  add_program("/opt/maca-3.8.1/mxgpu_llvm/bin/mxcc");
  add_link("/opt/maca", "maca-3.8.1");
  add_toolkit("/home/me/cu-bridge/CUDA_DIR", cuda_12_4());
  set("CUDA_PATH", "/home/me/cu-bridge/CUDA_DIR");
  add_dir("/sys/module/metax/drivers/pci:METAX/0000:4b:00.0");
  CHECK(scan().toolkits.empty());
  CHECK(best_kit().name == "cpu-gcc12");
  add_device("/dev/mxcd");
  const Kit kit = best_kit();
  CHECK(kit.toolkit.value().version() == Version{3, 8, 1, 3});
  CHECK(value_in(kit_environment(kit), "CUCC_PATH") == "/opt/maca-3.8.1/tools/cu-bridge");
  CHECK(value_in(kit_environment(kit), "PATH").ends_with(":/opt/maca-3.8.1/mxgpu_llvm/bin"));
}

TEST_CASE_METHOD(Debian, "XPU's compiler is a download of its own, which a variable names") {
  add_file("/usr/local/xpu/so/libxpurt.so");
  add_file("/usr/local/xpu/version.txt", "xpu-5.0.21.47\n");
  add_device("/dev/xpu0");
  add_device("/dev/xpuctrl");
  add_program("/opt/xtdk/bin/clang++");
  set("CLANG_PATH", "/opt/xtdk");
  CHECK(scan().vendor_gpus.at(0).gpus.size() == 1);
  CHECK(best_kit().name == "xpu5.0-gcc12");
  CHECK(value_in(kit_environment(best_kit()), "XPU_TOOLCHAIN") == "unset");  // it could be any clang
  add_program("/opt/xtdk/bin/xpu2-elfconv");
  CHECK(value_in(kit_environment(best_kit()), "XPU_TOOLCHAIN") == "/opt/xtdk");
}

}  // namespace
}  // namespace kitprobe
