// A back end is one way to compile for a GPU. What kitprobe knows of a vendor's tools and driver is behind this
// interface. Code that has no toolkit to take a back end from uses default_backend().
#pragma once

#include <map>

#include "toolchains/compilers/called_files.h"
#include "toolchains/host/host.h"
#include "toolchains/model/kit.h"
#include "toolchains/model/packages.h"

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
};

// The tools that a build would pick if none were specified. Each is null if the build would find none.
struct DefaultBuild {
  const Toolkit* toolkit = nullptr;
  const Compiler* host_compiler = nullptr;
  bool takes_wrong_toolkit = false;  // the environment names a different toolkit
  Findings findings;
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
  std::string_view prelude;
  std::string assumed_version;          // one that no real toolkit has
  std::string next_assumed_version;     // of the next major release
  Architectures assumed_architectures;  // two that hardly a project has as its default
  // What a kit gets on a machine with no GPU, and then ever plainer lists for a project that cannot take that one.
  std::vector<Architectures> lists_without_gpus;
  std::string_view source_suffix;
  Strings words;  // by which the name of an option refers to it
  // The usual ones first, and last the one that a switch for a single architecture ends in.
  std::vector<ArchitectureSpelling> spellings;
};

// What `kitprobe install` needs to know of a vendor's packages.
struct InstallRules {
  std::string_view licence_notice;
  // The toolkits that a repository may have, newest first, as a search would describe them but with no paths. One of
  // `later` that is newer than all known ones is taken to be like the newest.
  std::vector<Toolkit> (&released_toolkits)(Repository, const std::vector<Version>& later);
  PackageSpecs (&toolkit_packages)(const Host&, Repository, const ToolkitRange&);
  // Empty if the repository does not have the library's development files.
  PackageSpecs (&library_packages)(Repository, const LibraryKind&, const VersionRange&, const ToolkitRange&);
  // An error if the driver is too old to run that toolkit's programs on this machine's GPUs.
  std::optional<Finding> (&check_driver)(const Host&, const Inventory&, const Toolkit&);
  // How to get the driver from its makers.
  std::string (&driver_advice)(const Host&, const Inventory&);
};

struct Backend {
  std::string compiler_name;  // of its device compiler, such as "nvcc"
  std::string language;       // as CMake names it, such as "CUDA"
  std::string cmake_package;  // that finds its toolkit
  // Such as CMAKE_<language>_COMPILER, for "COMPILER".
  std::string cmake_variable(std::string_view suffix) const { return "CMAKE_" + language + "_" + std::string(suffix); }

  // 1. Which toolkits are here?
  VendorPlaces places;
  Strings default_roots;  // where find modules look by default
  Package toolkit_package;
  std::vector<LibraryKind> libraries;
  // Lists each toolkit once. Querying a device compiler may need a host compiler; any working one will do.
  std::vector<Toolkit> (&find_toolkits)(const Host&, const Places& dirs, const Paths& pinned,
                                        const Path& host_compiler);
  // Whether a path that the user gave refers to this toolkit: its root, its bin directory or its compiler.
  bool (&is_named_by)(const Host&, const Toolkit&, const Path&);
  // The releases, such as 13.0.1, that are known to have this version of the device compiler.
  std::vector<Version> (&releases_with_compiler)(const Version&);

  // 2. Which GPUs are here, and are they healthy?
  Strings device_variables;  // environment variables that select the visible GPUs
  std::string linux_driver_library;
  std::string windows_driver_library;
  GpuSurvey (&survey_gpus)(const Host&, const Environment&);
  // The part of survey_gpus that loads the driver. It runs in a child process, since a driver can hang or crash.
  std::string (&query_driver)(LibraryOpener, const Files&, const Environment&);
  // Leaves out a GPU that cannot be read. Likewise, query_sensors is the part that runs in a child process.
  std::vector<GpuReading> (&read_sensors)(const Host&, const Environment&);
  std::string (&query_sensors)(LibraryOpener, const Environment&);

  // 3. Does this toolkit go with this compiler and these GPUs?
  std::vector<PathHazard> path_hazards;
  Architectures (&default_architectures)(const Toolkit&, const GpuSurvey&);
  // Empty for `native` on a machine with no GPU, and for the others if the toolkit cannot be run.
  Architectures (&architecture_set)(const Toolkit&, ArchitectureSet, const GpuSurvey&);
  // Checks that the toolkit can build these architectures, and that each visible GPU can run the result.
  Findings (&check_architectures)(const Toolkit&, const Architectures&, const GpuSurvey&);
  // Whether the kit's toolkit accepts its host compiler, standard and Python frameworks.
  Findings (&check_kit)(const Host&, const Inventory&, const Kit&, const Toolkit&);
  std::vector<CmakeFeature> (&cmake_features)(const Kit&);

  // 4. Which CMake variables and environment select it?
  Strings build_variable_prefixes;     // of the environment variables that its tools read
  Strings legacy_toolkit_variables;    // CMake variables that select a toolkit in the legacy find module
  std::string legacy_flags_variable;   // setting it shows that a project uses that module
  Strings host_compiler_flags;         // device compiler flags that select the host compiler
  Strings host_compiler_variables;     // environment variables that select the host compiler
  std::string architectures_variable;  // the environment variable that gives CMake its default architectures
  std::string home_variable;           // the one through which a Makefile finds the toolkit
  ToolkitSettings (&settings)(const Kit&, const Toolkit&);
  ClangdSettings (&clangd_settings)(const Toolkit&);
  // Removes environment settings of an earlier kit that would override a new one.
  void (&forget_earlier_kit)(Environment&);

  // 5. What does a runtime error mean? A program with this environment got `error` on the GPU numbered `gpu`.
  Finding (&explain_error)(const Host&, const Environment&, const GpuSurvey&, int error, std::optional<int> gpu,
                           const std::string& evidence);

  // 6. What did a build use, and what would one use?
  std::string runtime_header;  // these two are file names without prefix and extension
  std::string runtime_library;
  CompilerTrace (&read_trace)(const Files&, std::string_view build_log);
  // The architectures that these compiler flags select. Empty if only the compiler can tell, as for `native`.
  Architectures (&architectures_in)(const Strings& flags);
  DefaultBuild (&default_build)(const Host&, const Inventory&, const Compiler* cxx);
  CmakeModel cmake_model;

  // 7. What is wrong with a toolkit that fails?
  std::string_view sample_source;  // a program that needs each stage of the device compiler, and no GPU
  std::string host_flag_prefix;    // in front of a flag, it hands that to the host compiler
  CalledFiles (&called_files)(const Host&, const Toolkit&, const Path& host_compiler);

  // 8. What can be installed?
  InstallRules install;
};

const std::vector<const Backend*>& backends();
VendorPlacesList vendor_places();
// The back end to use when there is no toolkit.
const Backend& default_backend();
const Backend& backend_of(const Kit& kit);

// kitprobe runs itself with this hidden command, and a back end's name, to call that back end's query_driver.
constexpr std::string_view driver_query_command = "query-driver";
// The same for query_sensors.
constexpr std::string_view sensor_query_command = "query-sensors";

}  // namespace kitprobe
