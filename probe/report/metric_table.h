// Every metric of the daemon. docs/metrics.md is generated from this table.
#pragma once

#include <array>
#include <string_view>

namespace kitprobe {

struct Metric {
  std::string_view name;    // without the prefix kitprobe_
  std::string_view labels;  // separated by spaces
  std::string_view help;
};

// `UUID` and `pci_bus_id` are named and written as in dcgm-exporter, so that queries can join on them.
inline constexpr auto metric_table = std::to_array<Metric>({
    {"ready", "", "1 while the last proof passed and nothing that it tested has changed."},
    {"proving", "", "1 while a proof is running or about to run."},
    {"proof_postponed", "", "1 while a proof waits for a job to leave the GPU."},
    {"proofs_total", "", "Proofs that have ended since the daemon started."},
    {"failures_total", "", "Failures that have entered the history. The count survives a restart."},
    {"proof_timestamp_seconds", "",
     "When the current proof ended on its oldest GPU. Absent if there is no current proof."},
    {"proof_age_seconds", "", "How long ago the current proof ended. Absent if there is none."},
    {"partial", "", "1 if the current proof skipped checks, or has no results for some GPU."},
    {"verdict", "verdict", "1 for the chosen kit's verdict, and 0 for the others. Absent if there is no kit."},
    {"finding", "code severity", "1 for each finding of the report."},
    {"gpu_proven", "UUID", "1 while a GPU's last checks passed and it has no fault."},
    {"gpu_busy", "UUID", "1 while a job is using a GPU."},
    {"gpu_latched", "UUID", "1 while a GPU has a fault that waits for status --clear."},
    {"gpu_fault", "UUID code", "1 for each error of a GPU."},
    {"gpu_proof_age_seconds", "UUID", "How long ago a GPU's checks last ran. Absent if they have not run."},
    {"gpu_identity_info", "gpu UUID pci_bus_id", "Joins the metrics that have a gpu label to those that have a UUID."},
    {"gpu_info", "gpu name compute_capability", "A visible CUDA GPU."},
    {"vendor_gpu_info", "vendor gpu name architecture driver", "A visible GPU of another vendor."},
    {"driver_info", "version cuda_version", "The GPU driver."},
    {"check_status", "check gpu status", "1 for a check's status in the current proof, and 0 for the others."},
    {"check_duration_seconds", "check gpu", "How long a check took."},
    {"check_bytes_per_second", "check gpu", "The bandwidth that a check of the full level measured."},
    {"check_flops", "check gpu", "The operations per second that a check of the full level measured."},
    {"check_latency_seconds", "check gpu", "The latency that a check of the full level measured."},
    {"kit_info", "kit cuda compiler", "The chosen kit."},
    {"backend_info", "backend", "The back end of the chosen kit."},
    {"toolkit_info", "version root usable", "An installed CUDA toolkit."},
    {"vendor_toolkit_info", "vendor version root usable", "An installed toolkit of another vendor."},
    {"compiler_info", "family version path usable", "An installed compiler."},
    {"build_info", "version", "The version of kitprobe."},
});

}  // namespace kitprobe
