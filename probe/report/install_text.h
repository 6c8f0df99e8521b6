// Installs, as text.
#pragma once

#include "probe/install/store.h"
#include "probe/report/lines.h"

namespace kitprobe {

// What is about to be installed: the packages, their size and the licence notice.
Strings plan_lines(const InstallEvent& planned);

void add_install(Lines& lines, const InstallEvent& event, bool verbose);

}  // namespace kitprobe
