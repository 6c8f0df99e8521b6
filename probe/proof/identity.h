// Which tools really built the suite, and whether they were those of the kit.
#pragma once

#include <optional>

#include "presets/options.h"
#include "probe/proof/build_record.h"
#include "toolchains/kits/pairing.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {

// `observed` is what the built programs reported. If the kit `is_prescribed`, the build must match it in every part. A
// kit that was read from a hand-written preset's build only has to be consistent.
Findings check_identity(const Host& host, const Kit& kit, bool is_prescribed, const BuildRecord& build,
                        const Variables& observed);

// The standards, the architectures and the generator that the build really had.
BuiltWith built_with(const BuildRecord& build, const Variables& observed);

// 17, 20 or 23, from __cplusplus as a program reported it under `key`.
int observed_standard(const Variables& observed, const std::string& key);

// The kit that a hand-written preset's build used. Its findings are the requirements that it misses. Returns nothing if
// CMake found no compiler, or a toolkit or compiler that kitprobe does not recognize.
std::optional<Kit> kit_shown_by(const BuildRecord& build, const Pairing& pairing, const Environment& of_build,
                                const Paths& search_dirs);

}  // namespace kitprobe
