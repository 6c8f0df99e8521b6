#include "probe/project/direct_build.h"

#include "presets/resolve.h"
#include "probe/system/disk.h"
#include "probe/system/service.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/settings.h"

namespace kitprobe {
namespace {

const std::string pip_arguments_variable = "CMAKE_ARGS";
// What an earlier `kitprobe env` put into that variable, so that the next one can take it out.
const std::string added_arguments_variable = "KITPROBE_CMAKE_ARGS";

Path keep_files(const Host& host, const Cache& cache, const GeneratedFiles& files, const Path& ambient) {
  const Path dir = cache.persistent_dir() / digest(map_to(files, &GeneratedFile::text), 16) / own_dir_name;
  make_directories(dir);
  for (const GeneratedFile& file : files) {
    // Writing it again would make every such build directory configure anew.
    if (read_text(host.files, dir / file.name) != file.text) write_file(dir / file.name, file.text);
  }
  if (!ambient.empty()) write_file(dir / ambient_note, ambient.text());
  return dir / files.front().name;
}

// Makefiles expect bin, include and lib64 under one root. conda keeps the last two elsewhere, and the compiler would
// quietly take the system's headers.
Path usual_root(const Host& host, const Cache& cache, const Toolkit& toolkit) {
  if (host.is_windows() || toolkit.is_in_system_dirs() ||
      same_file(host.files, toolkit.root / "include", toolkit.include_dir))
    return toolkit.root;
  const Path root = cache.persistent_dir() / digest({toolkit.root.text(), toolkit.include_dir.text()}, 16);
  make_directories(root);
  make_link(root / "include", toolkit.include_dir);
  for (const char* name : {"lib", "lib64"}) make_link(root / name, toolkit.library_dir);
  for (const char* name : {"bin", "nvvm", "targets"}) make_link(root / name, toolkit.root / name);
  return root;
}

// The preset's cache variables that are the project's own, and not the kit's.
CacheVariables options_of(const Host& host, const Project& project, const PresetCatalog& catalog, const Kit& kit) {
  CacheVariables options = resolve_preset(host, catalog, *catalog.find(PresetKind::configure, alias_name)).cache;
  const Project bare = bare_project(catalog.dir, project.plan);
  const PresetCatalog of_kit = bare.catalog.with(bare.presets_for(host.files, kit, true).presets);
  for (const auto& [name, entry] :
       resolve_preset(host, of_kit, *of_kit.find(PresetKind::configure, alias_name)).cache) {
    if (!project.config.options.cache.contains(name))
      options.erase(name);  // the user may set a default such as the build type
  }
  return options;
}

// CMake takes no options from the environment, but it takes a toolchain file, which can set them.
std::string toolchain_with_options(const CacheVariables& options, const Path& dir, const std::string& toolchain) {
  std::string text = fmt::format(R"({} It gives a plain `cmake -B` the project's options.
get_filename_component(kitprobe_dir "${{CMAKE_SOURCE_DIR}}" REALPATH)
string(FIND "${{kitprobe_dir}}/" {} kitprobe_at)
if(kitprobe_at EQUAL 0 AND NOT CMAKE_SOURCE_DIR MATCHES "/CMakeFiles/")
)",
                                 generated_mark, cmake_quote(dir.text() + "/"));
  for (const auto& [name, entry] : options) {
    text += fmt::format("  set({} {} CACHE {} \"\")\n", cmake_quote(name), cmake_quote(entry.value),
                        entry.type.empty() ? "STRING" : entry.type);
  }
  return text + fmt::format("endif()\ninclude({})\n", cmake_quote(toolchain));
}

Export& export_named(Exports& exports, const std::string& name) {
  const auto found = std::ranges::find(exports, name, &Export::name);
  return found != exports.end() ? *found : exports.emplace_back(Export{name});
}

// Of the dozens of variables that vcvars sets, a build needs few. setuptools and PyTorch read the last one.
void mark_dispensable(const Kit& kit, Exports& exports) {
  const MsvcFacts* msvc = kit.compiler.msvc();
  for (Export& one : exports) {
    one.is_dispensable = msvc != nullptr && msvc->environment.contains(one.name) &&
                         !has(Strings{"PATH", "INCLUDE", "LIB", "VSCMD_ARG_TGT_ARCH"}, one.name);
  }
}

// scikit-build and many a setup.py hand CMAKE_ARGS to CMake, and they split it at spaces.
Findings add_pip_arguments(const Environment& environment, const CacheVariables& options, Exports& exports) {
  Strings arguments;
  Strings left_out;
  for (const auto& [name, entry] : options) {
    const std::string argument = fmt::format("-D{}={}", name, entry.value);
    if (argument.find_first_of(" \t\r\n\"'\\") == std::string::npos) {
      arguments.push_back(argument);
    } else {
      left_out.push_back(name);
    }
  }
  const std::string earlier = environment.get(added_arguments_variable);
  if (!arguments.empty() || !earlier.empty()) {
    const std::string current = environment.get(pip_arguments_variable);
    const std::string_view users =
        trim(std::string_view(current).substr(current.starts_with(earlier) ? earlier.size() : 0));
    export_named(exports, added_arguments_variable) = {added_arguments_variable, join(arguments, " ")};
    if (!users.empty()) arguments.emplace_back(users);  // the last one wins
    export_named(exports, pip_arguments_variable).value = join(arguments, " ");
    for (const std::string& name : {added_arguments_variable, pip_arguments_variable})
      export_named(exports, name).may_be_unset = true;
  }
  if (left_out.empty()) return {};
  return {{Code::options_not_carried, "CMAKE_ARGS cannot carry a value with a space or a quote to pip.",
           join(left_out, ", "),
           "CMake still gets it when it builds in the project's directory. Otherwise use pip's `--config-settings`."}};
}

}  // namespace

Path enclosing_project(const Host& host) {
  for (Path dir = host.working_dir; dir != dir.parent() && !dir.empty(); dir = dir.parent()) {
    // Anyone can leave a file in a directory such as /tmp, and this one decides which programs run.
    if (dir != host.working_dir && !is_own_directory(dir)) break;
    if (exists(host.files, dir / own_dir_name) || exists(host.files, dir / "kitprobe.json")) return dir;
    if (exists(host.files, dir / ".git")) break;
  }
  return host.working_dir;
}

DirectBuild direct_build_of(const Host& host, const Cache& cache, const Project& project, const Kit& kit,
                            bool is_written) {
  GeneratedPresets generated = is_written ? GeneratedPresets() : project.presets_for(host.files, kit, true);
  const PresetCatalog catalog = is_written ? project.catalog : project.catalog.with(generated.presets);
  DirectBuild build{exports_of(host, catalog, *catalog.find(PresetKind::configure, alias_name),
                               direct_build_environment(kit, project.config.wanted().generator.has_value()))};
  mark_dispensable(kit, build.exports);
  const InheritedSettings& inherited = project.plan.inherited;
  const Path ambient =
      inherited.toolchain_is_ambient ? inherited.toolchain_file : project.config.request.ambient_toolchain;
  std::string& toolchain = export_named(build.exports, toolchain_variable).value;
  if (!is_written) {
    // The exports put the linker on PATH, where a second run finds it. The file must come out the same in both runs.
    if (!kit.compiler.linker_dir.empty()) {
      Kit same_in_both = kit;
      same_in_both.compiler.linker_dir = {};
      generated = project.presets_for(host.files, same_in_both, true);
    }
    toolchain = keep_files(host, cache, generated.files, ambient).text();
  }
  const CacheVariables options = options_of(host, project, catalog, kit);
  if (!options.empty()) {
    const GeneratedFile file{"options.cmake",
                             toolchain_with_options(options, resolve(host.files, catalog.dir), toolchain)};
    toolchain = keep_files(host, cache, {file}, ambient).text();
  }
  build.findings = add_pip_arguments(host.environment, options, build.exports);
  if (!options.empty() && !exists(host.files, catalog.dir / "CMakeLists.txt")) {
    build.findings.push_back({Code::options_not_carried,
                              "The project's `-D` options reach CMake and pip, but not Make.", "",
                              "Give Make its own variables.", Severity::note});
  }
  if (const auto& toolkit = kit.toolkit; toolkit && !toolkit->backend->home_variables.empty()) {
    // The preset already names the toolkit's own root.
    if (const Path root = usual_root(host, cache, *toolkit); root != toolkit->root) {
      for (const std::string& name : toolkit->backend->home_variables)
        export_named(build.exports, name).value = root.native_text();
    }
  }
  return build;
}

}  // namespace kitprobe
