// Answers about kits, made from the last scan. A query chooses among what was found: it names no path and runs nothing.
#pragma once

#include <string>

#include "probe/daemon/http.h"
#include "probe/daemon/snapshot.h"

namespace kitprobe {

// Stops with a usage error at an unknown parameter, or a path.
Requirements parse_query(const Host& host, const QueryParameters& parameters);

// The daemon's report, with the kits that meet these requirements too. Only the kit that it proved has a verdict.
Report report_for(const Host& host, const Snapshot& snapshot, const Requirements& asked);

// The bodies of /v1/presets and /v1/env.
std::string presets_json(const Host& host, const Snapshot& snapshot, const KitReport& entry, const Kit& kit);
std::string environment_json(const KitReport& entry, const Kit& kit);

}  // namespace kitprobe
