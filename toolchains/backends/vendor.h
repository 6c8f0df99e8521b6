// A vendor makes GPUs, their driver and a toolkit. The back ends that build for its GPUs share all of this.
#pragma once

#include "toolchains/host/host.h"
#include "toolchains/model/kit.h"
#include "toolchains/model/packages.h"

namespace kitprobe {

// The default for a question that a vendor or a back end has no answer to.
template <typename Result, typename... Arguments>
Result no_answer(Arguments...) {
  return Result();
}

// Where to look for toolkits.
struct ToolkitSearch {
  Places program_dirs;
  Paths pinned;
  Path host_compiler;  // querying a device compiler may need one; any that works will do
  Paths prefixes;      // as `--search` names them
  Paths ignored;       // directories whose programs are not to be run
};

// The tools that a build would pick if none were specified. Each is null if the build would find none.
struct DefaultBuild {
  const Toolkit* toolkit = nullptr;
  const Compiler* host_compiler = nullptr;
  bool takes_wrong_toolkit = false;  // the environment names a different toolkit
  Findings findings;
};

// The driver that an image's files hold. `library` is empty if they hold none.
struct DriverFiles {
  Path library;
  Version version;          // empty if the files do not tell
  bool has_kernel = false;  // if not, the image runs on another machine's kernel and driver
  Findings findings;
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
  // How to get the driver from its vendor.
  std::string (&driver_advice)(const Host&, const Inventory&);
};

struct Vendor {
  std::string name;     // as reports have it, such as "nvidia"
  std::string title;    // as the names of its GPUs start
  std::string product;  // its toolkit, such as "CUDA"

  // Which toolkits are here?
  VendorPlaces places;
  Strings default_roots;  // where find modules look by default
  Package toolkit_package;
  std::vector<LibraryKind> libraries;
  // Lists each toolkit once.
  std::vector<Toolkit> (*find_toolkits)(const Host&, const ToolkitSearch&) = no_answer;
  // Whether a path that the user gave refers to this toolkit: its root, its bin directory or its compiler.
  bool (*is_named_by)(const Host&, const Toolkit&, const Path&) = no_answer;
  // The releases, such as 13.0.1, that are known to have this version of the device compiler.
  std::vector<Version> (*releases_with_compiler)(const Version&) = no_answer;
  // Where this toolkit keeps programs and libraries that have the names of CUDA's, and are not.
  Paths (*imitations_of_cuda)(const Host&, const Toolkit&) = no_answer;
  std::vector<Libc> unsupported_libcs;  // it has no driver or toolkit for a system with one of these
  Strings build_variable_prefixes;      // of the environment variables that its tools read

  // What is its runtime called?
  std::string cmake_package;   // that finds it
  std::string runtime_header;  // as it is included, without its extension
  std::string runtime_library;
  std::string api;  // which starts the keys under which the suite reports versions, as in "cuda-headers"
  // MAJOR.MINOR, from the one number in which the runtime gives it. Empty if that number does not tell.
  Version (*release_in)(int number) = no_answer;

  // Which GPUs are here, and are they healthy?
  bool (*has_architecture)(const Architecture&) = no_answer;
  Strings device_variables;  // environment variables that change which GPUs a program sees
  std::string linux_driver_library;
  std::string windows_driver_library;
  GpuSurvey (*survey_gpus)(const Host&, const Environment&) = no_answer;
  // The part of survey_gpus that loads a driver. It runs in a child process, since a driver can hang or crash.
  std::string (*query_driver)(LibraryOpener, const Files&, const Environment&) = no_answer;
  // Leaves out a GPU that cannot be read. Likewise, query_sensors is the part that runs in a child process.
  std::vector<GpuReading> (*read_sensors)(const Host&, const Environment&) = no_answer;
  std::string (*query_sensors)(LibraryOpener, const Environment&) = no_answer;
  // Reports each fault that the driver announces for the survey's GPUs, until `should_stop` or the driver fails.
  // print_events is the part that runs in a child process.
  void (*watch_events)(const Host&, const Environment&, const GpuSurvey&, const std::function<void(Finding)>& report,
                       const std::function<bool()>& should_stop) = no_answer;
  void (*print_events)(LibraryOpener, const Environment&, const std::function<bool(std::string)>& print) = no_answer;
  // What does a runtime error mean? A program with this environment got `error` on the GPU numbered `gpu`.
  Finding (*explain_error)(const Host&, const Environment&, const GpuSurvey&, int error, std::optional<int> gpu,
                           const std::string& evidence) = no_answer;
  // Which driver does an image hold, and do its parts go together? `loaded` is what the image's loader finds for
  // linux_driver_library, in its order.
  DriverFiles (*read_driver_files)(const Host&, const Paths& loaded) = no_answer;
  Strings searched_files;  // patterns for the names of large files that are searched for a version in an image
};

}  // namespace kitprobe
