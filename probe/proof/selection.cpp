#include "probe/proof/selection.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

bool matches_any(const std::string& name, const Strings& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return fits_pattern(name, pattern); });
}

[[noreturn]] void refuse(const std::string& message) {
  throw Stop({Code::usage, message, "", "`kitprobe validate --list`, at the same `--level`, prints the names."});
}

}  // namespace

std::string Selection::reason_to_leave_out(const std::string& check, const Version& cuda) const {
  if (!only.empty() && !matches_any(check, only)) return "left out by `--only`";
  if (matches_any(check, skip)) return "left out by `--skip`";
  const SkipRule* rule =
      first_where(rules, [&](const SkipRule& one) { return fits_pattern(check, one.check) && one.cuda.holds(cuda); });
  return rule == nullptr ? "" : "left out by kitprobe.json: " + rule->reason;
}

void Selection::require_sense(const Strings& checks, const Version& cuda) const {
  for (const Strings* patterns : {&only, &skip}) {
    for (const std::string& pattern : *patterns) {
      const auto is_it = [&](const std::string& check) { return fits_pattern(check, pattern); };
      if (std::ranges::none_of(checks, is_it)) refuse(fmt::format("No check on the GPU is named \"{}\".", pattern));
    }
  }
  const auto runs = [&](const std::string& check) { return reason_to_leave_out(check, cuda).empty(); };
  if (!checks.empty() && std::ranges::none_of(checks, runs)) refuse("No check on the GPU is left to run.");
}

}  // namespace kitprobe
