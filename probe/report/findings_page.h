// The table of codes, for people.

#pragma once

#include "toolchains/base/finding.h"

namespace kitprobe {

std::string page_of(Code code);

// docs/findings.md
std::string page_of_all_findings();

}  // namespace kitprobe
