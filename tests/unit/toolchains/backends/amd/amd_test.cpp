// ROCm's layouts follow the packagers' recipes, and the topology follows the kernel's kfd_topology.c.

#include "toolchains/backends/amd/amd.h"

#include "tests/unit/machine.h"
#include "tests/unit/testing.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

struct RocmLayout {
  std::string root;
  std::string clang = "lib/llvm";
  std::string bitcode = "amdgcn";
  std::string lib = "lib";
};

struct AmdMachine : Debian {
  void add_rocm(const RocmLayout& layout) {
    const std::string root = layout.root + "/";
    add_file(root + "include/hip/hip_runtime.h");
    add_file(root + "include/hip/hip_version.h",
             "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 3\n#define HIP_VERSION_PATCH 42134\n");
    for (const char* name : {"libamdhip64.so", "cmake/hip-lang/hip-lang-config.cmake"})
      add_file(root + layout.lib + "/" + name);
    for (const char* name : {"ocml", "oclc_isa_version_90a", "oclc_isa_version_1030", "oclc_isa_version_1031",
                             "oclc_isa_version_10-3-generic"})
      add_file(fmt::format("{}{}/bitcode/{}.bc", root, layout.bitcode, name));
    add_clang(root + layout.clang, {18, 12});
  }

  // Node 0 is the CPU.
  void add_gpu(int node, int target, std::uint64_t unique_id = 0) {
    const std::string nodes = "/sys/class/kfd/kfd/topology/nodes/";
    const std::string dir = nodes + std::to_string(node);
    add_file(nodes + "0/properties", "cpu_cores_count 16\nsimd_count 0\ngfx_target_version 0\n");
    add_file(dir + "/gpu_id", std::to_string(5000 + node));
    add_file(dir + "/properties",
             fmt::format("cpu_cores_count 0\nsimd_count 416\ngfx_target_version {}\ndevice_id 29711\n"
                         "drm_render_minor {}\nunique_id {}\n",
                         target, 127 + node, unique_id));
    add_file(dir + "/mem_banks/0/properties", "heap_type 1\nsize_in_bytes 68702699520\n");
    add_device("/dev/kfd");
    add_device(fmt::format("/dev/dri/renderD{}", 127 + node));
  }

  GpuSurvey survey() const { return amd::survey_gpus(host, host.environment); }
  Strings visible() const {
    return map_to(survey().visible(), [](const Gpu& gpu) { return gpu.gfx.value().name(); });
  }
  static Requirements hip(std::string_view architectures = "") {
    Requirements wanted{.backend = "hip"};
    if (!architectures.empty()) wanted.architectures = parse_architectures(architectures);
    return wanted;
  }
};

TEST_CASE("AMD's architectures are read by name, and sorted by number") {
  CHECK(text_of(parse_architectures("GFX1100; gfx90a:xnack-,gfx10-3-generic gfx942"), ",") ==
        "gfx90a:xnack-,gfx942,gfx10-3-generic,gfx1100");
  CHECK(Architecture::of_gfx_number(90010) == Architecture::parse("gfx90a"));
  for (const char* wrong : {"gfx", "gfx9", "gfx90g", "gfx000", "gfx90a:fast", "gfx90a:", "gfx90a-real", "gfx-generic"})
    CHECK_FALSE(Architecture::parse(wrong));
}

TEST_CASE("Each layout of ROCm gives a kit with its own clang") {
  const std::string wheel = "/usr/lib/python3/dist-packages/_rocm_sdk_";
  for (const RocmLayout& layout :
       std::vector<RocmLayout>{{"/opt/rocm-5.7.1", "llvm"},
                               {"/opt/rocm-6.3.3"},
                               {"/opt/rocm/core-7.10", "lib/llvm", "lib/llvm/amdgcn"},
                               {wheel + "devel", "lib/llvm", "lib/llvm/amdgcn"},
                               {"/usr", "lib/llvm-18", "lib/llvm-18/lib/clang/18/amdgcn", "lib/x86_64-linux-gnu"},
                               {"/usr", "lib64/rocm/llvm", "lib64/rocm/llvm/lib/clang/18/lib/amdgcn", "lib64"},
                               {"/usr", "lib64/llvm18", "lib/clang/18/amdgcn", "lib64"}}) {
    CAPTURE(layout.root, layout.clang);
    AmdMachine machine;
    machine.add_clang("/usr/lib/llvm-19", {19, 12});
    machine.add_rocm(layout);
    if (layout.root.starts_with(wheel)) machine.add_dir(wheel + "core");
    const Kit kit = machine.best_kit(AmdMachine::hip());
    CHECK(kit.name == "rocm6.3-clang18");
    CHECK(kit.findings.empty());
    CHECK(kit.device_program() == posix(layout.root) / layout.clang / "bin/clang++");
    CHECK(text_of(kit.architectures, ",") == "gfx90a,gfx1030");
    CHECK(machine.scan().toolkits.empty());
  }
}

TEST_CASE_METHOD(AmdMachine, "Links to one ROCm are one toolkit, with the number of its release") {
  add_rocm({"/opt/rocm/core-7.10"});
  add_file("/opt/rocm/core-7.10/.info/version", "7.10.0-12\r\n");
  add_link("/opt/rocm/include", "core-7.10/include");
  add_link("/opt/rocm/core-7", "core-7.10");
  const std::vector<Toolkit> found = scan().vendor_toolkits;
  REQUIRE(found.size() == 1);
  CHECK(found[0].version() == Version{7, 10, 0});
  CHECK(found[0].usable());
}

TEST_CASE_METHOD(AmdMachine, "A ROCm that only runs programs is no fault until a kit is asked of it") {
  add_rocm({"/opt/rocm-6.3.3"});
  remove("/opt/rocm-6.3.3/lib/cmake");
  CHECK(scan().problems().empty());
  const Findings causes = why_no_kit(hip());
  REQUIRE(codes_of(causes) == Strings{"rocm-missing"});
  CHECK(contains(causes[0].message, "hip-lang"));
}

TEST_CASE_METHOD(AmdMachine, "GPUs are in the order of their numbers, without those that a container lacks") {
  add_gpu(10, 110000);
  add_gpu(2, 90010);
  add_gpu(3, 100300);
  add_file("/usr/share/libdrm/amdgpu.ids", "# Syntax\n1.0.0\n740F,\t01,\tOther\n740F,\t02,\tAMD Instinct MI210\n");
  add_file("/sys/class/drm/renderD129/device/revision", "0x02\n");
  CHECK(visible() == Strings{"gfx90a", "gfx1030", "gfx1100"});
  CHECK(survey().gpus[0].name == "AMD Instinct MI210");
  CHECK(survey().gpus[0].memory_bytes == 68702699520);
  CHECK(survey().gpus[1].uuid != survey().gpus[2].uuid);
  remove("/dev/dri/renderD130");
  CHECK(visible() == Strings{"gfx90a", "gfx1100"});
  CHECK_FALSE(survey().fault);
}

TEST_CASE_METHOD(AmdMachine, "Variables hide GPUs as the runtime's do") {
  add_gpu(1, 90010, 0xabc1ULL << 48U);
  add_gpu(2, 100300, 0xabc2ULL << 48U);
  add_gpu(3, 110000);
  const auto with = [&](const std::map<std::string, std::string>& variables) {
    Environment environment = host.environment;
    for (const auto& [name, value] : variables) environment.set(name + "_VISIBLE_DEVICES", value);
    const GpuSurvey seen = amd::survey_gpus(host, environment);
    return seen.fault ? code_of(seen.fault)
                      : join(map_to(seen.visible(), [](const Gpu& gpu) { return gpu.gfx.value().name(); }), " ");
  };
  CHECK(with({{"ROCR", "2, 0"}}) == "gfx1100 gfx90a");
  CHECK(with({{"ROCR", "GPU-ABC2,0,0,2"}}) == "gfx1030 gfx90a");
  CHECK(with({{"ROCR", "GPU-abc"}}) == "devices-hidden");
  CHECK(with({{"ROCR", "1,2"}, {"HIP", "1"}}) == "gfx1100");
  CHECK(with({{"HIP", "0,0,1,7,2"}}) == "gfx90a gfx1030");
  CHECK(with({{"CUDA", "1"}}) == "gfx1030");
  CHECK(with({{"HIP", "2"}, {"CUDA", "-1"}}) == "gfx1100");
  CHECK(with({{"CUDA", ""}}) == "devices-hidden");
  CHECK(with({{"ROCR", "1"}, {"HIP", "1"}}) == "devices-hidden");
}

TEST_CASE_METHOD(AmdMachine, "A node that is closed or missing leaves no GPU visible") {
  add_gpu(1, 90010);
  add_device("/dev/kfd", true);
  CHECK(code_of(survey().fault) == "device-permissions");
  CHECK(visible().empty());
  add_device("/dev/kfd");
  add_device("/dev/dri/renderD128", true);
  CHECK(contains(survey().fault.value().message, "renderD128"));
  remove("/dev/kfd");
  CHECK(code_of(survey().fault) == "driver-not-loaded");
}

TEST_CASE_METHOD(AmdMachine, "HSA_OVERRIDE_GFX_VERSION decides what is built, with a warning") {
  add_rocm({"/opt/rocm"});
  add_gpu(1, 100301);
  set("HSA_OVERRIDE_GFX_VERSION", "10.3.0");
  CHECK(text_of(best_kit().architectures, ",") == "gfx1030");
  CHECK(codes_of(survey().remarks) == Strings{"gfx-overridden"});
  CHECK_FALSE(survey().fault);
  set("HSA_OVERRIDE_GFX_VERSION_1", "10.3.1");
  CHECK(survey().remarks.empty());
  for (const char* wrong : {"gfx1030", "10.3", ""}) {
    set("HSA_OVERRIDE_GFX_VERSION_1", wrong);
    CHECK(code_of(survey().fault) == "gfx-overridden");
  }
}

TEST_CASE_METHOD(AmdMachine, "A kit must have code for each visible AMD GPU") {
  add_rocm({"/opt/rocm"});
  add_gpu(1, 100301);
  CHECK(codes_of(why_no_kit(hip("gfx1030"))) == Strings{"hip-no-code-for-gpu"});
  CHECK(why_no_kit(hip("gfx10-3-generic")).empty());
  CHECK(codes_of(why_no_kit(hip("gfx1031,gfx1201"))) == Strings{"arch-too-new"});
  CHECK(codes_of(why_no_kit(hip("gfx1031,90"))) == Strings{"requirement-unmet"});
}

TEST_CASE_METHOD(AmdMachine, "The GPUs that are present choose the back end") {
  add_toolkit("/usr/local/cuda-12.4", cuda_12_4());
  add_gpu(1, 90010);
  CHECK(best_kit().name == "cuda12.4-gcc12");  // a GPU with no toolkit changes nothing
  add_rocm({"/opt/rocm"});
  CHECK(best_kit().name == "rocm6.3-clang18");
  CHECK(best_kit({.cuda = cuda("12")}).name == "cuda12.4-gcc12");
  CHECK(best_kit({.architectures = parse_architectures("80")}).name == "cuda12.4-gcc12");
  CHECK(best_kit({.kit_names = Strings{"cuda12.4-gcc12"}}).findings.empty());
  add_driver({12, 4}, {h100()});
  CHECK(best_kit().name == "cuda12.4-gcc12");
  CHECK(codes_of(why_no_kit(hip())) == Strings{"rocm-missing"});  // it lacks the headers for NVIDIA
  CHECK(best_kit(hip("gfx90a")).name == "rocm6.3-clang18");
}

TEST_CASE_METHOD(AmdMachine, "Sensors and jobs are read from sysfs") {
  add_gpu(1, 90010);
  add_file("/sys/class/drm/renderD128/device/hwmon/hwmon3/temp2_input", "61000\n");
  add_file("/sys/class/drm/renderD128/device/hwmon/hwmon3/power1_input", "215000000\n");
  add_file("/sys/class/kfd/kfd/proc/77/vram_5001", "0\n");
  const GpuReading reading = amd::read_sensors(host, host.environment).at(0);
  CHECK(reading.celsius == 61);
  CHECK(reading.watts == 215);
  CHECK_FALSE(reading.has_job);
  add_file("/sys/class/kfd/kfd/proc/78/vram_5001", "4096\n");
  CHECK(survey().gpus[0].is_in_use);
}

}  // namespace
}  // namespace kitprobe
