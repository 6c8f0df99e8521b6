#include "toolchains/compilers/windows_compilers.h"

#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"
#include "toolchains/compilers/gnu_driver.h"
#include "toolchains/platforms/wrappers.h"

namespace kitprobe {
namespace {

constexpr std::string_view clang_cl_name = "clang-cl.exe";

// LLVM's and MinGW's directories may each hold both clang++ and clang-cl. Only MinGW's have a c++.
bool is_driver_of_its_directory(const Files& files, const Path& program) {
  const std::string name = lowercase(program.name());
  const bool is_mingw = is_program(files, program.parent() / "c++.exe");
  return name == "g++.exe" || name == (is_mingw ? "clang++.exe" : clang_cl_name);
}

// A pin or a hint may name the C driver.
Path cxx_driver_for(const Path& program) {
  const std::string name = lowercase(as_program(program).name());
  return program.parent() / replace_all(replace_all(name, "gcc.exe", "g++.exe"), "clang.exe", "clang++.exe");
}

Places find_drivers(const Host& host, const Places& dirs, const Paths& pinned) {
  Places candidates = pinned_places(pinned);
  candidates.push_back({program_from(host, "CXX", {}), {{"CXX"}, priority::hinted}});
  for (const Place& dir : dirs) {
    for (const char* name : {"clang-cl.exe", "g++.exe", "clang++.exe"})
      candidates.push_back({dir.path / name, dir.provenance});
  }
  Places cxx_drivers;
  for (const auto& [named, provenance] : candidates) {
    const Path program = cxx_driver_for(named);
    if (program.is_absolute() && is_program(host.files, program) && is_driver_of_its_directory(host.files, program))
      add_or_merge(cxx_drivers, {resolve(host.files, program.parent()) / program.name(), provenance}, &Place::path);
  }
  return cxx_drivers;
}

Compiler broken(Compiler compiler, const ToolQuery& query, const Outcome& answer) {
  compiler.problem = {Code::tool_broken, fmt::format("{} does not answer as a compiler for C++.", compiler.cxx),
                      describe_outcome(query, answer), "Reinstall it, or remove it."};
  return compiler;
}

// Returns nothing for Cygwin's GCC and the like, whose programs are not native to Windows on x64.
std::optional<Compiler> examine_mingw(const Host& host, const Place& place) {
  const Path dir = place.path.parent();
  Compiler compiler{.cxx = place.path,
                    .cc = dir / c_driver_names(place.path.name()).at(0),
                    .dll_dir = dir,
                    .provenance = place.provenance};
  Environment environment = host.environment;
  environment.set("PATH", dir.native_text() + ";" + environment.get("PATH"));
  const ToolQuery query = identity_query(host.files, compiler.cxx);
  const Outcome answer = query_tool(host.with(host.files, environment), query);
  if (answer.ending == Ending::refused) return std::nullopt;
  compiler.facts = read_identity(host.files, compiler.cxx, answer);
  if (!compiler.facts) return broken(compiler, query, answer);
  const bool is_native = has(Strings{"x86_64-w64-mingw32", "x86_64-w64-windows-gnu"}, compiler.facts->target);
  return is_native ? std::optional(compiler) : std::nullopt;
}

// clang-cl has no library of its own. It takes that of the best toolset that accepts it.
void give_toolset(Compiler& compiler, CompilerFacts& facts, const std::vector<Compiler>& toolsets) {
  const auto usable = filtered(toolsets, std::mem_fn(&Compiler::usable));
  const Compiler* toolset =
      first_where(usable, [&](const Compiler& one) { return facts.version >= one.msvc()->least_clang; });
  if (toolset != nullptr && toolset->facts) {
    facts.library_release = toolset->facts->library_release;
    facts.include_dirs = toolset->facts->include_dirs;
    facts.msvc = toolset->facts->msvc;
    facts.signature = digest({facts.version.text(), toolset->facts->signature});
  } else if (usable.empty()) {
    compiler.problem = {Code::tool_broken, "clang-cl needs the headers and libraries of MSVC, and none works here.",
                        compiler.cxx.text(), std::string(install_visual_studio)};
  } else {
    compiler.problem = {
        Code::host_compiler_too_old,
        fmt::format("The library of {} needs clang {} or later.", usable.front().label(),
                    usable.front().msvc()->least_clang),
        fmt::format("{} is {}, which its yvals_core.h refuses with STL1000", compiler.cxx, facts.version),
        "Install a newer LLVM, or add an older MSVC toolset in the Visual Studio Installer.", Severity::warning};
  }
}

std::optional<Compiler> examine_clang_cl(const Host& host, const Place& place, const std::vector<Compiler>& toolsets) {
  Compiler compiler{.cxx = place.path, .cc = place.path, .provenance = place.provenance};
  const ToolQuery query{.program = place.path, .arguments = {"--version"}, .hidden_variables = {"CL", "_CL_"}};
  const Outcome answer = query_tool(host, query);
  if (answer.ending == Ending::refused) return std::nullopt;
  const auto version = Version::parse_start(after(answer.out, "clang version ").value_or(""));
  if (!answer.succeeded() || !version) return broken(compiler, query, answer);
  CompilerFacts facts{.family = Family::clang_cl,
                      .version = *version,
                      .target = read_target(answer.out),
                      .library = StandardLibrary::msvc,
                      .compiler_proper = place.path};
  if (!facts.target.starts_with("x86_64-")) return std::nullopt;
  facts.libc = Libc::msvc;
  give_toolset(compiler, facts, toolsets);
  compiler.facts = facts;
  return compiler;
}

}  // namespace

std::vector<Compiler> with_clang_cl_and_mingw(const Host& host, std::vector<Compiler> toolsets, const Places& dirs,
                                              const Paths& pinned) {
  Places cxx_drivers = find_drivers(host, dirs, pinned);
  std::ranges::stable_sort(cxx_drivers, {}, [](const Place& one) { return one.provenance.priority; });
  std::vector<std::optional<Compiler>> others(cxx_drivers.size());
  in_parallel(cxx_drivers.size(), host.jobs, [&](std::size_t at) {
    others[at] = cxx_drivers[at].path.name() == clang_cl_name ? examine_clang_cl(host, cxx_drivers[at], toolsets)
                                                              : examine_mingw(host, cxx_drivers[at]);
  });

  std::vector<Compiler> all = std::move(toolsets);
  for (auto& other : others) {
    if (other) all.push_back(std::move(*other));
  }
  std::ranges::stable_partition(
      all, [](const Compiler& one) { return !one.is_cl() && one.provenance.priority < priority::on_path; });
  return all;
}

}  // namespace kitprobe
