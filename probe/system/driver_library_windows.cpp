#include "probe/system/driver_library.h"
#include "probe/system/this_process.h"
#include "probe/system/win32.h"

namespace kitprobe {
namespace {

// Only from the system's folders: a DLL of that name in the current folder or on PATH is not the driver.
HMODULE load(DriverLibrary::Which which) {
  const bool is_cuda = which == DriverLibrary::Which::cuda;
  HMODULE module = LoadLibraryExW(is_cuda ? L"nvcuda.dll" : L"nvml.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  const Path of_older_drivers = Path(own_environment().get("ProgramW6432")) / "NVIDIA Corporation/NVSMI/nvml.dll";
  if (module != nullptr || is_cuda || !of_older_drivers.is_absolute()) return module;
  return LoadLibraryExW(wide(of_older_drivers).c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
}

}  // namespace

DriverLibrary::DriverLibrary(Which which) : handle_(load(which)) {}

Path DriverLibrary::file() const {
  std::wstring name(MAX_PATH, 0);
  name.resize(GetModuleFileNameW(static_cast<HMODULE>(handle_), name.data(), MAX_PATH));
  return Path(narrow(name));
}

void* DriverLibrary::find(const char* name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

}  // namespace kitprobe
