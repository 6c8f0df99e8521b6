#include "presets/emit.h"
#include "presets/json.h"
#include "probe/config/record.h"
#include "tests/unit/testing.h"
#include "tests/unit/windows_machine.h"

namespace kitprobe {
namespace {

std::string native(const std::string& path) {
  return windows(path).native_text();
}

// Has no Visual Studio 2022, a CUDA 13, and a CUDA 11.7 that PATH and CUDA_PATH still name.
struct Runner : Windows {
  Runner() {
    add_studio(enterprise_2026({"14.51.36231", "14.44.35207"}));
    add_cuda({11, 7, 99});
    add_cuda({13, 0, 88});
    set("CUDA_PATH", native(cuda_root("11.7")));
    set("Path", native(cuda_root("11.7") + "/bin"));
    plan.dir = host.working_dir;
    wanted.cuda = cuda("13");
  }

  GeneratedPresets generated() const {
    const Kit kit = best_kit(wanted);
    REQUIRE(codes_of(kit.findings) == Strings());
    return emit(host.files, plan, kit, to_json(record_of(kit, {}), Path()), true);
  }
  Json preset(PresetKind kind = PresetKind::configure) const {
    const Presets presets = generated().presets;
    const auto first = std::ranges::find(presets, kind, &Preset::kind);
    REQUIRE(first != presets.end());
    return first->body();
  }
  std::string text_at(const std::string& pointer, PresetKind kind = PresetKind::configure) const {
    const Json body = preset(kind);
    const Json::json_pointer place(pointer);
    if (!body.contains(place)) return "absent";
    return body.at(place).is_null() ? "null" : body.at(place).get<std::string>();
  }
  std::string toolchain_file() const { return generated().files.at(0).text; }

  PresetPlan plan;
  Requirements wanted;
  std::string toolkit = cuda_root("13.0");
  std::string tools = enterprise_2026().root + "/VC/Tools/MSVC/14.44.35207";
};

}  // namespace

TEST_CASE_METHOD(Runner, "a Ninja preset carries the environment of the toolset that the toolkit accepts") {
  CHECK(text_at("/name") == "cuda13.0-msvc14.44");
  CHECK(text_at("/generator") == "Ninja");
  CHECK(text_at("/toolset/value") == "host=x64,version=14.44");
  CHECK(text_at("/toolset/strategy") == "external");
  CHECK(text_at("/architecture/strategy") == "external");
  CHECK(windows(text_at("/environment/NVCC_CCBIN")) == windows(tools + "/bin/Hostx64/x64/cl.exe"));
  CHECK(text_at("/cacheVariables/CMAKE_CUDA_HOST_COMPILER").empty());
  CHECK(text_at("/environment/INCLUDE").starts_with(native(tools + "/include;")));
  CHECK(text_at("/environment/LIB").starts_with(native(tools + "/lib/x64;")));
  CHECK(text_at("/environment/NVCC_APPEND_FLAGS") == "$penv{NVCC_APPEND_FLAGS} --use-local-env");
}

TEST_CASE_METHOD(Runner, "PATH has nvcc, the toolkit's DLLs and cl in front of the caller's own") {
  const std::string path = text_at("/environment/PATH");
  CHECK(path.starts_with(native(toolkit + "/bin;" + toolkit + "/bin/x64;" + tools + "/bin/HostX64/x64;")));
  CHECK(path.ends_with(";$penv{PATH}"));
}

TEST_CASE_METHOD(Runner, "a sub-build is led to the kit's toolkit by every way that led to the old one") {
  CHECK(text_at("/environment/CUDA_PATH") == native(toolkit));
  CHECK(text_at("/environment/CUDACXX") == toolkit + "/bin/nvcc.exe");
  CHECK(text_at("/environment/CMAKE_TOOLCHAIN_FILE") == text_at("/toolchainFile"));
  CHECK(contains(toolchain_file(), "set(CUDA_TOOLKIT_ROOT_DIR \"" + toolkit + "\" CACHE"));
  CHECK_FALSE(contains(preset().dump() + toolchain_file(), "11.7"));
}

TEST_CASE_METHOD(Runner, "the toolchain file doubles each backslash, and needs no shell script") {
  CHECK(contains(toolchain_file(), "set(ENV{CUDA_PATH} \"" + replace_all(toolkit, "/", R"(\\)") + "\")"));
  CHECK(generated().files.size() == 1);
}

TEST_CASE_METHOD(Runner, "a parent's Path is kept behind the kit's directories, under one spelling") {
  for (InheritedPreset* parent : {&plan.inherited.configure, &plan.inherited.test}) {
    parent->parents = {"base"};
    parent->fields.environment = {{"Path", R"(D:\Tools;$penv{Path})"}};
  }
  for (const PresetKind kind : {PresetKind::configure, PresetKind::test}) {
    const std::string path = text_at("/environment/PATH", kind);
    CHECK(path.starts_with(native(toolkit)));
    CHECK(path.ends_with(R"(;D:\Tools;$penv{Path})"));
    CHECK(text_at("/environment/Path", kind) == "null");
  }
}

TEST_CASE_METHOD(Runner, "an option that would undo the kit is refused in any letter case") {
  plan.options.environment = {{"Cuda_Path", native(cuda_root("11.7"))}};
  CHECK(code_of(stop_of([&] { generated(); })) == "usage");
}

TEST_CASE_METHOD(Runner, "a library's DLL directory joins PATH") {
  for (const char* file : {"include/NvInferVersion.h", "lib/nvinfer_10.lib", "bin/nvinfer_10.dll"}) {
    add_file(std::string("C:/TensorRT-10.14/") + file);
  }
  wanted.libraries = parse_library_needs("tensorrt");
  CHECK(contains(text_at("/environment/PATH"), R"(;C:\TensorRT-10.14\bin;)"));
}

TEST_CASE_METHOD(Runner, "the standard preprocessor is asked for from CUDA 13.2 only, and no gate is overridden") {
  add_cuda({13, 1, 80});
  add_cuda({13, 2, 51});
  add_file(cuda_root("13.2") + "/include/cccl/cuda/std/__cccl/preprocessor.h", "// its test has moved");
  for (const Generator generator : {Generator::ninja, Generator::visual_studio}) {
    for (const std::string release : {"13.1", "13.2"}) {
      wanted = {.cuda = cuda(release), .generator = generator};
      const std::string all = preset().dump() + toolchain_file();
      CHECK(contains(all, R"(CMAKE_CXX_FLAGS_INIT " /Zc:preprocessor")") == (release == "13.2"));
      CHECK(contains(all, R"(CMAKE_CUDA_FLAGS_INIT " -Xcompiler=/Zc:preprocessor")") == (release == "13.2"));
      CHECK_FALSE(contains(lowercase(all), "allow"));
    }
  }
}

TEST_CASE_METHOD(Runner, "a Visual Studio preset names the instance, the toolset and the toolkit, and no compiler") {
  wanted.generator = Generator::visual_studio;
  CHECK(text_at("/generator") == "Visual Studio 18 2026");
  CHECK(text_at("/cacheVariables/CMAKE_GENERATOR_INSTANCE") == enterprise_2026().root);
  CHECK(text_at("/toolset/value") == "v143,version=14.44,host=x64,cuda=" + toolkit);
  CHECK(text_at("/toolset/strategy") == "set");
  CHECK(text_at("/cacheVariables/CMAKE_CXX_COMPILER") == "absent");
  CHECK(text_at("/environment/INCLUDE") == "absent");
  CHECK(text_at("/environment/PATH") == native(toolkit + "/bin;" + toolkit + "/bin/x64;$penv{PATH}"));
  CHECK(text_at("/configuration", PresetKind::build) == "Release");

  wanted.cuda = cuda("none");
  CHECK(text_at("/toolset/value") == "v145,version=14.51,host=x64");
}

TEST_CASE_METHOD(Runner, "a toolkit with no MSBuild files of its own needs those of the instance") {
  wanted.generator = Generator::visual_studio;
  remove(toolkit + "/extras");
  CHECK(codes_of(why_no_kit(wanted)) == Strings{"vs-integration-missing"});
  add_file(enterprise_2026().root + "/MSBuild/Microsoft/VC/v180/BuildCustomizations/CUDA 13.0.props");
  CHECK(text_at("/toolset/value").ends_with(",cuda=13.0"));
  CHECK(text_at("/environment/CUDA_PATH_V13_0") == native(toolkit));
}

}  // namespace kitprobe
