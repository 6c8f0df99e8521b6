#include "probe/proof/series.h"

#include <algorithm>

namespace kitprobe {
namespace {

// The mean of `count` values, given that of all but the last.
double next_mean(double mean, double value, std::size_t count) {
  return mean + ((value - mean) / static_cast<double>(count));
}

// Moves a point that is the mean of `count` - 1 others so that it is the mean of `added` too.
Series::Point merged(Series::Point point, Series::Point added, std::size_t count) {
  return {next_mean(point.seconds, added.seconds, count), next_mean(point.value, added.value, count)};
}

}  // namespace

void Series::add(double seconds, double value) {
  if (count == most_points * values_per_point) {
    for (std::size_t i = 0; i < most_points / 2; ++i) points[i] = merged(points[2 * i], points[(2 * i) + 1], 2);
    points.resize(most_points / 2);
    values_per_point *= 2;
  }
  const std::size_t in_last_point = count % values_per_point;
  if (in_last_point == 0) points.emplace_back();
  points.back() = merged(points.back(), {seconds, value}, in_last_point + 1);

  lowest = count == 0 ? value : std::min(lowest, value);
  peak = count == 0 ? value : std::max(peak, value);
  mean = next_mean(mean, value, ++count);
}

}  // namespace kitprobe
