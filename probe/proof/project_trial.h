// Configuring the user's own project with a preset, in a scratch directory, to see whether it really takes the kit.
#pragma once

#include "probe/proof/context.h"
#include "probe/proof/targets.h"

namespace kitprobe {

// The part of a kit that made the project's configure fail, so that kits with the same part need not be tried.
enum class RefusedPart : std::uint8_t { nothing, toolkit, compiler, pair };

// A need that may cure a finding. Only another trial can tell.
struct ProjectFix {
  Code cures;
  Need need;
};

struct ProjectTrial {
  Findings findings;
  std::vector<ProjectFix> fixes;
  RefusedPart refused = RefusedPart::nothing;
  double seconds = 0;

  // As the check named `project`.
  CheckResult result() const;
};

// `kit` is the target's, or for a hand-written preset the one that its build showed.
ProjectTrial try_project(const Context& context, const Pairing& pairing, const ProofTarget& target, const Kit& kit);

}  // namespace kitprobe
