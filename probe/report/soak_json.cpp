#include "probe/report/soak_json.h"

#include <cmath>

#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

double to_three_decimals(double value) {
  return std::round(value * 1000) / 1000;
}

Json series_json(const Series& series) {
  if (series.count == 0) return {};
  const auto point_json = [](const Series::Point& point) {
    return Json{{"seconds", to_three_decimals(point.seconds)}, {"value", to_three_decimals(point.value)}};
  };
  return {{"name", series.name},
          {"unit", series.unit},
          {"lowest", to_three_decimals(series.lowest)},
          {"mean", to_three_decimals(series.mean)},
          {"peak", to_three_decimals(series.peak)},
          {"points", map_to(series.points, point_json)}};
}

Json percent_json(const Frequency& frequency) {
  const auto percent = frequency.percent();
  return percent ? Json(to_three_decimals(*percent)) : Json();
}

Json increase_json(const Increase& increase) {
  return increase.total ? Json(*increase.total) : Json();
}

}  // namespace

Json soak_json(const Soak& soak) {
  const auto gpu_json = [&](const GpuSoak& gpu) {
    return Json{{"gpu", gpu.check.gpu.value_or(0)},
                {"seconds", to_three_decimals(gpu.check.seconds)},
                {"throttled_percent", percent_json(gpu.throttled)},
                {"power_capped_percent", percent_json(gpu.at_power_cap)},
                {"new_corrected_errors", increase_json(gpu.corrected_errors)},
                {"new_uncorrected_errors", increase_json(gpu.uncorrected_errors)},
                {"temperature", series_json(gpu.temperature)},
                {"power", series_json(gpu.power)},
                {"rates", map_to(gpu.rates, series_json)}};
  };
  return {{"requested_seconds", soak.duration.count()},
          {"interrupted", soak.was_interrupted},
          {"gpus", map_to(soak.gpus, gpu_json)}};
}

}  // namespace kitprobe
