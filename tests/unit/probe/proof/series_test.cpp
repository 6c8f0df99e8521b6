#include "probe/proof/series.h"

#include <cmath>

#include "tests/unit/testing.h"

namespace kitprobe {

TEST_CASE("a long series keeps few points, evenly spaced, and its extremes") {
  Series series;
  for (int second = 0; second < 100'000; ++second) series.add(second, second == 777 ? 9000 : 5);
  CHECK(series.points.size() <= Series::most_points);
  CHECK(series.points.size() > Series::most_points / 2);
  CHECK(series.lowest == 5);
  CHECK(series.peak == 9000);
  CHECK(std::abs(series.mean - 5.08995) < 1e-6);
  for (std::size_t i = 1; i + 1 < series.points.size(); ++i)
    CHECK(series.points[i].seconds - series.points[i - 1].seconds == 512);
}

}  // namespace kitprobe
