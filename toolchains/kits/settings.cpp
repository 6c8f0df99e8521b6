#include "toolchains/kits/settings.h"

#include "presets/framework_settings.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/msvc_gates.h"

namespace kitprobe {
namespace {

std::string torch_architectures(const Architectures& architectures) {
  const auto spelling = [](const Architecture& one) {
    const std::string suffix = one.name().substr(std::to_string(one.number).size());
    return fmt::format("{}{}{}", one.capability(), suffix, one.ptx ? "+PTX" : "");
  };
  return join(map_to(architectures, spelling), ";");
}

std::string numbers_with(const Architectures& architectures, bool Architecture::* code) {
  Strings numbers;
  for (const Architecture& one : architectures) {
    if (one.*code) add_once(numbers, std::to_string(one.number));
  }
  return join(numbers, " ");
}

std::string gencode_flags(const Architectures& architectures) {
  Strings flags;
  for (const Architecture& one : architectures) {
    if (one.machine_code) flags.push_back(fmt::format("-gencode=arch=compute_{0},code=sm_{0}", one.name()));
    if (one.ptx) flags.push_back(fmt::format("-gencode=arch=compute_{0},code=compute_{0}", one.name()));
  }
  return join(flags, " ");
}

// Every find module has its own spelling. These are PyTorch's, Paddle's, ggml's, OpenCV's and ONNX Runtime's.
Settings library_variables(const Library& library) {
  if (library.kind->is_part_of_toolkit())
    return {{fmt::format("CUDA_{}_LIBRARY", library.name()), library.file.text()}};
  const std::string prefix(library.kind->variable_prefix);
  Settings settings;
  const auto add = [&](const Path& path, std::initializer_list<std::string_view> suffixes) {
    for (const std::string_view suffix : suffixes)
      settings.push_back({fmt::format("{}_{}", prefix, suffix), path.text()});
  };
  add(library.root, {"ROOT", "ROOT_DIR", "HOME"});
  add(library.include_folder, {"INCLUDE_DIR", "INCLUDE_PATH"});
  add(library.file, {"LIBRARY", "LIBRARY_PATH"});
  add(library.file.parent(), {"LIB_DIR"});
  return settings;
}

Settings toolkit_environment(const Kit& kit, const Toolkit& toolkit) {
  const std::string& host_compiler = kit.compiler.cxx.text();
  Settings settings{{"CUDAARCHS", text_of(kit.architectures, ";")},
                    {"CUDA_HOME", toolkit.root.native_text()},
                    {"CUDA_PATH", toolkit.home().native_text()},
                    {"CUDA_NVCC_EXECUTABLE", toolkit.nvcc.text()},

                    {"TORCH_CUDA_ARCH_LIST", torch_architectures(kit.architectures)}};
  if (toolkit.root.is_windows()) {  // MSBuild finds a toolkit by this
    settings.push_back({fmt::format("CUDA_PATH_V{}_{}", toolkit.version().major(), toolkit.version().minor()),
                        toolkit.root.native_text()});
  }
  if (is_visual_studio(kit.generator)) return settings;
  settings.insert(settings.begin(),
                  {{"CUDACXX", toolkit.nvcc.text()}, {"CUDAHOSTCXX", host_compiler}, {"NVCC_CCBIN", host_compiler}});
  // nvcc splits its flag variables at every space, with no way to quote one.
  const auto add_flag = [&](const char* name, const std::string& flag) {
    if (!contains(flag, " ")) settings.push_back({name, flag, Setting::Mode::append_flag});
  };
  if (toolkit.root.is_windows()) {
    add_flag("NVCC_APPEND_FLAGS", "--use-local-env");  // or nvcc runs vcvars again, for the default toolset
    return settings;
  }
  const Version first_to_read_ccbin{12, 9};
  if (toolkit.version() < first_to_read_ccbin) add_flag("NVCC_PREPEND_FLAGS", "-ccbin=" + host_compiler);
  if (!toolkit.nvcc_finds_libraries) add_flag("NVCC_APPEND_FLAGS", "-L" + toolkit.library_folder.text());
  return settings;
}

// Windows looks for DLLs on PATH too.
Settings path_of(const Kit& kit) {
  Paths folders;
  if (kit.toolkit) folders = {kit.toolkit->real_nvcc.parent(), kit.toolkit->dll_folder};
  for (const Library& library : kit.libraries) folders.push_back(library.dll.parent());
  folders.push_back(kit.compiler.linker_folder);
  Strings entries;
  for (const Path& folder : folders) {
    if (!folder.empty()) add_once(entries, folder.native_text());
  }
  const MsvcFacts* msvc = kit.compiler.msvc();
  if (msvc != nullptr && !is_visual_studio(kit.generator) && msvc->environment.contains("PATH"))
    entries.push_back(msvc->environment.at("PATH"));
  return entries.empty() ? Settings()
                         : Settings{{"PATH", join(entries, list_separator(kit)), Setting::Mode::prepend_path}};
}

// A Visual Studio generator sets up its compilers itself, and warns of any that is named.
Settings compiler_environment(const Kit& kit) {
  Settings settings;
  if (is_visual_studio(kit.generator)) return settings;
  if (!kit.compiler.cc.empty()) settings.push_back({"CC", kit.compiler.cc.text()});
  settings.push_back({"CXX", kit.compiler.cxx.text()});
  if (const MsvcFacts* msvc = kit.compiler.msvc()) {
    for (const auto& [name, value] : msvc->environment) {
      if (name != "PATH") settings.push_back({name, value});
    }
  }
  return settings;
}

}  // namespace

std::string list_separator(const Kit& kit) {
  return kit.compiler.cxx.is_windows() ? ";" : ":";
}

Settings tool_variables(const Kit& kit) {
  if (is_visual_studio(kit.generator)) {
    return {kit.toolkit ? Setting{"CUDAToolkit_ROOT", kit.toolkit->root.text()}
                        : Setting{"CMAKE_CUDA_COMPILER", "NOTFOUND"}};
  }
  Settings settings;
  if (!kit.compiler.cc.empty()) settings.push_back({"CMAKE_C_COMPILER", kit.compiler.cc.text()});
  settings.push_back({"CMAKE_CXX_COMPILER", kit.compiler.cxx.text()});
  if (!kit.toolkit) {
    settings.push_back({"CMAKE_CUDA_COMPILER", "NOTFOUND"});  // check_language(CUDA) then finds none
    return settings;
  }
  append(settings, {{"CMAKE_CUDA_COMPILER", kit.toolkit->nvcc.text()},
                    {"CMAKE_CUDA_HOST_COMPILER", kit.compiler.cxx.text()},
                    {"CUDAToolkit_ROOT", kit.toolkit->root.text()}});
  return settings;
}

Settings finder_variables(const Kit& kit) {
  Settings settings;
  if (kit.toolkit) {
    settings = {{"CUDA_TOOLKIT_ROOT_DIR", kit.toolkit->home().text()},
                {"CUDA_HOST_COMPILER", kit.compiler.cxx.text()},
                {"TORCH_CUDA_ARCH_LIST", torch_architectures(kit.architectures)},
                {"CUDA_ARCH_NAME", "Manual"},
                {"CUDA_ARCH_BIN", numbers_with(kit.architectures, &Architecture::machine_code)},
                {"CUDA_ARCH_PTX", numbers_with(kit.architectures, &Architecture::ptx)}};
  }
  for (const Library& library : kit.libraries) append(settings, library_variables(library));
  append(settings, framework_variables(kit));
  return settings;
}

Settings kit_environment(const Kit& kit) {
  Settings settings = compiler_environment(kit);
  if (kit.toolkit) append(settings, toolkit_environment(kit, *kit.toolkit));
  append(settings, path_of(kit));
  for (const Library& library : kit.libraries) {
    for (const Setting& setting : library_variables(library)) {
      if (contains(setting.name, "_ROOT") || setting.name.ends_with("_DIR")) settings.push_back(setting);
    }
  }
  return settings;
}

Settings direct_build_environment(const Kit& kit, bool generator_was_asked_for) {
  Settings settings;
  const MsvcFacts* msvc = kit.compiler.msvc();
  if (generator_was_asked_for || msvc != nullptr)
    settings.push_back({"CMAKE_GENERATOR", std::string(name_of(kit.generator))});
  if (msvc != nullptr && is_visual_studio(kit.generator)) {
    append(settings, {{"CMAKE_GENERATOR_INSTANCE", msvc->studio.root.text()},
                      {"CMAKE_GENERATOR_PLATFORM", "x64"},
                      {"CMAKE_GENERATOR_TOOLSET", generator_toolset(kit).value_or("")}});
    for (const auto& [name, value] : msvc->environment) {
      settings.push_back({name, value, name == "PATH" ? Setting::Mode::prepend_path : Setting::Mode::assign});
    }
  }
  if (msvc != nullptr) settings.push_back({"DISTUTILS_USE_SDK", "1"});  // or setuptools runs vcvars itself

  for (const BuildTool* tool : {&kit.build_program, &kit.cmake}) {
    const bool is_needed = tool == &kit.cmake || generator_was_asked_for || msvc != nullptr;
    if (is_needed && !tool->is_default)
      settings.push_back({"PATH", tool->path.parent().native_text(), Setting::Mode::prepend_path});
  }
  if (const std::string library = kit.compiler.facts ? kit.compiler.facts->filesystem_library() : "";
      !library.empty()) {
    settings.push_back({"LDLIBS", "-l" + library, Setting::Mode::append_flag});
  }
  if (const auto& toolkit = kit.toolkit) {
    settings.push_back({"NVCC_GENCODE", gencode_flags(kit.architectures)});
    if (toolkit->home() != toolkit->root)
      settings.push_back({"CUDA_INC_PATH", toolkit->include_folder.text()});  // PyTorch's
  }
  return settings;
}

}  // namespace kitprobe
