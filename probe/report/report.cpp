#include "probe/report/report.h"

#include <array>

namespace kitprobe {

KitReport untried(const Host& host, const Kit& kit) {
  return {.name = kit.name,
          .kit = kit,
          .fingerprint = fingerprint_of(host.files, host.environment, kit),
          .verdict = kit.is_rejected() ? Verdict::rejected : Verdict::untested,
          .findings = kit.findings};
}

std::string_view name_of(Status status) {
  constexpr std::array names{"passed", "failed", "skipped", "timeout", "crashed"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"rejected", "untested", "failed", "built", "proven"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(FileChange::Action action) {
  constexpr std::array names{"create", "update", "remove", "keep"};
  return names.at(static_cast<std::size_t>(action));
}

}  // namespace kitprobe
