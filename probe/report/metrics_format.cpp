#include <map>

#include "probe/report/formats.h"
#include "probe/report/lines.h"
#include "probe/report/metric_table.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

// A row of the table, by name. A name that is not in the table does not compile.
struct KnownMetric {
  consteval KnownMetric(const char* name) {
    while (metric_table.at(index).name != name) ++index;
  }

  std::size_t index = 0;
};

// Prometheus's text format, in which a metric's samples must be adjacent and each set of labels unique.
class Exposition {
 public:
  // `labels` has the values, in the table's order.
  void add(KnownMetric known, const Strings& labels, double value) {
    const Metric& metric = metric_table.at(known.index);
    Strings pairs;
    for (const std::string_view name : split(metric.labels, " ")) {
      // One byte of invalid UTF-8 would make Prometheus reject the whole scrape.
      const std::string escaped =
          replace_each(valid_utf8(labels.at(pairs.size())), {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}});
      pairs.push_back(fmt::format("{}=\"{}\"", name, escaped));
    }
    Family& family = families_[fmt::format("kitprobe_{}", metric.name)];
    family.help = metric.help;
    family.samples[pairs.empty() ? "" : "{" + join(pairs, ",") + "}"] = value;
  }

  void add_flag(KnownMetric metric, const Strings& labels, bool holds) { add(metric, labels, holds ? 1 : 0); }

  std::string text() const {
    std::string text;
    for (const auto& [name, family] : families_) {
      text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, family.help,
                          name.ends_with("_total") ? "counter" : "gauge");
      for (const auto& [labels, value] : family.samples) text += fmt::format("{}{} {}\n", name, labels, value);
    }
    return text;
  }

 private:
  struct Family {
    std::string_view help;
    std::map<std::string, double> samples;
  };

  std::map<std::string, Family> families_;
};

void add_gpu(Exposition& metrics, const GpuStatus& gpu) {
  const Strings which{gpu.uuid};
  metrics.add("gpu_identity_info",
              {gpu.is_listed ? std::to_string(gpu.number) : "", gpu.uuid,
               gpu.pci_address.empty() ? "" : fmt::format("{:0>16}", uppercase(gpu.pci_address))},
              1);
  metrics.add_flag("gpu_proven", which, gpu.is_proven());
  metrics.add_flag("gpu_busy", which, gpu.is_busy);
  metrics.add_flag("gpu_latched", which, gpu.is_latched);
  for (const Code code : gpu.errors) metrics.add("gpu_fault", {gpu.uuid, std::string(name_of(code))}, 1);
  if (gpu.proved_at) {
    metrics.add("gpu_proof_age_seconds", which, Seconds(std::chrono::system_clock::now() - *gpu.proved_at).count());
  }
}

void add_state(Exposition& metrics, const DaemonDetails& state) {
  for (const GpuStatus& gpu : state.gpus) add_gpu(metrics, gpu);
  metrics.add("failures_total", {}, static_cast<double>(state.failures));
  metrics.add_flag("ready", {}, state.is_ready);
  metrics.add_flag("proving", {}, state.is_proving);
  metrics.add_flag("proof_postponed", {}, state.is_postponed);
  metrics.add("proofs_total", {}, static_cast<double>(state.proofs));
  if (!state.proved_at) return;
  metrics.add("proof_timestamp_seconds", {}, Seconds(state.proved_at->time_since_epoch()).count());
  metrics.add("proof_age_seconds", {}, Seconds(std::chrono::system_clock::now() - *state.proved_at).count());
}

void add_inventory(Exposition& metrics, const Inventory& inventory) {
  const auto word = [](bool holds) { return std::string(holds ? "true" : "false"); };
  for (const Toolkit& one : inventory.toolkits) {
    metrics.add("toolkit_info", {one.version().text(), one.root.text(), word(one.usable())}, 1);
  }
  for (const Toolkit& one : inventory.vendor_toolkits) {
    metrics.add("vendor_toolkit_info",
                {one.backend->vendor->name, one.version().text(), one.root.text(), word(one.usable())}, 1);
  }
  for (const Compiler& one : inventory.compilers) {
    const CompilerFacts facts = one.facts.value_or(CompilerFacts());
    metrics.add(
        "compiler_info",
        {one.facts ? std::string(name_of(facts.family)) : "", facts.version.text(), one.cxx.text(), word(one.usable())},
        1);
  }
  const GpuSurvey& survey = inventory.gpu;
  if (!survey.driver_version.empty()) {
    metrics.add("driver_info", {survey.driver_version.text(), survey.api_version.text()}, 1);
  }
  for (const Gpu& gpu : survey.visible()) {
    metrics.add("gpu_info", {std::to_string(gpu.ordinal.value_or(0)), gpu.name, gpu.compute_capability.text()}, 1);
  }
  for (const GpuSurvey& of_vendor : inventory.vendor_gpus) {
    for (const Gpu& gpu : of_vendor.visible()) {
      metrics.add("vendor_gpu_info",
                  {of_vendor.vendor->name, std::to_string(gpu.ordinal.value_or(0)), gpu.name,
                   gpu.gfx ? gpu.gfx->name() : "", of_vendor.driver_version.text()},
                  1);
    }
  }
}

void add_kit(Exposition& metrics, const KitReport& entry) {
  for (const Verdict verdict :
       {Verdict::rejected, Verdict::untested, Verdict::failed, Verdict::built, Verdict::proven}) {
    metrics.add_flag("verdict", {std::string(name_of(verdict))}, entry.verdict == verdict);
  }
  if (const auto& kit = entry.kit) {
    metrics.add("kit_info", {entry.name, kit->cuda_version().text(), kit->compiler.label()}, 1);
    if (kit->toolkit) metrics.add("backend_info", {kit->toolkit->backend->name}, 1);
  }
  for (const Check& check : entry.checks) {
    const Strings which{check.name, check.gpu ? std::to_string(*check.gpu) : ""};
    metrics.add("check_duration_seconds", which, check.seconds);
    if (check.rate && check.unit == "GB/s") metrics.add("check_bytes_per_second", which, *check.rate * 1e9);
    if (check.rate && check.unit == "TFLOP/s") metrics.add("check_flops", which, *check.rate * 1e12);
    if (check.rate && check.unit == "us") metrics.add("check_latency_seconds", which, *check.rate / 1e6);
    for (const Status status : {Status::passed, Status::failed, Status::skipped, Status::timeout, Status::crashed}) {
      Strings labels = which;
      labels.emplace_back(name_of(status));
      metrics.add_flag("check_status", labels, check.status == status);
    }
  }
}

}  // namespace

std::string as_metrics(const Report& report) {
  Exposition metrics;
  metrics.add("build_info", {KITPROBE_VERSION}, 1);
  add_state(metrics, *report.as<DaemonDetails>());
  if (report.inventory) add_inventory(metrics, *report.inventory);
  if (!report.kits.empty()) add_kit(metrics, report.kits.front());
  metrics.add_flag("partial", {}, report.is_partial());
  for (const Finding& finding : report.findings) {
    metrics.add("finding", {std::string(name_of(finding.code)), std::string(name_of(finding.severity))}, 1);
  }
  return metrics.text();
}

}  // namespace kitprobe
