// Holding installs and the machine against what the user asked for.
#pragma once

#include "toolchains/kits/requirements.h"
#include "toolchains/model/kit.h"

namespace kitprobe {

bool meets(const Host& host, const Toolkit& toolkit, const CudaPin& pin);
bool meets(const Host& host, const Compiler& compiler, const CompilerPin& pin);

// Why this kit's toolkit or compiler is not the one that was asked for.
Findings missed_pins(const Host& host, const Kit& kit, const Requirements& wanted);

// Why the inventory can give no kit at all: a pin that matches nothing, or no compiler or toolkit.
Findings missing_installs(const Host& host, const Inventory& inventory, const Requirements& wanted, bool needs_toolkit);

// The requirements on the driver and the GPUs that this machine does not meet.
Findings unmet_hardware(const GpuSurvey& survey, const Requirements& wanted);

}  // namespace kitprobe
