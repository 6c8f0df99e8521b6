#include <algorithm>

#include "toolchains/base/lists.h"
#include "toolchains/compilers/msvc/visual_studio.h"

namespace kitprobe {

std::vector<WindowsSdk> detect_windows_sdks(const Host& host) {
  Paths roots;
  for (const std::string hive : {"HKLM", "HKCU"}) {
    for (const char* view : {R"(\SOFTWARE\WOW6432Node)", R"(\SOFTWARE)"}) {
      const auto root = host.registry_text(hive + view + R"(\Microsoft\Windows Kits\Installed Roots)", "KitsRoot10");
      add_once(roots, Path(root.value_or(""), Syntax::windows));
    }
  }
  add_once(roots, Path(host.environment.get("ProgramFiles(x86)"), Syntax::windows) / "Windows Kits/10");

  std::vector<WindowsSdk> sdks;
  for (const Path& root : roots) {
    for (const Path& headers : root.is_absolute() ? glob(host.files, root, "Include/*") : Paths()) {
      // Some versions hold only the C runtime.
      const auto version = Version::parse(headers.name());
      if (version && exists(host.files, headers / "um/Windows.h") &&
          exists(host.files, root / "Lib" / headers.name() / "um/x64/kernel32.lib")) {
        sdks.push_back({*version, root});
      }
    }
  }
  std::ranges::stable_sort(sdks, std::greater(), &WindowsSdk::version);
  return sdks;
}

}  // namespace kitprobe
