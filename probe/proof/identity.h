// Whether the tools that built the suite were really the kit's.
#pragma once

#include "probe/config/config.h"
#include "probe/proof/build_record.h"
#include "toolchains/kits/requirements.h"
#include "toolchains/model/kit.h"

namespace kitprobe {

// `observed` is what the built programs said of themselves. A kit that `is_prescribed` was given to the build, and
// must be followed in every part; one that was read from a hand-written preset's build must only be of one piece.
Findings check_identity(const Host& host, const Kit& kit, bool is_prescribed, const Evidence& evidence,
                        const Variables& observed);

// The requirements that only the build can show: the standard, the architectures and the generator.
Findings check_build_against(const Requirements& wanted, const Evidence& evidence, const Variables& observed);

// 17, 20 or 23, from __cplusplus as a program reported it under `key`.
int observed_standard(const Variables& observed, const std::string& key);

}  // namespace kitprobe
