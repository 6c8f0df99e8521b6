// Which back end a set of requirements is paired for, and what that back end sees of a machine.
#pragma once

#include "toolchains/backends/backend.h"
#include "toolchains/kits/requirements.h"

namespace kitprobe {

// `recorded` is the back end of an earlier setup, or null. Without --backend, the first rule that applies decides:
//
// 1. A requirement that only one vendor can meet. --arch gfx90a means AMD, --cuda and CUDA's libraries mean NVIDIA, and
//    --kit means the back end in the kit's name.
// 2. `recorded`, while its toolkit is installed.
// 3. nvcc, on a machine with an NVIDIA GPU.
// 4. The back end of another vendor whose GPU and toolkit are both present.
// 5. nvcc, which gives a CPU kit if there is no CUDA toolkit.
//
// `hip` names two back ends, one for each vendor. Rules 1 and 2 choose between them, and then the GPUs that are
// present, NVIDIA's first. With no GPU it is AMD's, if a usable ROCm is installed.
const Backend& choose_backend(const Inventory& all, const Requirements& wanted, const Backend* recorded);

// The toolkits that a back end builds with.
std::vector<Toolkit> toolkits_for(const Backend& backend, const Inventory& installed);

// `toolkits`, `compilers` and `gpu` are those that the back end builds with and for.
Inventory inventory_for(const Backend& backend, const Inventory& installed);

}  // namespace kitprobe
