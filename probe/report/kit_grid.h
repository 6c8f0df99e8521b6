// The kits as a table, with a row for each compiler and a column for each toolkit.
#pragma once

#include "probe/report/lines.h"
#include "probe/report/report.h"

namespace kitprobe {

// `kits` has the best one first.
void add_kit_grid(Lines& lines, const std::vector<KitReport>& kits);

}  // namespace kitprobe
