#include "toolchains/compilers/from_files.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/platforms/embedded_version.h"

namespace kitprobe {
namespace {

// The version that a directory is named for, `levels` above a file.
Version version_above(Path file, int levels) {
  for (; levels > 0; --levels) file = file.parent();
  return Version::parse(file.name()).value_or(Version());
}

// A driver named g++-12 belongs to that version's directory, and one with no number to the newest.
Path newest_fitting(const Paths& files, int levels, const std::string& driver) {
  const auto named = Version::parse(driver.substr(driver.rfind('-') + 1));
  Path newest;
  for (const Path& file : files) {
    const Version version = version_above(file, levels);
    if (version.empty() || (named && named->major() != version.major())) continue;
    if (newest.empty() || version > version_above(newest, levels)) newest = file;
  }
  return newest;
}

// The release of the newest libstdc++ whose headers lie in a prefix, or of that of one GCC.
int libstdcxx_release(const Files& files, const Path& prefix, const std::string& version) {
  int release = 0;
  for (const char* pattern : {"include/c++/{}/vector", "*/include/c++/{}/vector", "lib/gcc/*/{}/include/c++/vector"}) {
    const std::string filled = replace_all(pattern, "{}", version);
    for (const Path& header : glob(files, prefix, filled))
      release = std::max(release, version_above(header, filled.starts_with("lib") ? 3 : 1).major());
  }
  return release;
}

Version glibc_of(const Host& host, const Path& prefix) {
  Paths headers = glob(host.files, prefix, "*/sysroot/usr/include/features.h");
  headers.push_back(host.path("/usr/include/features.h"));
  const auto minor = macro_int(read_text(host.files, headers.front()).value_or(""), "__GLIBC_MINOR__");
  return minor ? Version{2, *minor} : Version();
}

}  // namespace

std::optional<CompilerFacts> identity_from_files(const Host& host, const Path& cxx) {
  const Files& files = host.files;
  const Path real = resolve(files, cxx);
  const Path prefix = real.parent().parent();
  CompilerFacts facts{.target = host.processor + "-linux-gnu", .glibc = glibc_of(host, prefix)};
  if (contains(real.name(), "clang")) {
    facts.family = Family::clang;
    facts.version =
        version_above(newest_fitting(glob(files, prefix, "lib*/clang/*/include/stddef.h"), 2, real.name()), 2);
    facts.compiler_proper = real;
    facts.library_release = libstdcxx_release(files, prefix, "*");
    if (facts.library_release == 0) facts.library_release = libstdcxx_release(files, host.path("/usr"), "*");
  } else {
    facts.compiler_proper = newest_fitting(
        glob(files, prefix, fmt::format("lib*/gcc/{}-*linux*/*/cc1plus", host.processor)), 1, real.name());
    facts.version = version_above(facts.compiler_proper, 1);
    facts.target = facts.compiler_proper.parent().parent().name();
    facts.library_release = libstdcxx_release(files, prefix, facts.version.text());
  }
  if (facts.version.empty() || facts.library_release == 0) return std::nullopt;
  if (files.read(real, 0, 4) != "\177ELF") return std::nullopt;  // a script may run anything, and an empty file nothing
  facts.version = version_in_program(files, real, facts.version);
  // Such a clang is a small program around this library.
  for (const Path& library : glob(files, prefix, fmt::format("lib*/libclang-cpp.so.{}*", facts.version.major()))) {
    if (facts.family == Family::clang) facts.version = version_in_program(files, library, facts.version);
  }
  facts.signature = facts.compiler_proper.text();
  return facts;
}

}  // namespace kitprobe
