// The entry point of every program in the suite. probe/proof/runner.h is the other end of this protocol.
//
//   PROGRAM list
//   PROGRAM run DEVICE [--seconds N] CHECK...     N is the length of a soak
//
// A program prints one JSON object per line. Each starts with {"protocol":1 and has an "event" and a "check". kitprobe
// ignores any other line. It passes the preset's floating-point flags in KITPROBE_FLOAT_FLAGS.
//
//   event      other keys                      meaning
//   listed     place, and for a GPU schedule   the program has this check; check.h describes the schedules
//   started                                    the check begins
//   observed   key, value                      something that it saw, for kitprobe to judge
//   measured   rate, unit                      the speed of what it timed
//   covered    tested_bytes, free_bytes        how much memory it verified
//   sampled    load, rate, unit                the current speed of one of a soak's loads
//   skipped    message                         the kit or the GPU lacks what it needs
//   passed     seconds                         it succeeded
//   failed     seconds, message, cuda_error    it failed; cuda_error is there if the runtime gave one (HIP's on AMD)
//
// A check that starts and never ends has crashed, whatever the exit status, or has timed out if the program was silent
// for --timeout. If the program ends badly after every check has passed, the last check is blamed.

#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>

#include "harness/check.h"

namespace suite {
namespace {

constexpr int protocol = 1;
constexpr std::size_t longest_text = 4200;  // holds a path
#ifdef SUITE_AMD
constexpr const char* runtime_name = "HIP";
#else
constexpr const char* runtime_name = "CUDA";  // under HIP on NVIDIA too, whose errors have CUDA's numbers
#endif

struct Failure {
  char message[longest_text] = {};
  int cuda_error = 0;
  bool context_lost = false;
};

struct Skip {
  const char* reason;
};

int chosen_device = 0;
double chosen_seconds = 0;
const char* running_check = "";

void print_text(const char* key, const char* text) {
  std::printf(R"(,"%s":")", key);
  for (; *text != '\0'; ++text) {
    const auto byte = static_cast<unsigned char>(*text);
    if (byte < ' ' || byte == '"' || byte == '\\') {
      std::printf("\\u%04x", byte);
    } else {
      std::putchar(byte);
    }
  }
  std::putchar('"');
}

// Starts on a new line, whatever a library may have printed before.
void begin_event(const char* event, const char* check) {
  std::printf("\n{\"protocol\":%d", protocol);
  print_text("event", event);
  print_text("check", check);
}

// Flushes at once: if the check then crashes, kitprobe knows which one it was.
void end_event() {
  std::puts("}");
  std::fflush(stdout);
}

void list_checks() {
  constexpr const char* schedules[] = {"parallel", "alone", "idle", "soak"};
  for (const Check* check = checks(); check->name != nullptr; ++check) {
    begin_event("listed", check->name);
    print_text("place", check->place == Place::gpu ? "gpu" : "host");
    if (check->place == Place::gpu) print_text("schedule", schedules[static_cast<int>(check->schedule)]);
    end_event();
  }
}

const Check* find_check(const char* name) {
  for (const Check* check = checks(); check->name != nullptr; ++check) {
    if (std::strcmp(check->name, name) == 0) return check;
  }
  return nullptr;
}

bool run_check(const Check& check, Failure& failure) {
  running_check = check.name;
  begin_event("started", check.name);
  end_event();

  const auto start = std::chrono::steady_clock::now();
  bool passed = false;
  try {
    check.run();
    passed = true;
  } catch (const Skip& skipped) {
    begin_event("skipped", check.name);
    print_text("message", skipped.reason);
    end_event();
    return true;
  } catch (const Failure& thrown) {
    failure = thrown;
  } catch (const std::exception& error) {
    std::snprintf(failure.message, sizeof failure.message, "%s", error.what());
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;

  begin_event(passed ? "passed" : "failed", check.name);
  std::printf(R"(,"seconds":%.6f)", took.count());
  if (!passed) print_text("message", failure.message);
  if (failure.cuda_error != 0) std::printf(R"(,"cuda_error":%d)", failure.cuda_error);
  end_event();
  return passed;
}

int run_checks(char** names, int count) {
  int status = EXIT_SUCCESS;
  for (int i = 0; i < count; ++i) {
    const Check* check = find_check(names[i]);
    if (check == nullptr) {
      std::fprintf(stderr, "there is no check named %s\n", names[i]);
      return 2;
    }
    Failure failure;
    if (!run_check(*check, failure)) status = EXIT_FAILURE;
    if (failure.context_lost) break;
  }
  return status;
}

}  // namespace

int device_ordinal() {
  return chosen_device;
}

double requested_seconds() {
  return chosen_seconds;
}

void fail(const char* format, ...) {
  Failure failure;
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(failure.message, sizeof failure.message, format, arguments);
  va_end(arguments);
  throw Failure(failure);
}

void fail_with_cuda_error(int code, const char* text, const char* call, bool context_lost) {
  Failure failure;
  std::snprintf(failure.message, sizeof failure.message, "%s error %d, %s, in %s", runtime_name, code, text, call);
  failure.cuda_error = code;
  failure.context_lost = context_lost;
  throw Failure(failure);
}

void skip(const char* reason) {
  throw Skip{reason};
}

void report_rate(double rate, const char* unit) {
  begin_event("measured", running_check);
  std::printf(R"(,"rate":%.6g)", rate);
  print_text("unit", unit);
  end_event();
}

void report_sample(const char* load, double rate, const char* unit) {
  begin_event("sampled", running_check);
  print_text("load", load);
  std::printf(R"(,"rate":%.6g)", rate);
  print_text("unit", unit);
  end_event();
}

void report_coverage(std::size_t tested_bytes, std::size_t free_bytes) {
  begin_event("covered", running_check);
  std::printf(R"(,"tested_bytes":%zu,"free_bytes":%zu)", tested_bytes, free_bytes);
  end_event();
}

void observe(const char* key, const char* format, ...) {
  char value[longest_text];
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(value, sizeof value, format, arguments);
  va_end(arguments);

  begin_event("observed", running_check);
  print_text("key", key);
  print_text("value", value);
  end_event();
}

}  // namespace suite

int main(int argc, char** argv) {
  if (argc == 2 && std::strcmp(argv[1], "list") == 0) {
    suite::list_checks();
    return EXIT_SUCCESS;
  }
  if (argc > 3 && std::strcmp(argv[1], "run") == 0) {
    suite::chosen_device = static_cast<int>(std::strtol(argv[2], nullptr, 10));
    const bool has_seconds = argc > 5 && std::strcmp(argv[3], "--seconds") == 0;
    if (has_seconds) suite::chosen_seconds = std::strtod(argv[4], nullptr);
    const int first = has_seconds ? 5 : 3;
    return suite::run_checks(argv + first, argc - first);
  }
  std::fprintf(stderr, "usage: %s list | run DEVICE [--seconds N] CHECK...\n", argv[0]);
  return 2;
}
