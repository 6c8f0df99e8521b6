#include "presets/settings.h"

#include "toolchains/host/format.h"
#include "toolchains/host/lists.h"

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
  Settings settings{{"CUDACXX", toolkit.nvcc.text()},
                    {"CUDAHOSTCXX", host_compiler},
                    {"CUDAARCHS", text_of(kit.architectures, ";")},
                    {"CUDA_HOME", toolkit.root.text()},
                    {"CUDA_PATH", toolkit.home().text()},
                    {"CUDA_NVCC_EXECUTABLE", toolkit.nvcc.text()},
                    {"NVCC_CCBIN", host_compiler},
                    {"TORCH_CUDA_ARCH_LIST", torch_architectures(kit.architectures)},
                    {"PATH", toolkit.real_nvcc.parent().text(), Setting::Mode::prepend_path}};
  // nvcc splits its flag variables at every space, with no way to quote one.
  const auto add_flag = [&](const char* name, const std::string& flag) {
    if (!contains(flag, " ")) settings.push_back({name, flag, Setting::Mode::append_flag});
  };
  const Version first_to_read_ccbin{12, 9};
  if (toolkit.version() < first_to_read_ccbin) add_flag("NVCC_PREPEND_FLAGS", "-ccbin=" + host_compiler);
  if (!toolkit.nvcc_finds_libraries) add_flag("NVCC_APPEND_FLAGS", "-L" + toolkit.library_folder.text());
  return settings;
}

}  // namespace

Settings tool_variables(const Kit& kit) {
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
  return settings;
}

Settings kit_environment(const Kit& kit) {
  Settings settings;
  if (!kit.compiler.cc.empty()) settings.push_back({"CC", kit.compiler.cc.text()});
  settings.push_back({"CXX", kit.compiler.cxx.text()});
  if (kit.toolkit) append(settings, toolkit_environment(kit, *kit.toolkit));
  for (const Library& library : kit.libraries) {
    for (const Setting& setting : library_variables(library)) {
      if (contains(setting.name, "_ROOT") || setting.name.ends_with("_DIR")) settings.push_back(setting);
    }
  }
  return settings;
}

}  // namespace kitprobe
