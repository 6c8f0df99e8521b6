#include "probe/images/comparison.h"

#include "probe/images/odd_gpus.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

using RateRanges = std::map<RateKey, RateRange>;

// Around each median. With an even count that is the higher middle value, so that of two machines the slower is odd.
RateRanges usual_rates_of(const std::vector<SavedReport>& reports, double tolerance) {
  std::map<RateKey, std::vector<double>> samples;
  for (const SavedReport& report : reports) {
    for (const auto& [key, rate] : report.rates) samples[key].push_back(rate.value);
  }
  RateRanges ranges;
  for (auto& [key, values] : samples) {
    std::ranges::sort(values);
    const double median = values[values.size() / 2];
    const double margin = std::abs(median) * tolerance / 100;
    ranges[key] = {median - margin, median + margin};
  }
  return ranges;
}

// The rates outside the tolerance, each with whether it is too low.
using OddRates = std::map<RateKey, bool>;

OddRates odd_rates_of(const SavedReport& report, const RateRanges& ranges) {
  OddRates odd;
  for (const auto& [key, rate] : report.rates) {
    const RateRange& usual = ranges.at(key);
    if (rate.value < usual.lowest || rate.value > usual.highest) odd[key] = rate.value < usual.lowest;
  }
  return odd;
}

struct Cluster {
  std::vector<const SavedReport*> members;  // in the order of the command line
  OddRates odd_rates;
  Parts optional_parts;  // those that any member has
};

bool agree(const Parts& one, const Parts& other) {
  return std::ranges::all_of(
      one, [&](const auto& part) { return !other.contains(part.first) || other.at(part.first) == part.second; });
}

// The largest first. A report that lacks an optional part joins the largest cluster that it otherwise fits.
std::vector<Cluster> clusters_of(const std::vector<SavedReport>& reports, const RateRanges& ranges) {
  auto queue = map_to(reports, [](const SavedReport& report) { return &report; });
  std::ranges::stable_sort(queue, std::greater(), [](const SavedReport* one) { return one->optional_parts.size(); });
  std::map<std::pair<Parts, OddRates>, std::vector<Cluster>> by_parts;
  for (const SavedReport* report : queue) {
    const OddRates odd = odd_rates_of(*report, ranges);
    std::vector<Cluster>& alike = by_parts[{report->parts, odd}];
    Cluster* fitting = nullptr;
    for (Cluster& one : alike) {
      const bool is_larger = fitting == nullptr || one.members.size() > fitting->members.size();
      if (is_larger && agree(one.optional_parts, report->optional_parts)) fitting = &one;
    }
    if (fitting == nullptr) fitting = &alike.emplace_back(Cluster{.odd_rates = odd});
    fitting->members.push_back(report);
    fitting->optional_parts.insert(report->optional_parts.begin(), report->optional_parts.end());
  }
  std::vector<Cluster> clusters;
  for (const auto& [parts, alike] : by_parts) append(clusters, alike);
  for (Cluster& cluster : clusters) std::ranges::sort(cluster.members);
  std::ranges::sort(clusters, {},
                    [](const Cluster& one) { return std::pair(-std::ssize(one.members), one.members.front()); });
  return clusters;
}

// With the optional parts that `other` has too.
Parts parts_of(const Cluster& cluster, const Cluster& other) {
  Parts parts = cluster.members.front()->parts;
  for (const auto& part : cluster.optional_parts) {
    if (other.optional_parts.contains(part.first)) parts.insert(part);
  }
  return parts;
}

// What `these` have and `others` lack. If that is nothing, it names what `these` lack: "none" would mislead.
std::string only_in(const Strings& these, const Strings& others) {
  Strings rest;
  std::ranges::set_difference(these, others, std::back_inserter(rest));
  if (!rest.empty()) return join(rest, ", ");
  std::ranges::set_difference(others, these, std::back_inserter(rest));
  return these.empty() ? "none" : "missing " + join(rest, ", ");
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
std::string rate_text(const Cluster& cluster, const RateKey& key) {
  std::set<double> values;
  std::string unit;
  for (const SavedReport* member : cluster.members) {
    if (!member->rates.contains(key)) continue;
    values.insert(member->rates.at(key).value);
    unit = member->rates.at(key).unit;
  }
  if (values.empty()) return "not measured";
  return values.size() == 1 ? fmt::format("{:.1f} {}", *values.begin(), unit)
                            : fmt::format("{:.1f} to {:.1f} {}", *values.begin(), *values.rbegin(), unit);
}

std::vector<OddGpu> odd_gpus_in(const Cluster& cluster, const Cluster& other, const RateRanges& ranges) {
  RateRanges odd_rates;
  for (const auto& [key, is_low] : cluster.odd_rates) {
    if (!other.odd_rates.contains(key) || other.odd_rates.at(key) != is_low) odd_rates[key] = ranges.at(key);
  }
  std::vector<OddGpu> gpus;
  for (const SavedReport* member : cluster.members)
    append(gpus, odd_gpus_of(*member, *other.members.front(), odd_rates));
  return gpus;
}

MachineGroup group_of(const Cluster& cluster, const Cluster& usual, const RateRanges& ranges) {
  MachineGroup group{map_to(cluster.members, &SavedReport::name),
                     differences_of(parts_of(usual, cluster), parts_of(cluster, usual)),
                     odd_gpus_in(cluster, usual, ranges)};
  OddRates apart;
  std::ranges::set_symmetric_difference(cluster.odd_rates, usual.odd_rates, std::inserter(apart, apart.end()));
  for (const auto& [key, is_low] : apart)
    group.differences.push_back({"rate of " + key.first, rate_text(usual, key), rate_text(cluster, key)});
  return group;
}

std::vector<MachineGroup> groups_of_machines(std::vector<SavedReport> reports, double tolerance) {
  const bool all_know_vendors =
      std::ranges::all_of(reports, [](const SavedReport& one) { return one.vendor_parts.has_value(); });
  for (SavedReport& report : reports) {
    if (all_know_vendors && report.vendor_parts) report.parts.merge(*report.vendor_parts);
  }
  const RateRanges ranges = usual_rates_of(reports, tolerance);
  const std::vector<Cluster> clusters = clusters_of(reports, ranges);
  auto groups = map_to(clusters, [&](const Cluster& cluster) { return group_of(cluster, clusters.front(), ranges); });
  // In a tie only the order makes a group the usual one, so the faulty GPUs may as well be its own.
  if (clusters.size() > 1 && clusters[0].members.size() == clusters[1].members.size())
    groups.front().gpus = odd_gpus_in(clusters[0], clusters[1], ranges);
  return groups;
}

}  // namespace

std::vector<MachineGroup> compare(std::vector<SavedReport> reports, double tolerance) {
  std::map<std::string, Strings> broken;  // by the kind of defect
  for (const SavedReport& report : reports) {
    if (report.defect) broken[report.defect->kind].push_back(report.name);
  }
  std::erase_if(reports, [](const SavedReport& report) { return report.defect.has_value(); });
  std::vector<MachineGroup> groups = groups_of_machines(std::move(reports), tolerance);
  for (const auto& [kind, names] : broken)
    groups.push_back({.reports = names, .differences = {{"file", "a report", kind}}, .is_broken = true});
  return groups;
}

}  // namespace kitprobe
