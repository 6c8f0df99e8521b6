// What a configure of the project says about how to go on: a fix to try, or a part of the kit to replace.
#pragma once

#include "probe/proof/project_trial.h"

namespace kitprobe {

// The project's switches for the GPU that are off, the likeliest first.
Strings switches_that_are_off(const CacheVariables& cache, const Backend& backend);

// Options to try against the trial's findings, the likeliest first. `cache` is what that configure left.
std::vector<ProjectFix> fixes_for(const Findings& findings, const CacheVariables& cache, const Kit& kit);

// From what a failed configure printed on standard error.
RefusedPart refused_part(std::string_view errors, const Backend& backend);

}  // namespace kitprobe
