#include <map>
#include <tuple>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"
#include "toolchains/compilers/compiler.h"
#include "toolchains/compilers/gnu_driver.h"
#include "toolchains/host/tool_query.h"
#include "toolchains/platforms/macos.h"
#include "toolchains/platforms/wrappers.h"

namespace kitprobe {
namespace {

// A variable such as CXX may hold a launcher, a compiler and flags.
std::optional<Compiler> hinted_by(const Host& host, const std::string& variable, int position) {
  const std::string value = host.environment.get(variable);
  if (value.empty()) return std::nullopt;
  Compiler candidate{.provenance = {{variable}, position}};
  for (const std::string& word : is_program(host.files, host.path(value)) ? Strings{value} : shell_words(value)) {
    const auto on_path = contains(word, "/") ? std::nullopt : host.find_on_path(word);
    candidate.cxx = on_path.value_or(host.path(word));
    if (!has(Strings{"ccache", "sccache", "distcc"}, candidate.cxx.name())) return candidate;
    if (candidate.cxx.name() != "distcc") candidate.launcher = resolve(host.files, candidate.cxx);
  }
  return std::nullopt;
}

// A cross compiler's name starts with its triple.
bool is_named_for(const Host& host, const std::string& cross_processor, std::string_view name) {
  if (!contains(name, "-linux-")) return cross_processor.empty();
  if (!cross_processor.empty()) return processor_in(name) == cross_processor;
  return processor_in(name) == host.processor && !is_macos(host);
}

std::vector<Compiler> find_candidates(const Host& host, const Places& dirs, const Paths& pinned,
                                      const Strings& hint_variables, const std::string& cross_processor) {
  std::vector<Compiler> found;
  for (const Place& place : pinned_places(pinned)) found.push_back({.cxx = place.path, .provenance = place.provenance});
  int position = priority::hinted;
  for (const std::string& variable : hint_variables) {
    if (auto hint = hinted_by(host, variable, position++)) found.push_back(*hint);
  }
  // The default compiler ranks above the other compilers in its directory.
  for (const char* name : {"c++", "g++"}) {
    const auto program = cross_processor.empty() ? host.find_on_path(name)
                                                 : host.find_on_path(Target{cross_processor}.text() + "-" + name);
    if (program && program->is_absolute()) found.push_back({.cxx = *program, .provenance = {{"PATH"}, position++}});
  }
  for (const Place& dir : dirs) {
    for (const std::string& name : host.files.list_where(dir.path, is_cxx_driver_name)) {
      if (!is_named_for(host, cross_processor, name)) continue;
      found.push_back({.cxx = dir.path / name, .provenance = dir.provenance});
    }
  }
  return found;
}

Paths c_drivers_beside(const Files& files, const Path& cxx) {
  const Paths names = map_to(c_driver_names(cxx.name()), [&](const std::string& name) { return cxx.parent() / name; });
  return filtered(names, [&](const Path& program) { return is_program(files, program); });
}

// Finds the C driver of the same install. Names can mislead (c++ may be clang in a directory with gcc, and g++ and gcc
// may link to different versions), so compare with the C driver next to the real file.
Path c_driver_for(const Files& files, const Path& cxx) {
  const Path real = resolve(files, cxx);
  const bool is_both_drivers = real.name().starts_with("clang") && !contains(real.name(), "++");
  const Paths real_drivers = is_both_drivers ? Paths{real} : c_drivers_beside(files, real);
  for (const Path& program : c_drivers_beside(files, cxx)) {
    if (real_drivers.empty() || same_file(files, program, real_drivers[0])) return program;
  }
  return real_drivers.empty() ? Path() : real_drivers[0];
}

// A pin or a hint may name the C driver, which would not link the C++ library.
Path cxx_driver_for(const Files& files, const Path& program) {
  if (contains(program.name(), "++")) return program;
  for (const Path& cc : {program, resolve(files, program)}) {
    for (const std::string& name : files.list_where(cc.parent(), is_cxx_driver_name)) {
      if (!has(c_driver_names(name), cc.name())) continue;
      if (same_file(files, c_driver_for(files, cc.parent() / name), cc)) return cc.parent() / name;
    }
  }
  return program;
}

// Resolves links in the directory, so that the path survives a change of /usr/local/default. The file name is kept,
// because a driver's behaviour depends on the name it is called by.
Path with_real_dir(const Files& files, const Path& program) {
  return resolve(files, program.parent()) / program.name();
}

std::optional<Compiler> behind_wrappers(const Host& host, Compiler candidate) {
  const auto unwrapped = unwrap(host, candidate.cxx);
  if (!unwrapped) return std::nullopt;
  const Path given = candidate.cxx;
  candidate.cxx = with_real_dir(host.files, cxx_driver_for(host.files, unwrapped->program));
  candidate.cc = c_driver_for(host.files, candidate.cxx);
  if (candidate.launcher.empty()) candidate.launcher = unwrapped->launcher;
  if (given != candidate.cxx) candidate.other_names.push_back(given);
  return candidate;
}

// GCC installs one program as both c++ and g++, often as two files. This gives the g++ if the two have the same bytes.
Path original_of(const Host& host, const Path& driver) {
  const Path twin = driver.parent() / replace_all(driver.name(), "c++", "g++");
  const auto one = host.files.info(driver);
  const auto other = host.files.info(twin);
  if (twin == driver || !one || !other || one->size != other->size || one->size > longest_text_file) return driver;
  const std::string comparison = cached_parse(host, "same bytes", {driver, twin}, [&] {
    const auto bytes = read_text(host.files, driver);
    return bytes && bytes == read_text(host.files, twin) ? "same" : "";
  });
  return comparison.empty() || one->is_executable != other->is_executable ? driver : resolve(host.files, twin);
}

// Ranks a compiler's names for use in presets. Prefers, in order: the pinned name, a binary over a script, one with a C
// driver, a versioned name (g++-12 survives a change of the default), and the shortest.
auto name_order(const Host& host, const Compiler& compiler) {
  const std::string name = compiler.cxx.name();
  return std::tuple(compiler.provenance.priority != priority::pinned, is_script(host.files, compiler.cxx),
                    compiler.cc.empty(), name.ends_with("++"), name.ends_with("c++"), name.size(),
                    compiler.cxx.text().size(), compiler.cxx);
}

void merge(const Host& host, Compiler& kept, Compiler other) {
  if (name_order(host, other) < name_order(host, kept)) std::swap(kept, other);
  other.other_names.push_back(other.cxx);
  for (const Path& name : other.other_names) {
    if (name != kept.cxx) add_once(kept.other_names, name);
  }
  if (kept.launcher.empty()) kept.launcher = other.launcher;
  kept.provenance.merge(other.provenance);
}

template <typename Key>
std::vector<Compiler> merged_by(const Host& host, std::vector<Compiler> compilers, Key key_of) {
  std::vector<Compiler> result;
  std::map<std::string, std::size_t> positions;
  for (Compiler& compiler : compilers) {
    const auto [entry, is_new] = positions.try_emplace(key_of(compiler), result.size());
    if (is_new) {
      result.push_back(std::move(compiler));
    } else {
      merge(host, result[entry->second], std::move(compiler));
    }
  }
  return result;
}

// On macOS the shims tell clang where the SDK is, and they are not run. GCC was built for one SDK, and knows it.
Outcome ask_compiler(const Host& host, const ToolQuery& query) {
  const bool needs_sdk = is_macos(host) && contains(resolve(host.files, query.program).name(), "clang");
  const Path sdk = needs_sdk ? sdk_for(host, query.program) : Path();
  if (sdk.empty()) return query_tool(host, query);
  Host with_sdk = host;
  with_sdk.environment.set("SDKROOT", sdk.text());
  return query_tool(with_sdk, query);
}

void identify(const Host& host, Compiler& compiler) {
  const ToolQuery query = identity_query(host.files, compiler.cxx);
  const Outcome answer = ask_compiler(host, query);
  if (answer.ending == Ending::refused) {
    compiler.facts = identity_from_files(host, compiler.cxx);
    if (compiler.facts) return;
    compiler.problem = {Code::tool_broken, fmt::format("{} lacks the files of a GCC or clang for C++.", compiler.cxx),
                        "looked for cc1plus or clang's own headers, and for the C++ library's headers",
                        "Install it with its C++ library's headers; a wrapper can be judged only by running it."};
    return;
  }
  compiler.facts = read_identity(host.files, compiler.cxx, answer);
  if (compiler.facts) return;
  compiler.problem = {Code::tool_broken, fmt::format("{} does not answer as a GCC or clang for C++.", compiler.cxx),
                      describe_outcome(query, answer), "Reinstall it with its C++ library's headers, or remove it."};
  if (is_macos(host) && active_developer_dir(host).empty())
    compiler.problem->fix = "It needs the SDK of Apple's Command Line Tools: run `xcode-select --install`.";
}

// A wrapper often has no C driver of its own, so use that of the compiler that it wraps.
void borrow_c_driver(Compiler& compiler, const std::vector<Compiler>& all) {
  if (!compiler.facts || !compiler.cc.empty()) return;
  const Path& compiler_proper = compiler.facts->compiler_proper;
  const auto is_same_compiler = [&](const Compiler& other) {
    return other.facts && other.facts->compiler_proper == compiler_proper && !other.cc.empty();
  };
  if (const Compiler* wrapped = first_where(all, is_same_compiler)) {
    compiler.cc = wrapped->cc;
    return;
  }
  compiler.problem = {Code::tool_broken, fmt::format("{} has no C compiler beside it.", compiler.cxx),
                      fmt::format("looked for: {}", join(c_driver_names(compiler.cxx.name()), ", ")),
                      "Install the C compiler of the same version."};
}

// A distribution's GCC searches PATH for its assembler and linker, even when they are in its own directory.
void locate_linkers(const Host& host, std::vector<Compiler>& compilers) {
  if (host.find_on_path("ld")) return;
  for (Compiler& compiler : compilers) {
    if (is_program(host.files, compiler.cxx.parent() / "ld")) compiler.linker_dir = compiler.cxx.parent();
  }
}

}  // namespace

Compiler examine_compiler(const Host& host, const Path& cxx) {
  std::vector<Compiler> one{{.cxx = with_real_dir(host.files, cxx)}};
  one[0].cc = c_driver_for(host.files, one[0].cxx);
  identify(host, one[0]);
  borrow_c_driver(one[0], {});
  locate_linkers(host, one);
  return one[0];
}

std::vector<Compiler> detect_compilers(const Host& host, const Places& dirs, const Paths& pinned,
                                       const Strings& hint_variables, const std::string& cross_processor) {
  std::vector<Compiler> named;
  for (Compiler& candidate : find_candidates(host, dirs, pinned, hint_variables, cross_processor)) {
    if (auto compiler = behind_wrappers(host, std::move(candidate))) named.push_back(std::move(*compiler));
  }

  // Query each real file once, but a script once per name, since it may dispatch on its name. Copies and wrappers are
  // merged afterwards, when they report the same signature.
  const auto file_of = [&](const Compiler& one) { return resolve(host.files, one.cxx).text(); };
  auto files = merged_by(host, std::move(named), [&](const Compiler& one) {
    return is_script(host.files, one.cxx) ? file_of(one) + "/" + one.cxx.name()
                                          : original_of(host, resolve(host.files, one.cxx)).text();
  });
  in_parallel(files.size(), host.jobs, [&](std::size_t i) { identify(host, files[i]); });
  auto compilers =
      merged_by(host, files, [&](const Compiler& one) { return one.facts ? one.facts->signature : file_of(one); });

  for (Compiler& compiler : compilers) borrow_c_driver(compiler, files);
  locate_linkers(host, compilers);
  return compilers;
}

}  // namespace kitprobe
