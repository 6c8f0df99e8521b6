#include "probe/proof/causes.h"

#include <utility>

#include "probe/diagnose/logs.h"
#include "probe/proof/gpu_health.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/pins.h"

namespace kitprobe {
namespace {

std::string hardware_needs_text(const Requirements& wanted) {
  const GpuNeeds needs = wanted.gpus.value_or(GpuNeeds());
  Strings parts;
  if (wanted.driver) parts.push_back("driver " + wanted.driver->text());
  if (needs.count) parts.push_back(fmt::format("gpus.count {}", *needs.count));
  if (!needs.name.empty()) parts.push_back("gpus.name " + needs.name);
  if (needs.memory_gib) parts.push_back(fmt::format("gpus.memory_gib {}", *needs.memory_gib));
  return join(parts, ", ");
}

// The library that the kit needs for std::filesystem, if the build went without it.
std::string unlinked_filesystem_library(const Check& check, const Circumstances& circumstances) {
  const auto& kit = circumstances.kit;
  std::string library = kit && kit->compiler.facts ? kit->compiler.facts->filesystem_library() : "";
  const bool linked = has(map_to(circumstances.evidence.linked, &Path::name), "lib" + library + ".a");
  // Each language has its own variable, and the library may be in the other one only.
  const auto is_given_to = [&](bool cuda) {
    return contains(
        circumstances.evidence.value(cuda ? "CMAKE_CUDA_STANDARD_LIBRARIES" : "CMAKE_CXX_STANDARD_LIBRARIES"), library);
  };
  const bool is_cuda = check.name.ends_with("-cuda");
  return linked && (is_given_to(is_cuda) || !is_given_to(!is_cuda)) ? "" : library;
}

// The checks ran on the GPUs that the driver listed. A program that sees more has some that were never tried.
void compare_gpu_count(CheckResult& result, const GpuSurvey& survey) {
  const std::string listed = std::to_string(survey.visible().size());
  if (!result.observed.contains("devices") || result.observed.at("devices") == listed) return;
  result.check.status = Status::failed;
  result.check.message =
      fmt::format("the program sees {} GPUs, and the driver listed {}", result.observed.at("devices"), listed);
}

}  // namespace

Findings check_machine(const GpuSurvey& survey, const Requirements& wanted, bool has_toolkit) {
  const bool requires_gpu = wanted.gpu == GpuMode::require;
  if (wanted.gpu == GpuMode::off && (wanted.driver || wanted.gpus)) {
    return {{Code::requirement_not_checked, "The requirements on the driver and the GPUs were not checked.",
             "the GPU mode is off; not checked: " + hardware_needs_text(wanted),
             "Run `kitprobe validate` where the GPUs are."}};
  }
  if (wanted.gpu == GpuMode::off || (!has_toolkit && !requires_gpu)) return {};
  if (survey.fault) return {*survey.fault};
  Findings found = unmet_hardware(survey, wanted);
  if (survey.visible().empty() && requires_gpu) {
    found.push_back({Code::gpu_missing, "This machine has no GPU, so no kit can be proven.",
                     "no device node, NVML or PCI bus shows one",
                     "Run where a GPU is, or accept a kit that only builds with `--gpu auto`."});
  } else if (survey.visible().empty()) {
    found.push_back({Code::gpu_missing, "This machine has no GPU, so no kernel was run.", "", "", Severity::note});
  } else if (!has_toolkit) {
    found.push_back({Code::toolkit_missing, "The preset has no CUDA toolkit, so it cannot be proven.", "",
                     "Install a toolkit and run `kitprobe setup` again, or accept it with `--gpu off`."});
  }
  return found;
}

bool is_beyond_any_kit(const Finding& finding) {
  constexpr std::array of_machine{Code::gpu_missing,
                                  Code::gpu_exclusive,
                                  Code::gpu_busy,
                                  Code::devices_hidden,
                                  Code::driver_stub,
                                  Code::driver_not_loaded,
                                  Code::driver_library_missing,
                                  Code::driver_library_mismatch,
                                  Code::driver_unresponsive,
                                  Code::compat_driver_too_old,
                                  Code::compat_unsupported_gpu,
                                  Code::fabric_manager_missing,
                                  Code::uvm_missing,
                                  Code::uvm_stale,
                                  Code::nouveau_bound,
                                  Code::wsl_driver_shadowed,
                                  Code::device_permissions,
                                  Code::container_lost_gpu};
  return finding.is_error() && (has(of_machine, finding.code) || name_of(finding.code).starts_with("project-"));
}

Finding cause_of(const CheckResult& result, const Circumstances& circumstances) {
  const Check& check = result.check;
  const std::string evidence = fmt::format("{}: {}", check.label(), check.message);
  if (result.is_too_slow) {
    return {Code::rate_dropped, fmt::format("The check {} is slower than the baseline.", check.label()), evidence,
            "See that no job shares the GPU, and look at `nvidia-smi -q -d PERFORMANCE`; or raise `--tolerance`."};
  }
  if (result.cuda_error != 0) {
    const Finding cause = circumstances.survey.backend->explain_error(
        circumstances.host, circumstances.environment, circumstances.survey, result.cuda_error, check.gpu, evidence);
    return cause.code == Code::driver_too_old ? cause.causing(Exit::broken) : cause;
  }
  constexpr unsigned dll_not_found = 0xC0000135;  // Windows says nothing more
  if (static_cast<unsigned>(result.exit_status) == dll_not_found) {
    return {Code::cuda_dll_not_on_path, "A program of the suite cannot find one of its DLLs.", evidence,
            "Put the folder of the toolkit's DLLs on the preset's PATH; from CUDA 13 that is bin\\x64."};
  }
  if (auto known = cause_in(read_log(result.output))) return std::move(*known);
  if (const std::string library = unlinked_filesystem_library(check, circumstances);
      !library.empty() && check.name.starts_with("filesystem")) {
    return {Code::stdcxxfs_missing, fmt::format("std::filesystem links without {}, and then fails.", library), evidence,
            fmt::format("Add -l{} to CMAKE_CXX_STANDARD_LIBRARIES and CMAKE_CUDA_STANDARD_LIBRARIES.", library)};
  }
  if (check.status == Status::timeout) {
    return {Code::check_timeout, fmt::format("The check {} did not finish.", check.label()), evidence,
            "Look for Xid errors in `dmesg`; on a slow or shared machine, raise `--timeout`."};
  }
  if (check.status == Status::crashed) {
    return {Code::check_crashed, fmt::format("The check {} crashed.", check.label()),
            result.output.empty() ? evidence : evidence + "\n" + first_error_in(result.output),
            "Look at LD_PRELOAD, LD_LIBRARY_PATH and the preset's flags, or use another kit."};
  }
  if (check.name.starts_with("load-")) {
    return {check.name == "load-cudnn" ? Code::cudnn_version_mix : Code::library_version_mix,
            "A library that programs load is not the one that their header belongs to.", evidence,
            "Leave one copy of it on LD_LIBRARY_PATH and in /etc/ld.so.conf.d."};
  }
  return {Code::wrong_result, fmt::format("The check {} gave a wrong answer.", check.label()), evidence,
          "Do not trust this kit here. If `kitprobe validate --all` fails every kit, suspect the GPU or the flags."};
}

std::string reason_to_skip_gpus(const Requirements& wanted, const GpuSurvey& survey) {
  if (wanted.gpu == GpuMode::off) return "`--gpu off`";
  if (survey.fault) return survey.fault->message;
  return survey.visible().empty() ? "this machine has no GPU" : "";
}

void record_results(const CheckResults& results, const Circumstances& circumstances, KitReport& report) {
  bool met_cuda_error = false;
  for (CheckResult result : results) {
    compare_gpu_count(result, circumstances.survey);
    if (result.check.went_wrong()) {
      const Finding cause = cause_of(result, circumstances);
      if (cause.exit == Exit::unmet) result.check.status = Status::skipped;  // a busy GPU says nothing of the kit
      // One fault of the GPU or the driver shows under several numbers, and the first is the telling one.
      const bool is_consequence = result.cuda_error != 0 && std::exchange(met_cuda_error, true);
      if (!is_consequence && !has(map_to(report.findings, &Finding::code), cause.code))
        report.findings.push_back(cause);
    }
    append(report.findings, check_bandwidth(result, circumstances.survey));
    report.checks.push_back(result.check);
  }
}

}  // namespace kitprobe
