// What a check can do. Every source of the suite includes this, so it includes next to nothing itself: nvcc reads
// each header three times, and build time is most of a proof's time.
#pragma once

#include <cstddef>

#ifdef __GNUC__
#define SUITE_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define SUITE_PRINTF(format_index)
#endif

// Defined while a device source is compiled for the GPU.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define SUITE_DEVICE_PASS
#endif

namespace suite {

enum class Place { host, gpu };

// When kitprobe runs a check of the GPU.
enum class Schedule {
  parallel,  // on several GPUs at the same time
  alone,     // on one GPU at a time, while no other process of the suite holds any GPU
  idle,      // like `parallel`, but not on a GPU that another job is using
  soak,      // only under `--soak`: last, on every GPU at once, for requested_seconds()
};

// A check passes by returning.
struct Check {
  const char* name;
  Place place;
  void (*run)();
  Schedule schedule = Schedule::parallel;
};

// Each program defines its own table, ended by a row with no name.
const Check* checks();

// The ordinal of the GPU that this process was asked to use.
int device_ordinal();

// How long a soak is to last, or 0 if none was asked for.
double requested_seconds();

// Ends the check: an answer was wrong.
[[noreturn]] void fail(const char* format, ...) SUITE_PRINTF(1);

// Ends the check: the runtime reported an error. With the context lost, it ends the process too.
[[noreturn]] void fail_with_cuda_error(int code, const char* text, const char* call, bool context_lost);

// Ends the check: this kit or GPU lacks what it needs, and that is no fault.
[[noreturn]] void skip(const char* reason);

// For a check that has timed something, and found its results right.
void report_rate(double rate, const char* unit);

// For a soak: the rate of one of its loads just now.
void report_sample(const char* load, double rate, const char* unit);

// For a check of memory: how much of what was free it has found right.
void report_coverage(std::size_t tested_bytes, std::size_t free_bytes);

// Reports something that the check saw, for kitprobe to judge.
void observe(const char* key, const char* format, ...) SUITE_PRINTF(2);

}  // namespace suite
