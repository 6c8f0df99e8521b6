// A directory of installs. Each appears and disappears whole, by being renamed.
#pragma once

#include "probe/install/installer.h"
#include "probe/system/disk.h"

namespace kitprobe {

struct Install {
  Path dir;
  PackageSet packages;
  std::string request;  // what the installer was asked for

  std::string name() const { return dir.name(); }
};

// An install, and what a command did with it.
struct InstallEvent {
  enum class Action : std::uint8_t { planned, installed, listed, removed };

  Action action = Action::listed;
  Install install;
  std::string installer;  // of a planned or a new one
  std::string licence_notice;
  std::uint64_t disk_bytes = 0;  // of a listed or a removed one
};

// Those that kitprobe made there, by name.
std::vector<Install> installs_in(const Files& files, const Path& dir);

// Whether it still has every file that it was made with.
bool is_whole(const Files& files, const Install& install);

// Changes the directory, which no other kitprobe does while this lives.
class InstallStore {
 public:
  // Tells `progress` if it must wait for another run. Then removes what a killed run left.
  InstallStore(const Host& host, const Path& dir, const std::function<void(const std::string&)>& progress);

  // `fill` installs into the places that it is given, and returns the packages. If it fails, nothing is left.
  void add(Install install, const std::function<ExactPackages(const InstallPlaces&)>& fill) const;
  // Refuses an install that holds files which kitprobe did not put there.
  void remove(const Install& install) const;

 private:
  // A place for work that is not whole, which is deleted however the work ends.
  void with_unfinished_dir(const std::function<void(const Path&)>& work) const;
  void remove_unfinished() const;

  const Host& host_;
  Path dir_;
  std::optional<DirectoryLock> lock_;
};

}  // namespace kitprobe
