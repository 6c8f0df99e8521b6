// Which file the system's loader would take for a library, where a program has no run path that leads elsewhere.

#pragma once

#include "toolchains/compilers/compiler.h"

namespace kitprobe {

struct LoadedLibrary {
  std::string name;             // as programs ask for it, such as libcudart.so.13
  Paths files;                  // the one that is taken, and then each other copy that it hides
  bool is_by_variable = false;  // LD_LIBRARY_PATH or PATH leads to it
  bool is_preloaded = false;    // LD_PRELOAD names it
};

class Loader {
 public:
  explicit Loader(const Host& host);

  LoadedLibrary find(const std::string& name) const;

 private:
  const Host& host_;
  Paths cached_;
};

// The name that a program linked with this file asks for.
std::string load_name_of(const Files& files, const Path& library);

// The 64-bit libraries that /etc/ld.so.cache lists, in its order.
Paths read_loader_cache(std::string_view bytes);

// The libstdc++ that came with a compiler, or nothing.
Path own_libstdcxx(const Files& files, const Compiler& compiler);

// Whether what this compiler builds may need more than that libstdc++.so.6 has.
bool is_too_old_for(const Files& files, const Path& libstdcxx, const CompilerFacts& compiler);

}  // namespace kitprobe
