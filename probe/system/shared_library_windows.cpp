#include "probe/system/real_host.h"
#include "probe/system/win32.h"

namespace kitprobe {

// A bare name is looked for in System32 only: a DLL of that name in the current directory or on PATH is not the driver.
std::optional<SharedLibrary> open_shared_library(const Path& name) {
  HMODULE module = LoadLibraryExW(wide(name).c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  if (module == nullptr) return std::nullopt;
  std::wstring file(MAX_PATH, 0);
  file.resize(GetModuleFileNameW(module, file.data(), MAX_PATH));
  return SharedLibrary{Path(narrow(file)), [module](const char* symbol) {
                         return reinterpret_cast<void*>(GetProcAddress(module, symbol));
                       }};
}

}  // namespace kitprobe
