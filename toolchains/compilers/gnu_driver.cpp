#include "toolchains/compilers/gnu_driver.h"

#include <array>

#include "toolchains/base/digest.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// The smallest headers that bring in the C++ library's and the C library's version macros.
constexpr std::string_view probe_source = "#include <cstddef>\n#include <climits>\n";

struct DriverPair {
  std::string_view cxx;
  std::string_view c;
};

// clang++ comes before g++, which it ends in.
constexpr std::array<DriverPair, 4> drivers{{{"clang++", "clang"}, {"g++", "gcc"}, {"c++", "gcc"}, {"c++", "cc"}}};

Paths include_dirs(const Files& files, std::string_view log) {
  const auto list = before(after(log, "#include <...> search starts here:").value_or(""), "End of search list.");
  return map_to(lines_of(list), [&](std::string_view line) { return resolve(files, Path(trim(line), Syntax::posix)); });
}

// The program that does the work: the first word of the line on which the driver starts it.
Path compiler_proper(const Files& files, std::string_view log) {
  for (const std::string_view line : lines_of(log)) {
    if (!line.starts_with(' ')) continue;
    if (contains(line, " -cc1 ")) return resolve(files, Path(shell_words(line).at(0), Syntax::posix));
    if (contains(line, "cc1plus -E")) return resolve(files, Path(trim(before(line, " -E")), Syntax::posix));
    if (contains(line, "cc1plus\" -E")) return resolve(files, Path(shell_words(line).at(0), Syntax::posix));
  }
  return {};
}

std::string_view rest_of_line(std::string_view log, std::string_view marker) {
  return trim(before(after(log, marker).value_or(""), "\n"));
}

// Clang takes the newest GCC that it finds, so the directory that holds its choice counts too.
Paths dependencies(const Files& files, const Path& cxx, std::string_view log) {
  Paths paths = include_dirs(files, log);
  paths.push_back(compiler_proper(files, log));
  paths.push_back(resolve(files, cxx).parent());
  for (const std::string_view marker : {"Configuration file: ", "Reading specs from ", "Selected GCC installation: "}) {
    const Path named(rest_of_line(log, marker), Syntax::posix);
    if (!named.empty()) append(paths, {named, named.parent()});
  }
  return paths;
}

// The macros that are read, and a digest that stands for the thousands of others.
std::string version_macros(std::string_view macros) {
  constexpr std::array starts{"__clang_",    "__GNUC_",          "__GLIBC__",      "__GLIBC_MINOR__",
                              "__GLIBCXX__", "_GLIBCXX_RELEASE", "_LIBCPP_VERSION"};
  std::string kept;
  for (const std::string_view line : lines_of(macros)) {
    const std::string_view name = after(line, "#define ").value_or("");
    if (std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); }))
      kept.append(line).append("\n");
  }
  return kept + quick_digest(macros);
}

std::optional<Version> version_from(std::string_view macros, const std::array<std::string_view, 3>& names) {
  const auto major = macro_int(macros, names[0]);
  if (!major) return std::nullopt;
  return Version{*major, macro_int(macros, names[1]).value_or(0), macro_int(macros, names[2]).value_or(0)};
}

}  // namespace

ToolQuery identity_query(const Files& files, const Path& cxx) {
  return {.program = cxx,
          .arguments = {"-x", "c++", "-E", "-dM", "-v", "-"},
          .input = std::string(probe_source),
          .variables = {"GCC_EXEC_PREFIX", "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS"},
          .hidden_variables = {"CPATH", "CPLUS_INCLUDE_PATH", "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"},
          .dependencies = [&files, cxx](const Outcome& answer) { return dependencies(files, cxx, answer.err); },
          .condense = version_macros};
}

std::optional<CompilerFacts> read_identity(const Files& files, const Outcome& answer) {
  const std::string& macros = answer.out;
  const auto clang = version_from(macros, {"__clang_major__", "__clang_minor__", "__clang_patchlevel__"});
  const auto gcc = version_from(macros, {"__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"});
  const auto libcxx = macro_int(macros, "_LIBCPP_VERSION");
  if (!answer.succeeded() || !gcc || (!libcxx && !macro_value(macros, "__GLIBCXX__"))) return std::nullopt;

  CompilerFacts facts;
  facts.family = clang ? Family::clang : Family::gcc;
  facts.version = clang.value_or(*gcc);
  facts.target = rest_of_line(answer.err, "Target: ");
  if (libcxx) {
    facts.library = StandardLibrary::libcxx;
    facts.library_release = *libcxx / (*libcxx >= 100000 ? 10000 : 1000);  // the encoding grew a digit in 16
  } else {
    facts.library_release = macro_int(macros, "_GLIBCXX_RELEASE").value_or(std::min(gcc->major(), 6));  // new in 7
  }
  if (const auto major = macro_int(macros, "__GLIBC__"))
    facts.glibc = {*major, macro_int(macros, "__GLIBC_MINOR__").value_or(0)};
  facts.compiler_proper = compiler_proper(files, answer.err);
  facts.include_dirs = include_dirs(files, answer.err);

  Strings signature{quick_digest(macros)};
  append(signature, map_to(facts.include_dirs, &Path::text));
  signature.push_back(facts.compiler_proper.text());
  facts.signature = digest(signature);
  return facts;
}

bool is_cxx_driver_name(std::string_view name) {
  return contains(name, "++") && std::ranges::any_of(drivers, [&](const DriverPair& driver) {
           const auto at = name.rfind(driver.cxx);
           if (at == std::string_view::npos) return false;
           const std::string_view prefix = name.substr(0, at);
           std::string_view suffix = name.substr(at + driver.cxx.size());
           if (suffix.starts_with('-')) suffix.remove_prefix(1);
           // A prefix must be a Linux triple: mpic++, afl-g++ and MinGW's compilers are other things.
           const bool prefix_fits =
               prefix.empty() || (prefix.ends_with('-') && contains(prefix, "-linux-") && !contains(prefix, "android"));
           return prefix_fits && (suffix.empty() || Version::parse(suffix));
         });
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

}  // namespace kitprobe
