#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace kitprobe {

// One quantity over time. However many values it is given, it keeps few points, each the mean of a run of them.
struct Series {
  static constexpr std::size_t most_points = 200;

  struct Point {
    double seconds = 0;
    double value = 0;
  };

  std::string name;
  std::string unit;
  std::vector<Point> points;
  // These are of all the values, so that no mean hides a spike.
  double lowest = 0;
  double mean = 0;
  double peak = 0;
  std::size_t count = 0;
  std::size_t values_per_point = 1;

  void add(double seconds, double value);
};

}  // namespace kitprobe
