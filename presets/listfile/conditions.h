// The conditions of if() and while().
#pragma once

#include "presets/listfile/state.h"

namespace kitprobe::listfile {

// In this order, AND is the least of two, and OR the greatest.
enum class Truth : std::uint8_t { no, maybe, yes };

// Asks what a condition would be with another version of a tool.
struct VersionTrial {
  std::string assumed;  // the start of the version that the project was given
  Version pretended;
  std::set<Version> compared_with;  // what the condition held that version against
};

Truth evaluate(State& state, const Words& condition, VersionTrial* trial = nullptr);

}  // namespace kitprobe::listfile
