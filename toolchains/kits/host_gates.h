#pragma once

#include "toolchains/model/kit.h"

namespace kitprobe {

// What speaks against a kit's toolkit, compiler and standard going together, by their own headers and answers.
Findings judge_pair(const Inventory& inventory, const Kit& kit);

}  // namespace kitprobe
