// Predicts which file the dynamic loader would load for a library, for a program with no run path.

#pragma once

#include "toolchains/compilers/compiler.h"

namespace kitprobe {

struct LoadedLibrary {
  std::string name;             // as programs ask for it, such as libcudart.so.13
  Paths files;                  // the file that is loaded, followed by the copies that it shadows
  bool is_by_variable = false;  // found through LD_LIBRARY_PATH or PATH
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

// The name by which a program linked with this file loads it: its soname.
std::string load_name_of(const Files& files, const Path& library);

// The 64-bit libraries that /etc/ld.so.cache lists, in its order.
Paths read_loader_cache(std::string_view bytes);

// The libstdc++ that came with a compiler, or nothing.
Path own_libstdcxx(const Files& files, const Compiler& compiler);

// Whether programs built by this compiler may need a newer libstdc++.so.6 than this one.
bool is_too_old_for(const Files& files, const Path& libstdcxx, const CompilerFacts& compiler);

}  // namespace kitprobe
