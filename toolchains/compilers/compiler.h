#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "toolchains/base/finding.h"
#include "toolchains/base/version.h"
#include "toolchains/compilers/msvc/visual_studio.h"
#include "toolchains/host/host.h"
#include "toolchains/platforms/places.h"
#include "toolchains/platforms/target.h"

namespace kitprobe {

enum class Family : std::uint8_t { gcc, clang, msvc, clang_cl };
inline constexpr std::array all_families{Family::gcc, Family::clang, Family::msvc, Family::clang_cl};

enum class StandardLibrary : std::uint8_t { libstdcxx, libcxx, msvc };

// Which library provides std::filesystem.
enum class FilesystemNeed : std::uint8_t { builtin, stdcxxfs, cxxfs, missing };

// The MSVC toolset that a compiler takes its headers and libraries from. clang-cl has one too.
struct MsvcFacts {
  Toolset toolset;
  Version cl;          // such as 19.44.35211; the third number need not be that of the toolset
  Version least_cuda;  // the oldest CUDA that its standard library accepts
  Version least_clang;
  Version sdk;
  std::map<std::string, std::string> environment;  // from vcvars
  VisualStudio studio;

  int msc_ver() const { return (cl.major() * 100) + cl.minor(); }
};

// What a compiler for macOS builds against.
struct MacFacts {
  bool is_apples_clang = false;  // whose versions are not LLVM's
  Path sdk;
  Path developer_dir;         // empty for a compiler that is not Apple's
  Version deployment_target;  // the oldest macOS that its programs start on, unless it is told another

  // The first macOS whose C++ library has std::filesystem.
  static Version first_with_filesystem() { return {10, 15}; }
};

// Where a compiler has its libraries, if it cannot use those of this machine.
struct TargetDirs {
  Path libc_root;      // the directory that has the target's lib/ with its loader; empty if none is known
  Path multiarch_dir;  // where the system's packages put libraries for the target, if the compiler uses those
};

struct CrossFacts {
  Target target;
  Strings emulator;  // the command that runs its programs here; empty if qemu is not installed
};

// What a compiler reports about itself.
struct CompilerFacts {
  Family family = Family::gcc;
  Version version;  // for MSVC, that of the toolset
  std::string target;
  StandardLibrary library = StandardLibrary::libstdcxx;
  int library_release = 0;
  Version glibc;
  Path compiler_proper;  // cc1plus, or clang itself
  Paths include_dirs;
  std::string signature;                  // equal for two programs that compile alike
  std::shared_ptr<const MsvcFacts> msvc;  // shared, since it is large and every kit copies its compiler
  Libc libc = Libc::glibc;
  std::optional<MacFacts> mac;

  Target target_system() const { return {processor_in(target), libc}; }
  bool is_apples_clang() const { return mac && mac->is_apples_clang; }
  // As much of the version as names it: 14.44 for MSVC, and 12 for GCC.
  Version release() const { return version.first(family == Family::msvc ? 2 : 1); }
  FilesystemNeed filesystem() const;
  // The library to link for std::filesystem; empty if none is needed.
  std::string filesystem_library() const;
  int newest_standard() const;
};

struct Compiler {
  Path cxx;
  Path cc;  // empty if it has no matching C compiler
  Paths other_names;
  Path launcher;    // a compiler cache that the environment wraps it in
  Path linker_dir;  // the directory of its linker, if PATH has no linker
  Path dll_dir;     // MinGW's own DLLs, which the compiler and all its programs need on PATH
  Provenance provenance;
  std::optional<CompilerFacts> facts;
  std::optional<Finding> problem;
  std::optional<CrossFacts> cross;        // if it is for another processor
  std::optional<TargetDirs> target_dirs;  // if it is for another processor or C library

  bool usable() const { return facts && !problem; }
  const MsvcFacts* msvc() const { return facts ? facts->msvc.get() : nullptr; }
  const MacFacts* mac() const { return facts && facts->mac ? &*facts->mac : nullptr; }
  bool is_cl() const { return facts && facts->family == Family::msvc; }
  // Whether `program` is this compiler's C++ or C driver, under any name.
  bool answers_to(const Files& files, const Path& program) const;
  // Such as "GCC 8.5.0".
  std::string label() const;
};

std::string_view name_of(Family family);
std::string_view name_of(StandardLibrary library);
std::string_view name_of(FilesystemNeed need);

// Every GCC and clang, once each, but for those whose names show that they are for another machine. With
// `cross_processor`, only those whose names show that they are for that. `hint_variables`, such as CXX, may name more.
std::vector<Compiler> detect_compilers(const Host& host, const Places& dirs, const Paths& pinned,
                                       const Strings& hint_variables, const std::string& cross_processor = "");

// The one compiler at this path, which must be a program.
Compiler examine_compiler(const Host& host, const Path& cxx);

// The values of one option in a compiler's command line, written as "-name value" or "-name=value".
Strings option_values(const Strings& words, const Strings& spellings);

}  // namespace kitprobe
