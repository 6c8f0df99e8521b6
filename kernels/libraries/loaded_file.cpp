#include "libraries/loaded_file.h"

#ifdef _WIN32
#include <windows.h>
// psapi.h needs windows.h before it.
#include <psapi.h>
#else
#include <dlfcn.h>
#endif

namespace suite {

#ifdef _WIN32
const char* file_that_defines(const char* symbol) {
  constexpr int longest = 4096;
  static char file[longest];
  HMODULE modules[1024] = {};
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes);
  for (const HMODULE module : modules) {
    wchar_t wide[longest];
    if (module == nullptr || GetProcAddress(module, symbol) == nullptr) continue;
    if (GetModuleFileNameW(module, wide, longest) == 0) continue;
    if (WideCharToMultiByte(CP_UTF8, 0, wide, -1, file, longest, nullptr, nullptr) != 0) return file;
  }
  return nullptr;
}
#else
const char* file_that_defines(const char* symbol) {
  Dl_info loaded{};
  return dladdr(dlsym(RTLD_NEXT, symbol), &loaded) == 0 ? nullptr : loaded.dli_fname;
}
#endif

}  // namespace suite
