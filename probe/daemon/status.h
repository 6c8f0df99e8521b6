#pragma once

#include <string>

#include "probe/daemon/address.h"
#include "probe/report/report.h"

namespace kitprobe {

// Fills `report` with the daemon's own. For up to `wait`, it asks again while there is no daemon or no verdict.
void ask_daemon(const Address& address, const std::string& token, Seconds deadline, Seconds wait, Report& report);

}  // namespace kitprobe
