#pragma once

#include "toolchains/model/kit.h"

namespace kitprobe {

// A warning if the kit cannot compile a header that the suite has no need of, and that some projects include.
Findings try_hazardous_headers(const Host& host, const Kit& kit, const std::string& fingerprint);

}  // namespace kitprobe
