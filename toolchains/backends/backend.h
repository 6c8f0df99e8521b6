// A back end is one way to compile for a vendor's GPUs. What kitprobe knows of vendors' tools and drivers is behind
// this interface and that of vendor.h.
#pragma once

#include <map>

#include "toolchains/backends/vendor.h"
#include "toolchains/compilers/called_files.h"

namespace kitprobe {

// A CMake variable or an environment variable.
struct Setting {
  enum class Mode : std::uint8_t {
    assign,
    prepend_path,  // in front of a list such as PATH
    append_flag,   // after the variable's current value and a space
  };
  std::string name;
  std::string value;
  Mode mode = Mode::assign;
};
using Settings = std::vector<Setting>;

// The settings that make a build use a kit's toolkit.
struct ToolkitSettings {
  Settings tools;         // CMake variables that name its programs
  Settings find_modules;  // the same, under the names that CMake's find modules and frameworks read
  Settings environment;
  Settings direct_build_environment;  // extra variables for builds without a preset
  Settings flags;                     // appended to CMake's flag variables
  std::string reason_for_flags;
  std::optional<std::string> msbuild_toolset;  // its part of CMake's -T; none where MSBuild has no files for it
  std::string cmake_code;                      // for the toolchain file, where variables are not enough
};

// Something that a kit needs of CMake, and the first version that has it.
struct CmakeFeature {
  Version least;
  std::string reason;
  Version least_of_4{4};  // the first 4.x with a feature that was backported to CMake 3
};

// Characters that break a build when they are in some kinds of path.
struct PathHazard {
  enum Kind : std::uint8_t { compiler = 1, toolkit = 2, dir = 4, all = 7 };
  std::string_view characters;
  unsigned kinds = all;
  std::string_view reason;
};

// The tools that the device compiler ran and the code that it produced, from its verbose output.
struct CompilerTrace {
  Path compiler_dir;
  std::map<std::string, Path> helpers;
  Path host_compiler;
  Architectures architectures;
  Strings float_flags;  // those in effect that change floating-point results, such as "-ftz=true"
  Path toolkit;         // where a compiler that is not part of a toolkit found one
};

// How clangd must change the device compiler's command line.
struct ClangdSettings {
  std::string sources;  // a regular expression for their paths
  Strings removed;
  Strings added;
  std::map<std::string, std::string> headers;  // by name, to be found after all others
};

// One way to write an architecture, which ${NAME} selects in a project's option.
struct ArchitectureSpelling {
  std::string_view name;
  std::string (*spell)(const Architecture&) = nullptr;
};

// What it takes to read a project's CMake files without running them.
struct CmakeModel {
  // CMake code that stands in for the modules of this language. It gets ${kitprobe_toolkit} for the version, and
  // ${kitprobe_unknown} for what only a real run could tell.
  std::string prelude;
  std::string assumed_version;          // one that no real toolkit has
  std::string next_assumed_version;     // of the next major release
  Architectures assumed_architectures;  // two that hardly a project has as its default
  // What a kit gets on a machine with no GPU, and then ever plainer lists for a project that cannot take that one.
  std::vector<Architectures> lists_without_gpus;
  std::string_view source_suffix;
  Strings words;  // by which an option refers to it, the most exact first
  // The usual ones first, and last the one that a switch for a single architecture ends in.
  std::vector<ArchitectureSpelling> spellings;
};

struct Backend {
  std::string name;  // as `--backend` takes it
  std::string id;    // as files store it. Unlike the name, it differs for each vendor
  const Vendor* vendor = nullptr;
  std::string kit_names;        // a pattern for the names of its kits
  std::string compiler_suffix;  // in those names, after the compiler's family
  std::string compiler_name;    // of its device compiler, such as "nvcc"
  std::string cmake_compiler_id;
  // As CMake names it, such as "CUDA". Without one the suite cannot be built, so no kit is proved.
  std::string language;

  // Such as CMAKE_<language>_COMPILER, for "COMPILER".
  std::string cmake_variable(std::string_view suffix) const { return "CMAKE_" + language + "_" + std::string(suffix); }

  // 1. Which of the installed tools does it pair?
  // Turns its vendor's toolkits into those that it builds with.
  void (*adapt_toolkits)(const Inventory&, std::vector<Toolkit>&) = no_answer;
  // The installed toolkits as they are for another processor. Null if it cannot cross-compile.
  std::vector<Toolkit> (*cross_toolkits)(const Host&, const Inventory&, const std::string& processor) = nullptr;
  Finding (*why_no_toolkit)(const Inventory&, const Vendor&) = no_answer;
  std::optional<Family> compiler_family;  // if it takes only one
  // Completes a pair before anything else is chosen for it.
  void (*adapt_kit)(const Host&, Kit&) = no_answer;

  // 2. Does this toolkit go with this compiler and these GPUs?
  std::vector<PathHazard> path_hazards;
  Architectures (*default_architectures)(const Toolkit&, const GpuSurvey&) = no_answer;
  // Empty for `native` on a machine with no GPU, and for the others if the toolkit cannot be run.
  Architectures (*architecture_set)(const Toolkit&, ArchitectureSet, const GpuSurvey&) = no_answer;
  // Checks that the toolkit can build these architectures, and that each visible GPU can run the result.
  Findings (*check_architectures)(const Toolkit&, const Architectures&, const GpuSurvey&) = no_answer;
  // Whether the kit's toolkit accepts its compiler, standard and Python frameworks.
  Findings (*check_kit)(const Host&, const Inventory&, const Kit&, const Toolkit&) = no_answer;
  std::vector<CmakeFeature> (*cmake_features)(const Kit&) = no_answer;

  // 3. Which CMake variables and environment select it?
  Strings legacy_toolkit_variables;   // CMake variables that select a toolkit in the legacy find module
  std::string legacy_flags_variable;  // setting it shows that a project uses that module
  Strings host_compiler_flags;        // device compiler flags that select the host compiler
  Strings host_compiler_variables;    // environment variables that select the host compiler
  Strings toolkit_flags;              // device compiler flags that select the toolkit
  // A program in the toolkit's bin that runs the device compiler, and that projects take for their C++ compiler.
  std::string compiler_wrapper;
  std::string architectures_variable;  // the environment variable that gives CMake its default architectures
  Strings home_variables;              // those through which Makefiles find the toolkit
  ToolkitSettings (*settings)(const Kit&, const Toolkit&) = no_answer;
  ClangdSettings (*clangd_settings)(const Toolkit&) = no_answer;  // no sources if clangd needs no help
  // Removes environment settings of an earlier kit that would override a new one.
  void (*forget_earlier_kit)(Environment&) = no_answer;

  // 4. What did a build use, and what would one use?
  CompilerTrace (*read_trace)(const Files&, std::string_view build_log) = no_answer;
  // The architectures that these compiler flags select. Empty if only the compiler can tell, as for `native`.
  Architectures (*architectures_in)(const Strings& flags) = no_answer;
  // What the device compiler says of the first of these flags that it does not take. Empty if it takes all.
  std::string (*why_flags_are_refused)(const Host&, const Kit&, const Strings& flags) = no_answer;
  DefaultBuild (*default_build)(const Host&, const Inventory&, const Compiler* cxx) = no_answer;
  CmakeModel cmake_model;

  // 5. What is wrong with a toolkit that fails?
  std::string_view sample_source;  // a program that needs each stage of the device compiler, and no GPU
  Strings (*sample_flags)(const Kit&, const Toolkit&) = no_answer;  // with which it builds
  std::string host_flag_prefix;  // in front of a flag, it hands that to the host compiler
  CalledFiles (*called_files)(const Host&, const Toolkit&, const Path& host_compiler) = no_answer;

  // 6. What can be installed?
  const InstallRules* install = nullptr;
};

// Each vendor's usual back end comes before its others.
const std::vector<const Backend*>& backends();
const std::vector<const Vendor*>& vendors();
VendorPlacesList vendor_places();
// The back end to use when there is no toolkit.
const Backend& default_backend();
const Backend& backend_of(const Kit& kit);
// Null for an unknown id. Files store no id for the default back end, so an empty one gives that.
const Backend* backend_with_id(std::string_view id);
std::string stored_id(const Backend& backend);
// The language of the kit's device code, if CMake has one for it.
std::optional<std::string> device_language(const Kit& kit);

// kitprobe runs itself with this hidden command, and a back end's compiler_name, to call its vendor's query_driver.
constexpr std::string_view driver_query_command = "query-driver";
// The same for query_sensors.
constexpr std::string_view sensor_query_command = "query-sensors";
// Likewise for Vendor::print_events.
constexpr std::string_view event_watch_command = "watch-events";

}  // namespace kitprobe
