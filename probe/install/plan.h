// From what a kit lacks to the exact packages that an installer of this machine will bring.
#pragma once

#include "probe/install/requests.h"
#include "probe/install/store.h"

namespace kitprobe {

struct InstallPlan {
  std::shared_ptr<const Installer> installer;
  InstallRequest request;
  Install install;
  Findings findings;

  InstallEvent event(InstallEvent::Action action) const;
};

// Asks the installers for the best request that their repository can meet, to be installed under `dir`. It keeps to
// the `saved` packages. Returns nothing if no install would give a better kit, and stops the command if there is no
// usable kit and none can be installed.
std::optional<InstallPlan> plan_install(const Pairing& installed, const Path& dir,
                                        const std::vector<PackageSet>& saved);

}  // namespace kitprobe
