#include "toolchains/compilers/gnu_driver.h"

#include <array>

#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/host/tool_query.h"
#include "toolchains/platforms/macos.h"

namespace kitprobe {
namespace {

// The smallest headers that bring in the C++ library's and the C library's version macros.
constexpr std::string_view probe_source = "#include <cstddef>\n#include <climits>\n";

struct DriverPair {
  std::string_view cxx;
  std::string_view c;
};

// clang++ must come before g++, which is a suffix of it.
constexpr std::array<DriverPair, 4> drivers{{{"clang++", "clang"}, {"g++", "gcc"}, {"c++", "gcc"}, {"c++", "cc"}}};

Paths listed_include_dirs(std::string_view log, Syntax syntax) {
  const auto list = before(after(log, "#include <...> search starts here:").value_or(""), "End of search list.");
  return map_to(lines_of(list),
                [&](std::string_view line) { return Path(trim(before(line, " (framework directory)")), syntax); });
}

Paths include_dirs(const Files& files, std::string_view log, Syntax syntax) {
  return map_to(listed_include_dirs(log, syntax), [&](const Path& dir) { return resolve(files, dir); });
}

// The program that the driver runs to compile (cc1plus, or clang -cc1), from the driver's -v output.
Path compiler_proper(const Files& files, std::string_view log, Syntax syntax) {
  for (const std::string_view line : lines_of(log)) {
    if (!line.starts_with(' ') || !contains(line, "cc1")) continue;
    const bool is_cc1plus = contains(before(line, " -E"), "cc1plus") && contains(line, " -E ");
    if (!is_cc1plus && !contains(line, " -cc1 ")) continue;
    // GCC may leave a path with spaces unquoted.
    const bool is_whole_path = is_cc1plus && !trim(line).starts_with('"');
    return resolve(
        files, Path(is_whole_path ? std::string(trim(before(line, " -E"))) : shell_words(before(line, " -cc1 ")).at(0),
                    syntax));
  }
  return {};
}

std::string_view rest_of_line(std::string_view log, std::string_view marker) {
  return trim(before(after(log, marker).value_or(""), "\n"));
}

// Clang uses the newest GCC that it finds, so the directory that contains the selected one is a dependency too.
Paths dependencies(const Files& files, const Path& cxx, std::string_view log) {
  Paths paths = include_dirs(files, log, cxx.syntax());
  paths.push_back(compiler_proper(files, log, cxx.syntax()));
  paths.push_back(resolve(files, cxx).parent());
  for (const std::string_view marker : {"Configuration file: ", "Reading specs from ", "Selected GCC installation: "}) {
    const Path named(rest_of_line(log, marker), cxx.syntax());
    if (!named.empty()) append(paths, {named, named.parent()});
  }
  return paths;
}

// Keeps the macros that read_identity needs, and replaces the thousands of others with a digest.
std::string version_macros(std::string_view macros) {
  constexpr auto starts = std::to_array<std::string_view>({"__clang_", "__GNUC_", "__GLIBC__", "__GLIBC_MINOR__",
                                                           "__GLIBCXX__", "_GLIBCXX_RELEASE", "_LIBCPP_VERSION",
                                                           "__apple_build_version__", "__ENVIRONMENT_MAC_OS_X_"});
  std::string kept;
  for (const std::string_view line : lines_of(macros)) {
    const std::string_view name = line.substr(std::min(line.size(), std::string_view("#define ").size()));
    if (std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); }))
      kept.append(line).append("\n");
  }
  return kept + quick_digest(macros);
}

std::optional<Version> version_from(std::string_view macros, const std::array<std::string_view, 3>& names) {
  const auto major = macro_int(macros, names[0]);
  if (!major) return std::nullopt;
  return Version{*major, macro_int(macros, names[1]).value_or(0), macro_int(macros, names[2]).value_or(0)};
}

// No macro names musl, and a compiler that musl-gcc wraps keeps a triple that ends in -gnu.
Libc libc_for(std::string_view triple, bool has_glibc_macros) {
  if (contains(triple, "-apple-")) return Libc::macos;
  if (contains(triple, "-mingw") || contains(triple, "-windows")) return Libc::msvc;
  return has_glibc_macros ? Libc::glibc : Libc::musl;
}

MacFacts read_mac_facts(const Path& cxx, const Outcome& answer) {
  MacFacts mac{.is_apples_clang = macro_value(answer.out, "__apple_build_version__").has_value(),
               .developer_dir = developer_dir_of(cxx)};
  // The SDK keeps the name by which it was given: MacOSX.sdk outlives the MacOSX15.2.sdk that it links to.
  for (const Path& dir : listed_include_dirs(answer.err, cxx.syntax())) {
    if (const std::string listed = dir.normal().text(); contains(listed, ".sdk/"))
      mac.sdk = Path(before(listed, ".sdk/"), cxx.syntax()) + ".sdk";
  }
  // 10.9 is 1090, and 10.15 is 101500.
  if (const auto number = macro_int(answer.out, "__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__"))
    mac.deployment_target =
        *number < 10000 ? Version{10, *number / 10 % 10} : Version{*number / 10000, *number / 100 % 100};
  return mac;
}

// Parses the name of the directory `levels` above a file as a version.
Version version_above(Path file, int levels) {
  for (; levels > 0; --levels) file = file.parent();
  return Version::parse(file.name()).value_or(Version());
}

// Picks the file in the driver's version directory: 12 for g++-12, and the newest for a driver with no number.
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

// The newest libstdc++ release with headers in `prefix`. `version` is one GCC's version, or "*" for any.
int libstdcxx_release(const Files& files, const Path& prefix, const std::string& version) {
  int release = 0;
  for (const char* pattern : {"include/c++/{}/vector", "*/include/c++/{}/vector", "lib/gcc/*/{}/include/c++/vector"}) {
    const std::string filled = replace_all(pattern, "{}", version);
    for (const Path& header : glob(files, prefix, filled))
      release = std::max(release, version_above(header, filled.starts_with("lib") ? 3 : 1).major());
  }
  return release;
}

Version glibc_of(const Host& host, const Path& prefix, const std::string& processor) {
  Paths headers = glob(host.files, prefix, processor + "-*/sysroot/usr/include/features.h");
  append(headers, glob(host.files, prefix, processor + "-*-gnu/include/features.h"));
  headers.push_back(host.path("/usr/include/features.h"));
  const auto minor = macro_int(read_or_empty(host.files, headers.front()), "__GLIBC_MINOR__");
  return minor ? Version{2, *minor} : Version();
}

}  // namespace

ToolQuery identity_query(const Files& files, const Path& cxx) {
  return {
      .program = cxx,
      .arguments = {"-x", "c++", "-E", "-dM", "-v", "-"},
      .input = std::string(probe_source),
      .variables = {"GCC_EXEC_PREFIX", "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS", "SDKROOT", "MACOSX_DEPLOYMENT_TARGET"},
      .hidden_variables = {"CPATH", "CPLUS_INCLUDE_PATH", "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"},
      .dependencies = [&files, cxx](const Outcome& answer) { return dependencies(files, cxx, answer.err); },
      .condense = version_macros};
}

std::optional<CompilerFacts> read_identity(const Files& files, const Path& cxx, const Outcome& answer) {
  const std::string& macros = answer.out;
  const auto clang = version_from(macros, {"__clang_major__", "__clang_minor__", "__clang_patchlevel__"});
  const auto gcc = version_from(macros, {"__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"});
  const auto libcxx = macro_int(macros, "_LIBCPP_VERSION");
  if (!answer.succeeded() || !gcc || (!libcxx && !macro_value(macros, "__GLIBCXX__"))) return std::nullopt;

  CompilerFacts facts;
  facts.family = clang ? Family::clang : Family::gcc;
  facts.version = clang.value_or(*gcc);
  facts.target = read_target(answer.err);
  if (libcxx) {
    facts.library = StandardLibrary::libcxx;
    facts.library_release = *libcxx / (*libcxx >= 100000 ? 10000 : 1000);  // libc++ 16 added a digit
  } else {
    facts.library_release =
        macro_int(macros, "_GLIBCXX_RELEASE").value_or(std::min(gcc->major(), 6));  // GCC 7 added it
  }
  if (const auto major = macro_int(macros, "__GLIBC__"))
    facts.glibc = {*major, macro_int(macros, "__GLIBC_MINOR__").value_or(0)};
  facts.libc = libc_for(facts.target, !facts.glibc.empty());
  if (facts.libc == Libc::macos) facts.mac = read_mac_facts(cxx, answer);
  facts.compiler_proper = compiler_proper(files, answer.err, cxx.syntax());
  facts.include_dirs = include_dirs(files, answer.err, cxx.syntax());

  Strings signature{quick_digest(macros)};
  append(signature, map_to(facts.include_dirs, &Path::text));
  signature.push_back(facts.compiler_proper.text());
  facts.signature = digest(signature);
  return facts;
}

std::string read_target(std::string_view output) {
  return std::string(rest_of_line(output, "Target: "));
}

bool is_cxx_driver_name(std::string_view name) {
  const auto matches = [&](const DriverPair& driver) {
    const auto at = name.rfind(driver.cxx);
    if (at == std::string_view::npos) return false;
    const std::string_view prefix = name.substr(0, at);
    std::string_view suffix = name.substr(at + driver.cxx.size());
    if (suffix.starts_with('-')) suffix.remove_prefix(1);
    // A prefix must be a Linux triple, which excludes mpic++, afl-g++ and MinGW's compilers.
    const bool prefix_fits =
        prefix.empty() || (prefix.ends_with('-') && contains(prefix, "-linux-") && !contains(prefix, "android"));
    return prefix_fits && (suffix.empty() || Version::parse(suffix));
  };
  return name.find('+') != npos && std::ranges::any_of(drivers, matches);
}

Strings c_driver_names(const std::string& cxx_name) {
  Strings names;
  for (const DriverPair& driver : drivers) {
    const auto at = cxx_name.rfind(driver.cxx);
    if (at == std::string::npos) continue;
    names.push_back(std::string(cxx_name).replace(at, driver.cxx.size(), driver.c));
    if (driver.c == "clang") break;
  }
  return names;
}

std::optional<CompilerFacts> identity_from_files(const Host& host, const Path& cxx) {
  const Files& files = host.files;
  const Path real = resolve(files, cxx);
  const Path prefix = real.parent().parent();
  const std::string processor(contains(real.name(), "-linux-") ? before(real.name(), "-") : host.processor);
  CompilerFacts facts{.target = Target{processor, libc_of(host)}.text()};
  if (contains(real.name(), "clang")) {
    facts.family = Family::clang;
    facts.version =
        version_above(newest_fitting(glob(files, prefix, "lib*/clang/*/include/stddef.h"), 2, real.name()), 2);
    facts.compiler_proper = real;
    facts.library_release = libstdcxx_release(files, prefix, "*");
    if (facts.library_release == 0) facts.library_release = libstdcxx_release(files, host.path("/usr"), "*");
  } else {
    facts.compiler_proper =
        newest_fitting(glob(files, prefix, fmt::format("lib*/gcc*/{}-*linux*/*/cc1plus", processor)), 1, real.name());
    facts.version = version_above(facts.compiler_proper, 1);
    facts.target = facts.compiler_proper.parent().parent().name();
    facts.library_release = libstdcxx_release(files, prefix, facts.version.text());
  }
  if (facts.version.empty() || facts.library_release == 0) return std::nullopt;
  if (files.read(real, 0, 4) != "\177ELF") return std::nullopt;  // a script or an empty file cannot be identified
  facts.version = version_in_program(files, real, facts.version);
  // A dynamically linked clang has its version string in this library.
  for (const Path& library : glob(files, prefix, fmt::format("lib*/libclang-cpp.so.{}*", facts.version.major()))) {
    if (facts.family == Family::clang) facts.version = version_in_program(files, library, facts.version);
  }
  facts.libc = facts.target.ends_with("-musl") ? Libc::musl : Libc::glibc;
  if (facts.libc == Libc::glibc) facts.glibc = glibc_of(host, prefix, processor);
  facts.signature = facts.compiler_proper.text();
  return facts;
}

}  // namespace kitprobe
