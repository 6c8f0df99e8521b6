#include "probe/report/report.h"

#include <array>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {

KitReport judged_only(Kit kit) {
  KitReport entry{
      .name = kit.name, .verdict = kit.is_rejected() ? Verdict::rejected : Verdict::untested, .findings = kit.findings};
  entry.kit = std::move(kit);
  return entry;
}

KitReport untried(const Host& host, const Kit& kit) {
  KitReport entry = judged_only(kit);
  entry.fingerprint = fingerprint_of(host.files, host.environment, kit);
  return entry;
}

const std::vector<KitReport>& Report::listed_kits() const {
  static const std::vector<KitReport> none;
  return kits ? *kits : none;
}

std::string headline_of(const Report& report) {
  if (const Finding* cause = first_error(report.findings)) return cause->message;
  if (!report.groups.empty()) return fmt::format("All {} reports are alike", report.groups.front().reports.size());
  std::vector<KitReport> tried;
  std::ranges::copy_if(report.listed_kits(), std::back_inserter(tried), [](const KitReport& entry) {
    return !entry.checks.empty() && entry.verdict != Verdict::failed;
  });
  if (tried.empty() || report.lists_checks) return "Nothing was built or run";
  const auto is_proven = [](const KitReport& entry) { return entry.verdict == Verdict::proven; };
  const std::string_view ending =
      std::ranges::any_of(tried, &KitReport::is_partial) ? ", with some checks left out" : "";
  if (const auto proven = std::ranges::count_if(tried, is_proven); proven > 0 && proven < std::ssize(tried))
    return fmt::format("Of {} kits, {} proven and {} built{}", tried.size(), proven, std::ssize(tried) - proven,
                       ending);
  return fmt::format("{} {}{}",
                     tried.size() == 1 ? tried.front().name + " is" : fmt::format("{} kits are", tried.size()),
                     std::ranges::all_of(tried, is_proven) ? "proven" : "built, and not proven on a GPU", ending);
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

void put_among(std::vector<KitReport>& kits, const std::vector<KitReport>& more) {
  const Strings names = map_to(more, &KitReport::name);
  std::erase_if(kits, [&](const KitReport& entry) { return entry.checks.empty() && has(names, entry.name); });
  const auto rest = kits.empty() ? kits.end() : std::find_if(kits.begin() + 1, kits.end(), [](const KitReport& entry) {
    return entry.checks.empty();
  });
  kits.insert(rest, more.begin(), more.end());
}

}  // namespace kitprobe
