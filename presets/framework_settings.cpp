#include "presets/framework_settings.h"

#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

Settings torch_variables(const Framework& torch, const Kit& kit) {
  Settings settings{{"Torch_DIR", (torch.root / "share/cmake/Torch").text()}};
  // PyTorch adds this to its architectures, and refuses the "Manual" that Paddle's own build wants there.
  if (kit.toolkit) settings.push_back({"CUDA_ARCH_NAME", ""});
  return settings;
}

Settings paddle_variables(const Framework& paddle) {
  const Paths includes{paddle.root / "include", paddle.root / "include/third_party", paddle.python_headers};
  Paths libraries{paddle.root / (paddle.root.is_windows() ? "base/libpaddle.lib" : "base/libpaddle.so")};
  if (!paddle.onednn_headers.empty()) libraries.push_back(paddle.onednn);
  return {{"PADDLE_INCLUDE_DIRS", join(map_to(includes, &Path::text), ";")},
          {"PADDLE_LIBRARIES", join(map_to(libraries, &Path::text), ";")}};
}

}  // namespace

Settings framework_variables(const Kit& kit) {
  Settings settings;
  if (kit.frameworks.empty()) return settings;
  for (const char* name : {"Python_EXECUTABLE", "Python3_EXECUTABLE", "PYTHON_EXECUTABLE"})
    settings.push_back({name, kit.frameworks.front().python.text()});
  for (const Framework& one : kit.frameworks) {
    append(settings, one.kind == Framework::Kind::torch ? torch_variables(one, kit) : paddle_variables(one));
  }
  return settings;
}

Strings framework_definitions(const Kit& kit) {
  Strings definitions;
  for (const Framework& one : kit.frameworks) {
    if (!one.root.is_windows())
      add_once(definitions, std::string("_GLIBCXX_USE_CXX11_ABI=") + (one.has_cxx11_abi ? "1" : "0"));
    if (one.kind == Framework::Kind::paddle && kit.toolkit && !one.cuda.empty())
      definitions.emplace_back("PADDLE_WITH_CUDA");
    if (!one.onednn_headers.empty()) definitions.emplace_back("PADDLE_WITH_DNNL");
  }
  return definitions;
}

Paths framework_include_folders(const Kit& kit) {
  Paths folders = map_to(kit.frameworks, &Framework::onednn_headers);
  // Naming the system's folder would put it in front of the C++ library's.
  std::erase_if(folders, [](const Path& folder) { return folder.empty() || folder.text() == "/usr/include"; });
  return folders;
}

}  // namespace kitprobe
