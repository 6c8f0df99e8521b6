#include "probe/cli/progress_line.h"

#include "probe/report/lines.h"
#include "probe/system/this_process.h"

namespace kitprobe {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";

}  // namespace

ProgressLine::~ProgressLine() {
  if (is_live_ && is_shown_) print(stderr, clear_line);
}

void ProgressLine::show(const std::string& step) {
  const std::scoped_lock lock(mutex_);
  is_shown_ = true;
  print(stderr,
        is_live_ ? std::string(clear_line) + printable(step) + "…" : without_ci_commands(printable(step)) + "\n");
}

}  // namespace kitprobe
