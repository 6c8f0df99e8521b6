#include "probe/images/comparison.h"

#include <set>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

using Parts = std::map<std::string, Strings>;
using Medians = std::map<std::pair<std::string, std::string>, double>;  // by model and check

// Of two, it takes the faster, so that the slower is the odd one.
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

// For each rate that is out of the ordinary, whether it is low.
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

// "none" would read as if it had no such part at all.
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

// The rate of its members, as a range where they differ.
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

std::vector<MachineGroup> compare(const std::vector<SavedReport>& reports, double tolerance) {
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
