#include "probe/report/formats.h"
#include "probe/report/lines.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

std::string age_in_words(std::chrono::system_clock::time_point moment) {
  const auto seconds = std::max<long long>(
      0, std::chrono::duration_cast<std::chrono::seconds>(std::chrono::system_clock::now() - moment).count());
  if (seconds < 120) return fmt::format("{} s", seconds);
  return seconds < 7200 ? fmt::format("{} min", seconds / 60) : fmt::format("{} h", seconds / 3600);
}

}  // namespace

std::string as_status_line(const Report& report) {
  const DaemonDetails state = *report.as<DaemonDetails>();
  std::string line = state.is_ready ? "ready" : "not ready";
  if (const Finding* cause = first_error(report.findings)) {
    line += fmt::format(": {} [{}]", cause->message, name_of(cause->code));
  } else if (!report.kits.empty()) {
    line += fmt::format(": {} is {}", report.kits.front().name, name_of(report.kits.front().verdict));
  }
  if (report.is_partial()) line += " in part";
  if (state.proved_at) line += fmt::format("; the proof is {} old", age_in_words(*state.proved_at));
  if (state.is_postponed) line += "; the next is put off while a job uses the GPU";
  if (state.is_proving) line += "; proving";
  return printable(line);
}

}  // namespace kitprobe
