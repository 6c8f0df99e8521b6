#pragma once

#include <optional>
#include <string>

#include "toolchains/model/kit.h"

namespace kitprobe {

// The two gates: the toolkit limits MSVC, and MSVC's library limits the toolkit. The fix names an installed toolset
// that passes both, and never the switches that override them, which promise nothing.
Findings judge_msvc(const Inventory& inventory, const Toolkit& toolkit, const Compiler& compiler);

// The value of CMake's -T for a kit with a Visual Studio generator. Nothing where MSBuild has no files for its toolkit.
std::optional<std::string> generator_toolset(const Kit& kit);

}  // namespace kitprobe
