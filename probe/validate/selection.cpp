#include "probe/validate/selection.h"

#include "toolchains/host/format.h"
#include "toolchains/host/lists.h"

namespace kitprobe {
namespace {

bool matches(std::string_view name, std::string_view pattern) {
  if (!contains(pattern, "*")) return name == pattern;
  const std::string_view head = before(pattern, "*");
  const std::string_view tail = pattern.substr(pattern.rfind('*') + 1);
  if (!name.starts_with(head)) return false;
  name.remove_prefix(head.size());
  for (const std::string_view part :
       split(pattern.substr(head.size(), pattern.size() - head.size() - tail.size()), "*")) {
    if (!contains(name, part)) return false;
    name = after(name, part).value_or("");
  }
  return name.ends_with(tail);
}

bool matches_any(const std::string& name, const Strings& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches(name, pattern); });
}

[[noreturn]] void refuse(const std::string& message) {
  throw Stop({Code::usage, message, "", "`kitprobe validate --list`, at the same `--level`, prints the names."});
}

}  // namespace

std::string Selection::reason_to_leave_out(const std::string& check, const Version& cuda) const {
  if (!only.empty() && !matches_any(check, only)) return "left out by `--only`";
  if (matches_any(check, skip)) return "left out by `--skip`";
  const SkipRule* rule =
      first_where(rules, [&](const SkipRule& one) { return matches(check, one.check) && one.cuda.holds(cuda); });
  return rule == nullptr ? "" : "left out by kitprobe.json: " + rule->reason;
}

void Selection::require_sense(const Strings& checks, const Version& cuda) const {
  for (const Strings* patterns : {&only, &skip}) {
    for (const std::string& pattern : *patterns) {
      const auto is_it = [&](const std::string& check) { return matches(check, pattern); };
      if (std::ranges::none_of(checks, is_it)) refuse(fmt::format("No check on the GPU is named \"{}\".", pattern));
    }
  }
  const auto runs = [&](const std::string& check) { return reason_to_leave_out(check, cuda).empty(); };
  if (!checks.empty() && std::ranges::none_of(checks, runs)) refuse("No check on the GPU is left to run.");
}

}  // namespace kitprobe
