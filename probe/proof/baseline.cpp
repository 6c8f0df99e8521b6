#include "probe/proof/baseline.h"

#include <set>
#include <tuple>

#include "presets/json.h"
#include "presets/user_files.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

std::string joined(const std::set<std::string>& names) {
  return join({names.begin(), names.end()}, ", ");
}

std::set<std::string> models_of(const std::vector<Gpu>& gpus) {
  const Strings names = map_to(gpus, &Gpu::name);
  return {names.begin(), names.end()};
}

// Ignores latencies, which depend more on the host's load than on the GPU.
void add_rates(const Json& kit, Checks& checks) {
  for (const Json& check : member(kit, "checks")) {
    const Json& rate = member(check, "rate");
    const Json& gpu = member(check, "gpu");
    const std::string unit = text_member(check, "unit");
    if (!rate.is_number() || !unit.ends_with("/s") || member(check, "status") != "passed") continue;
    checks.push_back({.name = text_member(check, "name"),
                      .gpu = gpu.is_number_integer() ? gpu.get<int>() : 0,
                      .rate = rate.get<double>(),
                      .unit = unit});
  }
}

}  // namespace

std::optional<double> Baseline::rate_of(const Check& check) const {
  const Check* old =
      first_where(checks, [&](const Check& one) { return one.name == check.name && one.gpu == check.gpu; });
  return old == nullptr ? std::nullopt : old->rate;
}

std::optional<std::string> Baseline::shortfall_of(const Check& check) const {
  const auto old = rate_of(check);
  if (!old || !check.rate) return std::nullopt;
  const double fall = 100 * (1 - (*check.rate / *old));
  if (fall <= tolerance) return std::nullopt;
  return fmt::format("{:.1f} {} is {:.1f}% under the baseline's {:.1f}", *check.rate, check.unit, fall, *old);
}

Baseline Baseline::for_gpus(const GpuSurvey& survey) const {
  Baseline renumbered{.gpus = survey.visible(), .tolerance = tolerance};
  if (renumbered.gpus.empty()) return *this;
  if (models_of(renumbered.gpus) != models_of(gpus)) {
    throw Stop(
        {Code::usage, "The baseline is for another model of GPU.",
         fmt::format("it has {}, and this machine {}", joined(models_of(gpus)), joined(models_of(renumbered.gpus))),
         "Use a report of a machine like this one."});
  }
  for (const Gpu& gpu : renumbered.gpus) {
    // On another machine of the same kind, the same ordinal is likely the same slot.
    std::vector<Gpu> alike = filtered(gpus, [&](const Gpu& old) { return old.name == gpu.name; });
    std::ranges::stable_sort(
        alike, {}, [&](const Gpu& old) { return std::tuple(old.uuid != gpu.uuid, old.ordinal != gpu.ordinal); });
    for (const Gpu& old : alike) {
      for (Check check : filtered(checks, [&](const Check& one) { return one.gpu == old.ordinal; })) {
        check.gpu = gpu.ordinal;
        if (!renumbered.rate_of(check)) renumbered.checks.push_back(check);
      }
    }
  }
  return renumbered;
}

Findings Baseline::not_compared(const CheckResults& now) const {
  std::set<std::string> names;
  for (const Check& old : checks) {
    const auto accounts_for_it = [&](const CheckResult& result) {
      const Check& check = result.check;
      return check.name == old.name && (check.rate || check.is_left_out || check.went_wrong());
    };
    if (std::ranges::none_of(now, accounts_for_it)) names.insert(old.name);
  }
  if (names.empty()) return {};
  return {{Code::requirement_not_checked, "Some rates of the baseline were not measured.", joined(names),
           "`-v` says why each was skipped."}};
}

Baseline read_baseline(const Files& files, const Path& report, double tolerance) {
  const auto text = read_saved_file(files, report);
  if (!text) throw Stop(missing_file(report, "`--baseline`"));
  const Json root = parse_json_object(*text, report);
  Baseline baseline{.tolerance = tolerance};
  for (const Json& gpu : member(root, "gpus")) {
    if (const Json& ordinal = member(gpu, "ordinal"); ordinal.is_number_integer())
      baseline.gpus.push_back(
          {.name = text_member(gpu, "name"), .uuid = text_member(gpu, "uuid"), .ordinal = ordinal.get<int>()});
  }
  for (const Json& kit : member(root, "kits")) {
    if (baseline.checks.empty()) add_rates(kit, baseline.checks);
  }
  if (!baseline.checks.empty()) return baseline;
  throw Stop({Code::file_invalid, fmt::format("{} holds no rates.", report), "",
              "Save one with `kitprobe validate --level full --json`, on a GPU."});
}

}  // namespace kitprobe
