#pragma once

#include "toolchains/base/path.h"

namespace kitprobe {

// One of the driver's libraries, found as the loader would find it for any CUDA program. It is never unloaded.
class DriverLibrary {
 public:
  enum class Which : std::uint8_t { cuda, nvml };

  explicit DriverLibrary(Which which);

  bool is_loaded() const { return handle_ != nullptr; }
  Path file() const;

  // Both libraries return 0 for success. A function that is not there gives -1.
  template <typename... Arguments>
  int call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(find(name));
    return function == nullptr ? -1 : function(arguments...);
  }

 private:
  void* find(const char* name) const;

  void* handle_;
};

}  // namespace kitprobe
