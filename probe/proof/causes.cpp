#include "probe/proof/causes.h"

#include <utility>

#include "probe/diagnose/log/log_reader.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/libraries/detect.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

// The library that the kit needs for std::filesystem, if the build went without it.
std::string unlinked_filesystem_library(const Check& check, const CheckSurroundings& surroundings) {
  const Kit* kit = surroundings.kit;
  std::string library = kit && kit->compiler.facts ? kit->compiler.facts->filesystem_library() : "";
  const bool linked = has(map_to(surroundings.build.linked, &Path::name), "lib" + library + ".a");
  const std::string of_device = surroundings.build.backend->cmake_variable("STANDARD_LIBRARIES");
  // Each language has its own variable, and the library may be in the other one only.
  const auto is_given_to = [&](bool cuda) {
    return contains(surroundings.build.value(cuda ? of_device : "CMAKE_CXX_STANDARD_LIBRARIES"), library);
  };
  const bool is_cuda = check.name.ends_with("-cuda");
  return linked && (is_given_to(is_cuda) || !is_given_to(!is_cuda)) ? "" : library;
}

Finding wrong_result(const CheckResult& result, const std::string& evidence) {
  const std::string label = result.check.label();
  if (result.suspect == Suspect::hardware) {
    const std::string sms = result.observed.contains("wrong-sms") ? result.observed.at("wrong-sms") : "";
    const std::string place = sms.empty() ? "" : fmt::format(" on SM{} {} only", contains(sms, ",") ? "s" : "", sms);
    return {Code::wrong_result,
            fmt::format("The check {} gave a wrong answer{}, which points at the hardware.", label, place), evidence,
            "Take the GPU out of service, and look for Xid errors in `dmesg`. Another kit will not help."};
  }
  if (result.suspect == Suspect::toolkit) {
    return {
        Code::wrong_result,
        fmt::format("The check {} gave a wrong answer on every SM, which points at the toolkit.", label), evidence,
        "Do not trust this kit. Install the toolkit again, or use another; if the GPU runs PTX, suspect the driver."};
  }
  return {Code::wrong_result, fmt::format("The check {} gave a wrong answer.", label), evidence,
          "Do not trust this kit here. If `kitprobe validate --all` fails every kit, suspect the GPU or the flags."};
}

Finding find_cause(const CheckResult& result, const CheckSurroundings& surroundings) {
  const Check& check = result.check;
  const std::string evidence = fmt::format("{}: {}", check.label(), check.message);
  if (result.is_too_slow) {
    return general_finding(Code::rate_dropped, evidence)
        .saying(fmt::format("The check {} is slower than the baseline.", check.label()));
  }
  if (result.runtime_error != 0) {
    const Finding cause = surroundings.survey.vendor->explain_error(
        surroundings.host, surroundings.environment, surroundings.survey, result.runtime_error, check.gpu, evidence);
    return cause.code == Code::driver_too_old ? cause.causing(Exit::broken) : cause;
  }
  constexpr unsigned dll_not_found = 0xC0000135;  // Windows prints no message for it
  if (static_cast<unsigned>(result.exit_status) == dll_not_found) {
    return {Code::cuda_dll_not_on_path, "A program of the suite cannot find one of its DLLs.", evidence,
            "Put the directory of the toolkit's DLLs on the preset's PATH; from CUDA 13 that is bin\\x64."};
  }
  if (auto known = cause_in(read_log(result.output))) return std::move(*known);
  if (const std::string library = unlinked_filesystem_library(check, surroundings);
      !library.empty() && check.name.starts_with("filesystem")) {
    return {Code::stdcxxfs_missing, fmt::format("std::filesystem links without {}, and then fails.", library), evidence,
            fmt::format("Add -l{} to CMAKE_CXX_STANDARD_LIBRARIES and {}.", library,
                        surroundings.build.backend->cmake_variable("STANDARD_LIBRARIES"))};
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
  if (const LibraryKind* library = find_library_kind(after(check.name, "load-").value_or(""))) {
    return {library->if_mixed, "A library that programs load is not the one that their header belongs to.", evidence,
            "Leave one copy of it on LD_LIBRARY_PATH and in /etc/ld.so.conf.d."};
  }
  return wrong_result(result, evidence);
}

}  // namespace

Finding cause_of(const CheckResult& result, const CheckSurroundings& surroundings) {
  return worded_for(surroundings.host, find_cause(result, surroundings));
}

// On Windows, CUDA's tools take and print paths in the machine's code page. Some letters survive that, and some do not.
Finding with_path_suspicion(Finding failure, const Toolkit* toolkit, const Path& build_dir) {
  if (toolkit == nullptr || !build_dir.is_windows() || failure.code != Code::build_failed) return failure;
  const auto suspect = [&](const Path& path, std::string_view remedy) {
    if (is_ascii(path.text())) return;
    failure.fix =
        fmt::format("{} mangles letters beyond ASCII, as in {}: {}.", toolkit->backend->compiler_name, path, remedy);
  };
  suspect(build_dir, "set KITPROBE_CACHE_DIR and TEMP to directories with none");
  suspect(toolkit->root, "install the toolkit in a directory with none");
  return failure;
}

Findings remarks_on(const CheckResult& result, const CheckSurroundings& surroundings) {
  Findings remarks = check_bandwidth(result, surroundings.survey);
  if (const auto reached = result.observed.find("sms-reached"); reached != result.observed.end()) {
    remarks.push_back(
        general_finding(Code::sms_not_reached, fmt::format("{} ran on {}", result.check.name, reached->second))
            .saying(fmt::format("Some SMs of GPU {} were not checked.", result.check.gpu.value_or(0))));
  }
  return remarks;
}

Findings note_float_flags(const Strings& flags) {
  if (flags.empty()) return {};
  return {{Code::relaxed_math,
           "The preset sets floating-point flags, so the operations that they change were held to the bounds of those "
           "flags.",
           join(flags, " "), ""}};
}

Findings check_bandwidth(const CheckResult& result, const GpuSurvey& survey) {
  // A healthy GPU's copy reaches three quarters of its peak or more; the rest goes to refresh, turnaround and ECC.
  constexpr double least_share_of_peak = 0.65;
  const Check& check = result.check;
  const auto stated = result.observed.find("peak-bandwidth");
  const int peak = stated == result.observed.end() ? 0 : parse_int(stated->second).value_or(0);
  if (!check.rate || *check.rate >= least_share_of_peak * peak) return {};
  const Gpu* gpu = first_where(survey.gpus, [&](const Gpu& one) { return one.ordinal == check.gpu; });
  const bool is_shared = gpu != nullptr && gpu->is_in_use;
  const std::string message =
      fmt::format("GPU {} {} reaches {:.0f}% of its memory's peak bandwidth.", check.gpu.value_or(0),
                  is_shared ? "is busy with a job, and" : "only", 100 * *check.rate / peak);
  const std::string evidence = fmt::format("{:.0f} GB/s, and its clock and bus allow {}", *check.rate, peak);
  return {general_finding(Code::bandwidth_low, evidence).saying(message)};
}

}  // namespace kitprobe
