// Whether the tools that built the suite were really the kit's.
#pragma once

#include "presets/options.h"
#include "probe/proof/build_record.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {

// `observed` is what the built programs said of themselves. A kit that `is_prescribed` was given to the build, and
// must be followed in every part; one that was read from a hand-written preset's build must only be of one piece.
Findings check_identity(const Host& host, const Kit& kit, bool is_prescribed, const BuildRecord& record,
                        const Variables& observed);

// The standards, the architectures and the generator that the build really had.
BuiltWith built_with(const BuildRecord& record, const Variables& observed);

// 17, 20 or 23, from __cplusplus as a program reported it under `key`.
int observed_standard(const Variables& observed, const std::string& key);

}  // namespace kitprobe
