#include <cerrno>

#include "tests/unit/machine.h"
#include "tests/unit/testing.h"
#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

using namespace nvidia;

struct Node : Debian {
  GpuSurvey survey() const { return survey_gpus(host, host.environment); }

  // cuInit fails, while NVML still lists the card.
  std::optional<Finding> fault_when(int error) {
    driver_answer.cuda_gpus.clear();
    driver_answer.cuda_error = error;
    return survey().fault;
  }

  void add_pci_device(const std::string& vendor, const std::string& device_class) {
    add_file("/sys/bus/pci/devices/0000:17:00.0/vendor", vendor + "\n");
    add_file("/sys/bus/pci/devices/0000:17:00.0/class", device_class + "\n");
  }

  std::string architectures_of(const CudaRelease& release) {
    add_toolkit("/opt/cuda", release);
    return text_of(best_kit().architectures, ";");
  }

  Strings objections_to(std::string_view architectures) const {
    return codes_of(best_kit({.architectures = parse_architectures(architectures)}).findings);
  }
};

struct H100Node : Node {
  H100Node() { add_driver({13, 0}, {h100()}); }
};

TEST_CASE_METHOD(Node, "A driver library alone is no GPU, and no fault") {
  driver_answer = {.cuda_library = "/usr/lib/libcuda.so.1", .cuda_error = cuda_error::stub_library};
  add_file("/dev/nvidia-uvm");
  CHECK(survey().sign_of_gpu.empty());
  CHECK_FALSE(survey().fault);
}

TEST_CASE_METHOD(Node, "A card that nouveau has claimed is told from one that has no driver") {
  add_pci_device("0x10de", "0x030000");
  for (const std::string driver : {"nouveau", "vfio-pci"}) {
    add_dir("/sys/bus/pci/drivers/" + driver);
    add_link("/sys/bus/pci/devices/0000:17:00.0/driver", "../../drivers/" + driver);
    CHECK(code_of(survey().fault) == (driver == "nouveau" ? "nouveau-bound" : "driver-not-loaded"));
  }
}

TEST_CASE_METHOD(H100Node, "How the device refuses to open tells a group from a cgroup") {
  driver_answer.closed_node = "/dev/nvidiactl";
  driver_answer.node_error = EACCES;
  CHECK_FALSE(survey().fault);  // CUDA can still use it
  CHECK(code_of(fault_when(cuda_error::no_device)) == "device-permissions");
  driver_answer.node_error = EPERM;
  CHECK(code_of(survey().fault) == "container-lost-gpu");
  driver_answer.node_error = EBUSY;
  CHECK(code_of(survey().fault) == "cuda-error");
}

TEST_CASE_METHOD(H100Node, "Under WSL, only the library that Windows supplies will do") {
  add_file("/dev/dxg");
  add_file("/usr/lib/wsl/lib/libcuda.so.1");
  CHECK(code_of(fault_when(cuda_error::no_device)) == "wsl-driver-shadowed");
  driver_answer.cuda_library = "/usr/lib/wsl/lib/libcuda.so.1";
  CHECK(code_of(survey().fault) == "cuda-error");
}

TEST_CASE_METHOD(H100Node, "A GPU that admits no process is told from one whose memory is full") {
  CHECK(code_of(fault_when(cuda_error::devices_unavailable)) == "gpu-exclusive");
  CHECK(code_of(fault_when(cuda_error::out_of_memory)) == "gpu-busy");
}

TEST_CASE_METHOD(Node, "A card on the PCI bus is a GPU without its driver, except in a container") {
  add_pci_device("0x10de", "0x040300");  // its sound device
  CHECK_FALSE(survey().fault);
  add_pci_device("0x10de", "0x030200");
  CHECK(code_of(survey().fault) == "driver-not-loaded");
  add_file("/.dockerenv");
  CHECK_FALSE(survey().fault);
}

TEST_CASE_METHOD(Node, "A device node with no driver library is a fault") {
  add_file("/dev/nvidiactl");
  add_file("/dev/nvidia0");
  CHECK(code_of(survey().fault) == "driver-library-missing");
}

TEST_CASE_METHOD(Node, "A driver that hangs is a fault") {
  driver_answer.breakdown = "did not finish in time";
  CHECK(code_of(survey().fault) == "driver-unresponsive");
}

TEST_CASE_METHOD(Node, "A GPU that CUDA hides is listed once, and is not built for") {
  add_driver({13, 0}, {h100(), gpu_of({8, 6})});
  driver_answer.cuda_gpus.pop_back();
  CHECK(survey().gpus.size() == 2);
  CHECK(map_to(survey().visible(), &Gpu::name) == Strings{h100().name});
  CHECK_FALSE(survey().fault);
  CHECK(architectures_of(cuda_13_0()) == "90");
}

TEST_CASE_METHOD(H100Node, "Each way that CUDA fails to start has its own finding, and counts as broken") {
  const std::map<int, std::string> codes{{34, "driver-stub"},
                                         {35, "driver-too-old"},
                                         {100, "cuda-error"},
                                         {802, "fabric-manager-missing"},
                                         {803, "driver-library-mismatch"},
                                         {999, "uvm-stale"},
                                         {12345, "cuda-error"}};
  for (const auto& [error, code] : codes) {
    const auto fault = fault_when(error);
    REQUIRE(code_of(fault) == code);
    CHECK(exit_status({*fault}) == Exit::broken);
  }
  remove("/dev/nvidia-uvm");
  CHECK(code_of(fault_when(999)) == "uvm-missing");
  set("CUDA_VISIBLE_DEVICES", "");
  CHECK(code_of(fault_when(100)) == "devices-hidden");
}

TEST_CASE_METHOD(H100Node, "The fix for a wrong driver library names the directory that brings it in") {
  add_file("/opt/cuda/compat/libcuda.so.580.95");
  add_link("/opt/cuda/compat/libcuda.so.1", "libcuda.so.580.95");
  driver_answer.cuda_library = "/opt/cuda/compat/libcuda.so.1";
  CHECK(contains(fault_when(803).value().fix, "/opt/cuda/compat out of /etc/ld.so.conf.d"));
  set("LD_LIBRARY_PATH", "/usr/lib:/opt/cuda/compat");
  CHECK(fault_when(803).value().fix == "Take /opt/cuda/compat off LD_LIBRARY_PATH.");
  CHECK(code_of(fault_when(803)) == "compat-driver-too-old");
  CHECK(code_of(fault_when(804)) == "compat-unsupported-gpu");
}

TEST_CASE_METHOD(H100Node, "A kernel's error names the architecture to build, and a busy GPU is not a broken one") {
  const auto explain = [&](int error) { return explain_error(host, host.environment, survey(), error, 0, ""); };
  CHECK(code_of(explain(209)) == "no-kernel-image");
  CHECK(code_of(explain(222)) == "ptx-too-new");
  CHECK(contains(explain(209).fix, "--arch 90"));
  CHECK(exit_status({explain(2), explain(46)}) == Exit::unmet);
}

TEST_CASE_METHOD(H100Node, "A driver that is too old is named by its version only where that is known") {
  const auto explain = [&](const GpuSurvey& known) { return explain_error(host, host.environment, known, 35, 0, ""); };
  CHECK(contains(explain(survey()).message, "implements CUDA " + survey().api_version.text()));
  CHECK(explain({}).message == "The driver is too old for the toolkit.");
}

TEST_CASE_METHOD(H100Node, "Throttling is a warning, a memory error is an error, and a sound GPU has none") {
  DriverGpu& gpu = driver_answer.nvml_gpus[0];
  CHECK(survey().gpus[0].health.empty());
  gpu.counters.is_throttled = true;
  CHECK(codes_of(survey().gpus[0].health) == Strings{"gpu-throttled"});
  CHECK(exit_status(survey().gpus[0].health) == Exit::ok);
  gpu.counters.uncorrected_errors = 2;
  CHECK(exit_status(survey().gpus[0].health) == Exit::broken);
}

// Two cards that the driver has claimed, of which NVML and CUDA list the first.
struct NodeWithUnlistedCard : H100Node {
  NodeWithUnlistedCard() {
    for (const char* driver : {"nvidia", "vfio-pci"}) add_dir(std::string("/sys/bus/pci/drivers/") + driver);
    for (const std::string& card : {std::string("/sys/bus/pci/devices/0000:17:00.0"), second}) {
      add_file(card + "/vendor", "0x10de\n");
      add_file(card + "/class", "0x030200\n");
      add_file(card + "/config", "\xde\x10\x30\x23" + std::string(60, '\0'));
      add_link(card + "/driver", "../../drivers/nvidia");
    }
  }

  std::string second = "/sys/bus/pci/devices/0000:65:00.0";
};

TEST_CASE_METHOD(NodeWithUnlistedCard, "A card whose configuration space reads as all ones has fallen off the bus") {
  add_file(second + "/config", std::string(64, '\xff'));
  REQUIRE(code_of(survey().lost) == "gpu-lost");
  CHECK(contains(survey().lost.value().evidence, "0000:65:00.0"));
  CHECK(survey().visible().size() == 1);
  add_file("/.dockerenv");  // a container also sees the cards of other containers
  CHECK_FALSE(survey().lost);
}

TEST_CASE_METHOD(NodeWithUnlistedCard, "A card that NVML does not list is lost only if this process may open it") {
  CHECK_FALSE(survey().lost);  // as under a scheduler's cgroup
  driver_answer.unlisted_nodes = 1;
  CHECK(code_of(survey().lost) == "gpu-lost");
  add_link(second + "/driver", "../../drivers/vfio-pci");  // a virtual machine has it
  CHECK_FALSE(survey().lost);
}

TEST_CASE_METHOD(Node, "A GPU that an MPS server hides from its clients is not lost") {
  add_driver({13, 0}, {h100(), gpu_of({8, 6})});
  driver_answer.cuda_gpus.pop_back();
  CHECK(code_of(survey().lost) == "gpu-lost");
  add_file("/tmp/nvidia-mps/control");
  CHECK_FALSE(survey().lost);
}

TEST_CASE_METHOD(Node, "With no GPU there is machine code for each generation since Turing, and PTX for the last") {
  CHECK(architectures_of(cuda_12_4()) == "75-real;80-real;90");
  CHECK(architectures_of(cuda_12_9()) == "75-real;80-real;90-real;100-real;120");
  CHECK(architectures_of(cuda_13_0()) == "75-real;80-real;90-real;100-real;120");
}

TEST_CASE_METHOD(Node, "Each GPU gets its own architecture, or the nearest below that is not a Jetson's") {
  add_driver({13, 0}, {h100(), gpu_of({8, 9}), h100()});
  CHECK(architectures_of(cuda_13_0()) == "89;90");
  CHECK(architectures_of({{12, 4, 131}, 13, 17, "80 86 87 90"}) == "86;90");
  CHECK(best_kit().findings.empty());
}

TEST_CASE_METHOD(Node, "A toolkit older than the GPU is a caveat, and ranks below one that knows it") {
  add_driver({13, 0}, {gpu_of({12, 0})});
  CHECK(architectures_of(cuda_12_4()) == "90");
  CHECK(codes_of(best_kit().findings) == Strings{"arch-too-new"});
  CHECK_FALSE(best_kit().is_rejected());
  set("CUDA_HOME", "/opt/cuda");
  add_toolkit("/opt/new", cuda_12_9());
  CHECK(best_kit().name == "cuda12.9-gcc12");
}

TEST_CASE_METHOD(Node, "An architecture that a toolkit has dropped is told from one that it does not know yet") {
  add_driver({13, 0}, {gpu_of({7, 0})});
  add_toolkit("/opt/cuda", cuda_13_0());
  CHECK(codes_of(why_no_kit()) == Strings{"arch-removed"});
  add_driver({13, 0}, {h100()});
  CHECK(objections_to("101") == Strings{"arch-removed"});
  CHECK(objections_to("130") == Strings{"arch-too-new"});
}

// NVIDIA's release notes: CUDA 13.0 removed Maxwell, Pascal and Volta.
TEST_CASE_METHOD(Node, "Beside a GPU that the toolkit has dropped, each way out that the fix names works") {
  add_driver({13, 0}, {gpu_of({6, 1}), gpu_of({8, 6})});
  add_toolkit("/opt/cuda", cuda_13_0());
  for (const Requirements& wanted : {Requirements(), Requirements{.architectures = parse_architectures("86")}}) {
    REQUIRE(codes_of(why_no_kit(wanted)) == Strings{"arch-removed"});
    CHECK(why_no_kit(wanted)[0].fix ==
          "Use CUDA 12.9 or older, or leave that GPU out with CUDA_VISIBLE_DEVICES=GPU-8.6.");
  }
  add_toolkit("/opt/older", cuda_12_9());
  CHECK(best_kit().name == "cuda12.9-gcc12");
  CHECK(best_kit().findings.empty());

  set("CUDA_VISIBLE_DEVICES", "GPU-8.6");
  driver_answer.cuda_gpus.erase(driver_answer.cuda_gpus.begin());
  CHECK(best_kit({.cuda = cuda("13.0")}).findings.empty());
}

// Each row is what nvlink 12.9 or 13.0 did with machine code for the first, linked for the second.
TEST_CASE("Machine code is shared within a generation, but never with a Jetson") {
  const auto runs = [](const char* code, const char* gpu) {
    return Architecture::parse(code).value().has_machine_code_for(Architecture::parse(gpu).value().capability());
  };
  for (const auto& [code, gpu] :
       {std::pair("80", "86"), {"86", "89"}, {"70", "75"}, {"100", "103"}, {"100f", "103"}, {"120", "121"}}) {
    CAPTURE(code, gpu);
    CHECK(runs(code, gpu));
  }
  for (const auto& [code, gpu] : {std::pair("80", "87"),
                                  {"86", "87"},
                                  {"87", "89"},
                                  {"70", "72"},
                                  {"72", "75"},
                                  {"60", "62"},
                                  {"52", "53"},
                                  {"86", "88"},
                                  {"100f", "101"},
                                  {"101", "103"}}) {
    CAPTURE(code, gpu);
    CHECK_FALSE(runs(code, gpu));
  }
}

// As nvcc 12.9, 13.0 and 13.2 do.
TEST_CASE_METHOD(Node, "Machine code for an architecture and for its family cannot be built together") {
  add_toolkit("/opt/cuda", cuda_13_0());
  add_cmake("/usr/bin/cmake", "4.4.0");
  CHECK(objections_to("100,100f") == Strings{"requirement-unmet"});
  for (const char* list : {"100-virtual,100f", "100,100f-virtual", "100a,100f", "100f,103"}) {
    CAPTURE(list);
    CHECK(objections_to(list).empty());
  }
}

// The lists are those that `nvcc --dryrun -arch=all` and `-arch=all-major` embed in 13.0.
TEST_CASE_METHOD(H100Node, "The words for sets of architectures mean what they mean to nvcc") {
  add_toolkit("/opt/cuda", cuda_13_0());
  const auto list = [&](ArchitectureSet set) {
    return replace_all(text_of(architecture_set(scan().toolkits.at(0), set, survey()), " "), "-real", "r");
  };
  CHECK(list(ArchitectureSet::all) == "75r 80r 86r 87r 88r 89r 90r 100r 103r 110r 120 121r");
  CHECK(list(ArchitectureSet::all_major) == "75r 80r 90r 100r 110r 120");
  CHECK(list(ArchitectureSet::native) == "90");
}

TEST_CASE_METHOD(Node, "A toolkit of a newer major than the driver is rejected, unless the GPU is off") {
  add_driver({12, 4}, {h100()});
  add_toolkit("/opt/cuda", cuda_13_0());
  CHECK(codes_of(why_no_kit()) == Strings{"driver-too-old"});
  CHECK_FALSE(best_kit({.gpu = GpuMode::off}).is_rejected());
}

TEST_CASE_METHOD(Node, "A toolkit of a newer minor than the driver needs machine code for the GPU") {
  add_driver({12, 4}, {h100()});
  add_toolkit("/opt/cuda", cuda_12_9());
  CHECK(objections_to("90").empty());
  CHECK(objections_to("80") == Strings{"ptx-too-new"});
}

TEST_CASE_METHOD(H100Node, "Architectures that the GPU cannot run are rejected as unmet, since nothing was tried") {
  add_toolkit("/opt/cuda", cuda_13_0());
  CHECK(objections_to("80").empty());
  CHECK(objections_to("90a").empty());
  CHECK(objections_to("80-real,100") == Strings{"no-kernel-image"});
  CHECK(exit_status(why_no_kit({.architectures = parse_architectures("100")})) == Exit::unmet);
}

TEST_CASE_METHOD(H100Node, "The driver's version and the GPUs' number, name and memory can be required") {
  CHECK(unmet_by_gpus({.driver = parse_versions(">=550"), .gpu_count = 1, .gpu_name = "h100", .gpu_memory_gib = 79},
                      survey())
            .empty());
  CHECK(unmet_by_gpus({.driver = parse_versions(">=590"), .gpu_count = 8, .gpu_name = "B200", .gpu_memory_gib = 80},
                      survey())
            .size() == 4);
  CHECK(unmet_by_gpus({.driver = parse_versions("<600"), .gpu_name = "H100"}, {}).size() == 2);
}

}  // namespace
}  // namespace kitprobe
