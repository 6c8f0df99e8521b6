#include <array>
#include <cmath>

#include "probe/config/duration.h"
#include "probe/report/soak_formats.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

// The series as a row of bars, whose heights run from zero to its peak.
std::string sparkline(const Series& series) {
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t size = series.points.size();
  const std::size_t width = std::min<std::size_t>(size, 20);
  std::string line;
  for (std::size_t column = 0; column < width; ++column) {
    const std::size_t first = column * size / width;
    const std::size_t end = (column + 1) * size / width;
    double sum = 0;
    for (std::size_t i = first; i < end; ++i) sum += series.points[i].value;
    const double share = series.peak > 0 ? sum / static_cast<double>(end - first) / series.peak : 0;
    line += bars.at(static_cast<std::size_t>(std::lround(std::clamp(share, 0.0, 1.0) * (bars.size() - 1))));
  }
  return line;
}

std::string throttling_of(const GpuSoak& gpu) {
  const auto throttled = gpu.throttled.percent();
  if (!throttled) return "throttling unknown";
  std::string text =
      *throttled > 0 ? fmt::format("throttled {:.0f}% of the time", std::ceil(*throttled)) : "not throttled";
  if (const double capped = gpu.at_power_cap.percent().value_or(0); capped > 0)
    text += fmt::format(", at its power cap {:.0f}% of the time", std::ceil(capped));
  return text;
}

std::string memory_errors_of(const GpuSoak& gpu) {
  if (!gpu.corrected_errors.total && !gpu.uncorrected_errors.total) return "no ECC counts";
  const auto corrected = gpu.corrected_errors.total.value_or(0);
  const auto uncorrected = gpu.uncorrected_errors.total.value_or(0);
  if (corrected == 0 && uncorrected == 0) return "no new ECC errors";
  return fmt::format("new ECC errors: {} corrected, {} uncorrected", corrected, uncorrected);
}

}  // namespace

std::string summary_of(const GpuSoak& gpu, const Soak& soak) {
  const std::string asked = duration_text(soak.duration.count());
  const std::string ending = gpu.check.went_wrong() ? "failed" : "ended";
  return fmt::format("{}, {}, {}",
                     soak.has_passed_on(gpu)
                         ? asked
                         : fmt::format("{} after {} of {}", ending, duration_text(gpu.check.seconds), asked),
                     throttling_of(gpu), memory_errors_of(gpu));
}

void add_soak(Lines& lines, const Soak& soak) {
  for (const GpuSoak& gpu : soak.gpus) {
    Mark mark = soak.has_passed_on(gpu) ? Mark::good : Mark::warning;
    if (gpu.check.went_wrong() || gpu.uncorrected_errors.total > 0U) mark = Mark::bad;
    lines.row(mark, {"Soak", fmt::format("GPU {}: {}", gpu.check.gpu.value_or(0), summary_of(gpu, soak))});
    for (const Series& series : gpu.all_series()) {
      lines.detail(fmt::format("{:<12} mean {:>6.1f}  lowest {:>6.1f}  peak {:>6.1f} {:<8} {}", series.name,
                               series.mean, series.lowest, series.peak, series.unit, sparkline(series)));
    }
  }
}

}  // namespace kitprobe
