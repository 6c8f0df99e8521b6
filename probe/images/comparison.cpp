#include "probe/images/comparison.h"

#include <nlohmann/json.hpp>
#include <set>

#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// Not ordered_json, which is slower to parse, and much slower for a huge object.
using nlohmann::json;

const json& at(const json& object, const char* key) {
  static const json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

std::string text_at(const json& object, const char* key) {
  const json& value = at(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::string version_of(const json& install) {
  const std::string version = text_at(install, "version");
  return (version.empty() ? "unknown" : version) + (at(install, "usable") == false ? " (broken)" : "");
}

void add_installs(const json& root, SavedReport& report) {
  for (const auto& [key, part] :
       {std::pair("toolkits", "cuda"), {"visual_studio", "visual-studio"}, {"windows_sdks", "windows-sdk"}}) {
    for (const json& install : at(root, key)) report.parts[part].push_back(version_of(install));
  }
  for (const char* key : {"build_tools", "libraries"}) {
    for (const json& install : at(root, key)) report.parts[text_at(install, "name")].push_back(version_of(install));
  }
  for (const json& framework : at(root, "frameworks")) {
    const std::string cuda = text_at(framework, "cuda");
    report.parts[text_at(framework, "name")].push_back(version_of(framework) +
                                                       (cuda.empty() ? "" : " for CUDA " + cuda));
  }
  if (const json& bundle = at(root, "bundle"); bundle.is_object())
    report.parts["bundle"] = {fmt::format("{} ({})", text_at(bundle, "versions"), text_at(bundle, "level"))};
  for (const json& compiler : at(root, "compilers")) {
    const std::string family = text_at(compiler, "family");
    if (family.empty()) report.parts["compiler"].push_back(Path(text_at(compiler, "cxx")).name() + " (broken)");
    if (!family.empty()) report.parts[family].push_back(version_of(compiler));
    if (const std::string glibc = text_at(compiler, "glibc");
        !glibc.empty() && text_at(compiler, "cxx").starts_with("/usr/bin/")) {
      report.parts["glibc"] = {glibc};
    }
  }
}

void add_hardware(const json& root, SavedReport& report) {
  // With a compatibility library, the same driver version supports a different CUDA version.
  if (const json& driver = at(root, "driver"); driver.is_object()) {
    const std::string cuda = text_at(driver, "cuda_version");
    report.parts["driver"] = {version_of(driver) + (cuda.empty() ? "" : " for CUDA " + cuda)};
  }
  std::map<std::pair<std::string, std::string>, int> counts;  // by vendor and model
  for (const json& gpu : at(root, "gpus")) {
    const json& bytes = at(gpu, "memory_bytes");
    const double gib = bytes.is_number() ? bytes.get<double>() / 0x1p30 : 0;
    const auto is_its_driver = [&](const json& driver) { return at(driver, "vendor") == at(gpu, "vendor"); };
    const json& others = at(root, "vendor_drivers");
    const bool is_for_cuda = std::none_of(others.begin(), others.end(), is_its_driver);
    ++counts[{
        is_for_cuda ? "" : text_at(gpu, "vendor"),
        fmt::format("{}{}{}", text_at(gpu, "name"), is_for_cuda || gib > 0 ? fmt::format(", {:.0f} GiB", gib) : "",
                    at(gpu, "ordinal").is_null() ? ", hidden" : "")}];
    report.gpu_model = std::max(report.gpu_model, text_at(gpu, "name"));
  }
  for (const auto& [kind, count] : counts) {
    const auto& [vendor, model] = kind;
    auto& parts = vendor.empty() || !report.vendor_parts ? report.parts : *report.vendor_parts;
    parts[vendor.empty() ? "gpu" : vendor + "-gpu"].push_back(fmt::format("{} x {}", count, model));
  }
}

void add_vendors(const json& root, SavedReport& report) {
  if (!at(root, "vendor_toolkits").is_array()) return;
  auto& parts = report.vendor_parts.emplace();
  for (const json& toolkit : at(root, "vendor_toolkits"))
    parts[lowercase(text_at(toolkit, "product"))].push_back(version_of(toolkit));
  for (const json& driver : at(root, "vendor_drivers"))
    parts[text_at(driver, "vendor") + "-driver"] = {version_of(driver)};
}

// A second copy of a version changes nothing.
void sort_once_each(std::map<std::string, Strings>& parts) {
  for (auto& [part, values] : parts) {
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
  }
}

void add_check(const std::string& kit, bool is_proven, const json& check, SavedReport& report) {
  const std::string name = text_at(check, "name");
  const std::string status = text_at(check, "status");
  // Skips matter only for a proven kit. Any other verdict already implies them.
  if (status != "passed" && (status != "skipped" || is_proven))
    report.parts["checks of " + kit].push_back(name + " " + status);
  // Ignore latencies, which depend more on the host's load than on the GPU.
  const json& rate = at(check, "rate");
  if (!rate.is_number() || !text_at(check, "unit").ends_with("/s")) return;
  const auto entry = report.rates.try_emplace(name, Rate{rate, text_at(check, "unit")}).first;
  entry->second.value = std::min(entry->second.value, rate.get<double>());
}

// The list of kits follows from the installs, so only kits that were tried add information.
void add_kit(const json& kit, SavedReport& report) {
  const std::string verdict = text_at(kit, "verdict");
  if (verdict == "untested" || verdict == "rejected") return;
  // Remove the suffix that makes equal names unique, since it is a hash of paths.
  std::string plain = text_at(kit, "name");
  while (std::ranges::count(plain, '-') >= 2 && plain.size() - plain.rfind('-') == 5 &&
         plain.find_last_not_of("0123456789abcdef") == plain.rfind('-')) {
    plain.resize(plain.rfind('-'));
  }
  report.parts["kit " + plain].push_back(verdict + (at(kit, "partial") == true ? " in part" : ""));
  for (const json& check : at(kit, "checks")) add_check(plain, verdict == "proven", check, report);
}

using Parts = std::map<std::string, Strings>;
using Medians = std::map<std::pair<std::string, std::string>, double>;  // by model and check

// With an even count it takes the higher middle value, so that of two machines the slower is the outlier.
Medians medians_of(const std::vector<SavedReport>& reports) {
  std::map<std::pair<std::string, std::string>, std::vector<double>> samples;
  for (const SavedReport& report : reports) {
    for (const auto& [check, rate] : report.rates) samples[{report.gpu_model, check}].push_back(rate.value);
  }
  Medians medians;
  for (auto& [key, values] : samples) {
    std::ranges::sort(values);
    medians[key] = values[values.size() / 2];
  }
  return medians;
}

// The rates outside the tolerance, each with whether it is too low.
using OddRates = std::map<std::string, bool>;

OddRates odd_rates_of(const SavedReport& report, const Medians& medians, double tolerance) {
  OddRates odd;
  for (const auto& [check, rate] : report.rates) {
    const double usual = medians.at({report.gpu_model, check});
    if (std::abs(rate.value - usual) > usual * tolerance / 100) odd[check] = rate.value < usual;
  }
  return odd;
}

struct Cluster {
  std::vector<const SavedReport*> members;
  OddRates odd_rates;
};

// What `these` have and `others` lack. If that is nothing, it names what `these` lack: "none" would mislead.
std::string only_in(const Strings& these, const Strings& others) {
  Strings rest;
  std::ranges::set_difference(these, others, std::back_inserter(rest));
  if (!rest.empty()) return join(rest, ", ");
  std::ranges::set_difference(others, these, std::back_inserter(rest));
  return these.empty() ? "none" : "no " + join(rest, ", no ");
}

std::vector<Difference> differences_of(Parts usual, Parts found) {
  for (const auto& [part, values] : usual) found[part];
  std::vector<Difference> differences;
  for (const auto& [part, values] : found) {
    if (values != usual[part])
      differences.push_back({part, only_in(usual[part], values), only_in(values, usual[part])});
  }
  // Causes before their consequences.
  std::ranges::stable_partition(
      differences, [](const Difference& one) { return !contains(one.part, " ") && one.part != "findings"; });
  return differences;
}

// The cluster's rate, or a range if its members differ.
std::string rate_text(const Cluster& cluster, const std::string& check) {
  std::set<double> values;
  std::string unit;
  for (const SavedReport* member : cluster.members) {
    if (!member->rates.contains(check)) continue;
    values.insert(member->rates.at(check).value);
    unit = member->rates.at(check).unit;
  }
  if (values.empty()) return "not measured";
  return values.size() == 1 ? fmt::format("{:.1f} {}", *values.begin(), unit)
                            : fmt::format("{:.1f} to {:.1f} {}", *values.begin(), *values.rbegin(), unit);
}

MachineGroup group_of(const Cluster& cluster, const Cluster& usual) {
  MachineGroup group{map_to(cluster.members, &SavedReport::name),
                     differences_of(usual.members.front()->parts, cluster.members.front()->parts)};
  OddRates apart;
  std::ranges::set_symmetric_difference(cluster.odd_rates, usual.odd_rates, std::inserter(apart, apart.end()));
  for (const auto& [check, is_low] : apart)
    group.differences.push_back({"rate of " + check, rate_text(usual, check), rate_text(cluster, check)});
  return group;
}

}  // namespace

SavedReport parse_saved_report(std::string_view text, const Path& file) {
  json root;
  try {
    root = json::parse(text, nullptr, true, true);
  } catch (const json::exception& error) {
    throw Stop({Code::file_invalid, fmt::format("{} is not valid JSON.", file),
                excerpt(after(error.what(), "] ").value_or(error.what())),
                "Save standard output alone, as in `kitprobe validate --json > FILE`."});
  }
  const bool is_of_a_machine =
      !has(std::array{"", "diff", "explain", "manual", "completion"}, text_at(root, "command")) &&
      at(root, "toolkits").is_array();
  if (!is_of_a_machine || at(root, "schema") != 1) {
    throw Stop({Code::file_invalid, fmt::format("{} is not a report of a machine that this kitprobe can read.", file),
                "", "Save one with `kitprobe scan --json` or `kitprobe validate --json`."});
  }

  SavedReport report;
  add_installs(root, report);
  add_vendors(root, report);
  add_hardware(root, report);
  for (const json& kit : at(root, "kits")) add_kit(kit, report);
  for (const json& finding : at(root, "findings")) {
    const std::string severity = text_at(finding, "severity");
    if (severity != "note") report.parts["findings"].push_back(text_at(finding, "code"));
    if (severity == "error")
      report.errors.push_back({text_at(finding, "code"), text_at(finding, "message"), text_at(finding, "fix")});
  }
  sort_once_each(report.parts);
  if (report.vendor_parts) sort_once_each(*report.vendor_parts);
  return report;
}

std::vector<MachineGroup> compare(std::vector<SavedReport> reports, double tolerance) {
  const bool all_know_vendors =
      std::ranges::all_of(reports, [](const SavedReport& one) { return one.vendor_parts.has_value(); });
  for (SavedReport& report : reports) {
    if (all_know_vendors && report.vendor_parts) report.parts.merge(*report.vendor_parts);
  }
  const Medians medians = medians_of(reports);
  std::vector<Cluster> clusters;
  std::map<std::pair<Parts, OddRates>, std::size_t> positions;
  for (const SavedReport& report : reports) {
    const OddRates odd = odd_rates_of(report, medians, tolerance);
    const auto [entry, is_new] = positions.try_emplace({report.parts, odd}, clusters.size());
    if (is_new) clusters.push_back({{}, odd});
    clusters[entry->second].members.push_back(&report);
  }
  std::ranges::stable_sort(clusters, std::greater(), [](const Cluster& cluster) { return cluster.members.size(); });
  return map_to(clusters, [&](const Cluster& cluster) { return group_of(cluster, clusters.front()); });
}

}  // namespace kitprobe
