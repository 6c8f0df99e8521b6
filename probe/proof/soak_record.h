// What a soak saw on each GPU.
#pragma once

#include "probe/proof/evidence.h"
#include "probe/proof/series.h"

namespace kitprobe {

// How often a condition held, among the readings that told.
struct Frequency {
  std::size_t held = 0;
  std::size_t readings = 0;

  void add(std::optional<bool> holds) {
    if (holds) ++readings;
    if (holds == true) ++held;
  }
  std::optional<double> percent() const {
    if (readings == 0) return std::nullopt;
    return 100 * static_cast<double>(held) / static_cast<double>(readings);
  }
};

// How far one of the driver's counters has risen since it was first read.
struct Increase {
  std::optional<std::uint64_t> last;
  std::optional<std::uint64_t> total;  // none until there are two readings

  void add(std::optional<std::uint64_t> count) {
    if (count && last) total = total.value_or(0) + (*count > *last ? *count - *last : 0);
    if (count) last = count;
  }
};

struct GpuSoak {
  Check check;
  std::vector<Series> rates;
  Series temperature{.name = "temperature", .unit = "°C"};
  Series power{.name = "power", .unit = "W"};
  Frequency throttled;  // by heat or by the power supply
  Frequency at_power_cap;
  Increase corrected_errors;
  Increase uncorrected_errors;
  bool is_shared = false;  // a job was using the GPU at the start

  // The rates, and then the sensors that gave a reading.
  std::vector<Series> all_series() const {
    std::vector<Series> all = rates;
    for (const Series* sensor : {&temperature, &power}) {
      if (sensor->count > 0) all.push_back(*sensor);
    }
    return all;
  }
};

struct Soak {
  Seconds duration{};    // as it was asked for
  std::string obstacle;  // why it did not start
  bool was_interrupted = false;
  std::vector<GpuSoak> gpus;

  // A program's word that it passed is not enough: it must also have worked, and for the whole time.
  bool has_passed_on(const GpuSoak& gpu) const {
    return gpu.check.status == Status::passed && gpu.check.seconds >= duration.count() && !gpu.rates.empty();
  }
};

}  // namespace kitprobe
