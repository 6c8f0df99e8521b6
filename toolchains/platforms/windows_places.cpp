#include "toolchains/platforms/windows_places.h"

namespace kitprobe {

Places windows_program_folders(const Host& host) {
  Places places;
  const auto add = [&](std::string_view base, std::string_view pattern, const std::string& source) {
    const Path folder(trim(base), Syntax::windows);
    for (const Path& found : folder.is_absolute() ? glob(host.files, folder, pattern) : Paths())
      places.push_back({found, {{source}}});
  };
  const Environment& environment = host.environment;
  for (const std::string& assignment : environment.assignments()) {
    const std::string name(before(assignment, "="));
    if (name.starts_with("CUDA_PATH_V")) add(environment.get(name), "bin", name);
  }
  // A shell that was open during an install has none of those variables.
  const std::string key = R"(HKLM\SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA)";
  for (const std::string& version : host.registry == nullptr ? Strings() : host.registry->subkeys(key)) {
    add(host.registry_text(std::string(key).append("\\").append(version), "InstallDir").value_or(""), "bin",
        "registry");
  }
  add(environment.get("ProgramFiles"), "NVIDIA GPU Computing Toolkit/CUDA/*/bin", "default folder");
  add(environment.get("ProgramFiles"), "CMake/bin", "default folder");

  add(environment.get("VIRTUAL_ENV"), "Scripts", "Python");
  const Path conda_list = Path(environment.get("USERPROFILE"), Syntax::windows) / ".conda/environments.txt";
  const std::string conda = environment.get("CONDA_PREFIX") + "\n" + read_text(host.files, conda_list).value_or("");
  for (const std::string_view prefix : lines_of(conda)) {
    add(prefix, "Library/bin", "conda");
    add(prefix, "Scripts", "conda");
  }
  return places;
}

}  // namespace kitprobe
