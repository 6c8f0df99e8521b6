// The programs that do the installing. kitprobe downloads nothing itself, so their mirror and proxy settings apply.
#pragma once

#include <memory>

#include "probe/install/package.h"

namespace kitprobe {

struct Resolution {
  ExactPackages packages;
  std::string refusal;  // the installer's words, if the repository cannot meet the specs
};

// A prefix is filled in one place, and is then moved to where it will be used.
struct InstallPlaces {
  Path prefix;
  Path final_prefix;
  Path scratch;
};

// Gets the bytes that have been downloaded so far.
using DownloadProgress = std::function<void(std::uint64_t)>;

// A failure that is not a refusal, such as a dead mirror, stops the command.
class Installer {
 public:
  virtual ~Installer() = default;

  virtual std::string name() const = 0;
  virtual Repository repository() const = 0;
  // Chooses the packages that meet `specs` and include `kept`, and downloads none that is large.
  virtual Resolution resolve(const PackageSpecs& specs, const ExactPackages& kept) const = 0;
  // Returns what the prefix then holds.
  virtual ExactPackages install(const PackageSpecs& specs, const ExactPackages& resolved, const InstallPlaces& places,
                                const DownloadProgress& progress) const = 0;
};

// micromamba, mamba or conda, in that order. Each is null if the machine has none.
std::unique_ptr<Installer> find_conda(const Host& host);
std::unique_ptr<Installer> find_pip(const Host& host);

// For the installers themselves.

// A command that may take long, and gets no input.
Command installer_command(const Host& host, const Path& program, Strings arguments);
// Calls `progress` now and then with the size of `downloads()`, which lists the files being downloaded.
Outcome run_with_progress(const Host& host, Command command, const std::function<Paths()>& downloads,
                          const DownloadProgress& progress);
// Stops the command with the cause that the installer's `output` shows.
[[noreturn]] void refuse_to_go_on(const std::string& installer, const Outcome& outcome, std::string_view output);
// The last lines of an installer's output, as evidence.
std::string last_lines(std::string_view output);

}  // namespace kitprobe
