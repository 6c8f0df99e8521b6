#include "tests/fuzz/fuzz.h"

#include <cstdio>
#include <cstdlib>

#include "toolchains/base/finding.h"
#include "toolchains/base/text.h"

namespace kitprobe {

std::string part_of(std::string_view input, std::size_t index) {
  constexpr std::string_view divider = "\n%%\n";
  for (; index > 0; --index) input = after(input, divider).value_or("");
  return std::string(before(input, divider));
}

void may_stop(const std::function<void()>& step) {
  try {
    step();
  } catch (const Stop& stop) {
    require(!stop.finding().message.empty() && !stop.finding().fix.empty(), "a refusal names a cause and a fix");
  }
}

void must_not_stop(const std::function<void()>& step) {
  try {
    step();
  } catch (const Stop& stop) {
    std::fprintf(stderr, "%s\n%s\n", stop.what(), stop.finding().evidence.c_str());
    require(false, "this is never refused");
  }
}

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

}  // namespace kitprobe

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  kitprobe::may_stop([&] { kitprobe::fuzz({data, size}); });
  return 0;
}
