#include <dlfcn.h>
#include <link.h>

#include "probe/system/driver_library.h"

namespace kitprobe {

DriverLibrary::DriverLibrary(Which which)
    : handle_(::dlopen(which == Which::cuda ? "libcuda.so.1" : "libnvidia-ml.so.1", RTLD_LAZY)) {}

Path DriverLibrary::file() const {
  link_map* loaded = nullptr;
  return ::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0 ? Path(loaded->l_name) : Path();
}

void* DriverLibrary::find(const char* name) const {
  return ::dlsym(handle_, name);
}

}  // namespace kitprobe
