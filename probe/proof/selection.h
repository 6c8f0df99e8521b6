// Narrowing a proof. Only checks on the GPU can be left out: the others cost nothing, and tell which tools were used.
#pragma once

#include <string>
#include <vector>

#include "probe/config/layer.h"

namespace kitprobe {

struct Selection {
  Strings only;  // names, in which '*' stands for any text
  Strings skip;
  std::vector<SkipRule> rules;

  // Empty where the check is to run.
  std::string reason_to_leave_out(const std::string& check, const Version& cuda) const;

  // Stops the command if a flag matches none of `checks`, as a typing mistake would, or if none of them is left.
  void require_sense(const Strings& checks, const Version& cuda) const;
};

}  // namespace kitprobe
