// Text for fixes: which installed tool to use, or which package to install.

#pragma once

#include "toolchains/model/inventory.h"
#include "toolchains/model/kit.h"

namespace kitprobe {

// Such as "Use GCC 12.2.0, installed at /usr/bin/g++-12: `kitprobe setup --compiler gcc@12`."
std::string advise_compiler(const Inventory& inventory, const Compiler& compiler, const Toolkit* toolkit);
std::string advise_kit(const Inventory& inventory, const Kit& kit, const std::string& more_flags = "");
std::string advise_toolkit(const Inventory& inventory, const Toolkit& toolkit);

// A fix that names where Linux keeps something, such as `dmesg`, names on a Windows host where Windows does.
Finding worded_for(const Host& host, Finding finding);

// Such as " (`apt install ninja-build`)". A toolkit from conda gets conda's package. Empty where none is known.
std::string with_package(const Inventory& inventory, const Package& package, const Toolkit* toolkit = nullptr);
std::string with_gcc_package(const Inventory& inventory, int version, const Toolkit& toolkit);

}  // namespace kitprobe
