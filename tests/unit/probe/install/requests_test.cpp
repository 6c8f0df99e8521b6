#include "probe/install/requests.h"

#include "tests/unit/testing.h"
#include "tests/unit/windows_machine.h"

namespace kitprobe {
namespace {

constexpr Repository conda = Repository::conda_forge;

InstallRequests requests_on(const Machine& machine, const Requirements& wanted = {}, Repository repository = conda,
                            const Version& glibc = {2, 36}, const CmakeNeeds& project = {}) {
  const Inventory inventory = machine.scan(wanted);
  return requests_for({machine.host, inventory, wanted, project}, repository, glibc);
}

std::string best_of(const InstallRequests& requests) {
  return requests.list.empty() ? code_of(requests.obstacle) : requests.list.front().text();
}

// The versions that the best request asks of a package.
std::string asked_of(const InstallRequests& requests, const std::string& name) {
  REQUIRE(!requests.list.empty());
  const auto* spec = first_where(requests.list[0].specs, [&](const PackageSpec& one) { return one.name == name; });
  return spec == nullptr ? "nothing" : spec->versions.package_text();
}

TEST_CASE("A range means the same to pip and conda as to kitprobe") {
  const auto text = [](const char* range) { return parse_versions(range).package_text(); };
  CHECK(text("12.4") == ">=12.4,<12.5");
  CHECK(text(">12.4,<=13") == ">=12.5,<14");
  CHECK(text(">=9,<9.10,!=9.2") == ">=9,<9.10,!=9.2.*");
}

TEST_CASE_METHOD(Debian, "Only what is missing is asked for") {
  CHECK(best_of(requests_on(*this, {.cuda = cuda("12.4")})) ==
        "cuda-nvcc-impl>=12.4,<12.5 cuda-version>=12.4,<12.5 cuda-cudart-dev cuda-cccl cuda-nvtx-dev "
        "cuda-profiler-api cuda-driver-dev");
  add_toolkit("/opt/cuda-12.9", cuda_12_9());
  CHECK(best_of(requests_on(*this)) == "none");
  CHECK(best_of(requests_on(*this, {.libraries = parse_library_needs("cudnn>=9,nccl?")})) ==
        "cudnn>=9 cuda-version>=12.9,<12.10");
  CHECK(best_of(requests_on(*this, {.architectures = parse_architectures("100f")})) == "cmake>=4,<5");
  CHECK(best_of(requests_on(*this, {.generator = Generator::make})) == "make");
}

TEST_CASE_METHOD(Debian, "A toolkit that lacks a library of its own is replaced, and never added to") {
  add_toolkit("/opt/cuda-12.4", cuda_12_4());
  const auto requests = requests_on(*this, {.cuda = cuda("12.4"), .libraries = parse_library_needs("cufft")});
  CHECK(asked_of(requests, "cuda-nvcc-impl") == ">=12.4,<12.5");
  CHECK(asked_of(requests, "libcufft-dev").empty());
}

TEST_CASE_METHOD(Machine, "A bare machine gets a compiler that the toolkit accepts, and a sysroot that it can run") {
  const Requirements wanted{.cuda = cuda("12.8")};
  CHECK(best_of(requests_on(*this, wanted))
            .ends_with(" gxx_impl_linux-64>=8,<15 sysroot_linux-64>=2.17,<2.29 cmake>=4,<5 ninja"));
  CHECK(asked_of(requests_on(*this, wanted, conda, {2, 17}), "sysroot_linux-64") == ">=2.17,<2.18");
  CHECK(asked_of(requests_on(*this, wanted, conda, {2, 36}, {.predates_3_5 = true}), "cmake") == ">=3,<4");
  CHECK(asked_of(requests_on(*this, {.standard = 23}), "gxx_impl_linux-64") == ">=14,<17");
  CHECK(best_of(requests_on(*this, {}, Repository::pypi)) == "compiler-missing");
  add_make("/usr/bin/make");
  CHECK(asked_of(requests_on(*this, wanted), "ninja") == "nothing");
}

TEST_CASE_METHOD(Machine, "A compiler that is too new, or whose glibc clashes, is not kept") {
  add_cmake("/usr/bin/cmake", "3.31.8");
  add_ninja("/usr/bin/ninja");
  add_gcc("/usr/bin/{}", {.major = 14, .glibc_minor = 41});
  CHECK(asked_of(requests_on(*this, {.cuda = cuda("13.0")}), "gxx_impl_linux-64") == "nothing");
  CHECK(asked_of(requests_on(*this, {.cuda = cuda("12.9")}), "gxx_impl_linux-64") == ">=8,<15");
  add_toolkit("/opt/cuda-12.4", cuda_12_4());
  CHECK(best_of(requests_on(*this)) == "gxx_impl_linux-64>=8,<14 sysroot_linux-64>=2.17,<2.29");
}

TEST_CASE_METHOD(Debian, "clang gets both parts of its C++ library from one GCC that the toolkit accepts") {
  const auto requests = requests_on(*this, {.cuda = cuda("12.6"), .compiler = compiler("clang")});
  CHECK(asked_of(requests, "clangxx") == ">=10,<19");
  CHECK(asked_of(requests, "libstdcxx-devel_linux-64") == ">=13,<14");
  CHECK(asked_of(requests, "libgcc-devel_linux-64") == ">=13,<14");
}

TEST_CASE_METHOD(Debian, "The toolkit is the newest that the driver implements and that has the GPUs") {
  SECTION("one that is ahead of the driver is taken only if it must be") {
    add_driver({12, 2}, {h100()});
    CHECK(asked_of(requests_on(*this), "cuda-version") == ">=12.0,<12.3");
    CHECK(asked_of(requests_on(*this, {.cuda = cuda(">=12.4")}), "cuda-version") == ">=12.4,<12.10");
    CHECK(best_of(requests_on(*this, {.cuda = cuda("13")})) == "driver-too-old");
    CHECK(asked_of(requests_on(*this, {.gpu = GpuMode::off}), "cuda-version") == ">=13.0,<13.6");
  }
  SECTION("the oldest GPU counts") {
    add_driver({13, 2}, {h100(), gpu_of({7, 0})});
    CHECK(asked_of(requests_on(*this), "cuda-version") == ">=12.0,<12.10");
    CHECK(best_of(requests_on(*this, {}, Repository::pypi)) == "not-installable");
  }
  SECTION("so does the newest, which gets machine code") {
    add_driver({12, 9}, {gpu_of({12, 0})});
    CHECK(asked_of(requests_on(*this), "cuda-version") == ">=12.8,<12.10");
  }
  SECTION("a release that is newer than the tables") {
    add_driver({13, 9}, {h100()});
    CHECK(asked_of(requests_on(*this), "cuda-version") == ">=13.0,<13.10");
    CHECK(asked_of(requests_on(*this, {.cuda = cuda("14.1"), .gpu = GpuMode::off}), "cuda-version") == ">=14.1,<14.2");
  }
}

TEST_CASE_METHOD(Debian, "A pin is kept to the update, and across a gap") {
  for (const char* pin : {"13.0.0", "13.0.48"}) {
    CHECK(asked_of(requests_on(*this, {.cuda = cuda(pin)}), "cuda-nvcc-impl") == ">=13.0.48,<13.0.49");
    CHECK(asked_of(requests_on(*this, {.cuda = cuda(pin)}, Repository::pypi), "cuda-toolkit") == ">=13.0.0,<13.0.1");
  }
  CHECK(asked_of(requests_on(*this, {.cuda = cuda("12,!=12.6")}), "cuda-version") == ">=12.8,<12.10");
  CHECK(asked_of(requests_on(*this, {.kit_names = Strings{"cuda12.1-gcc11"}}), "gxx_impl_linux-64") == ">=11,<12");
  CHECK(best_of(requests_on(*this, {.cuda = cuda("/opt/mine")})) == "not-installable");
}

TEST_CASE_METHOD(Debian, "What the wheels lack is not asked of pip") {
  for (const char* library : {"nvml", "cuda_driver", "tensorrt", "onednn"})
    CHECK(best_of(requests_on(*this, {.libraries = parse_library_needs(library)}, Repository::pypi)) ==
          "not-installable");
}

TEST_CASE_METHOD(Windows, "On Windows the toolkit must fit MSVC, which is never installed") {
  const auto without = requests_on(*this).obstacle;
  CHECK(contains(without.value_or(Finding()).fix, "`winget install Microsoft.VisualStudio.2022.BuildTools"));
  add_studio(enterprise_2026());
  CHECK(
      best_of(requests_on(*this)) ==
      "cuda-nvcc-impl>=13.2,<13.6 cuda-version>=13.2,<13.6 cuda-cudart-dev cuda-cccl cuda-nvtx-dev cuda-profiler-api");
}

}  // namespace
}  // namespace kitprobe
