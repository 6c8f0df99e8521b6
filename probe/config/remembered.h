// The flags that an earlier setup recorded, as a user would type them, and forgetting one.
#pragma once

#include "probe/config/record.h"

namespace kitprobe {

// Such as "--arch 90" and "-D GGML_CUDA=ON".
Strings flags_of(const ConfigLayer& layer);

// `name` is a flag, a key of kitprobe.json or a variable. One that is not remembered stops the command. Returns whether
// it was a requirement.
bool forget(SetupRequest& earlier, const std::string& name);

}  // namespace kitprobe
