#include "probe/cli/terminal.h"

#include "probe/report/lines.h"

namespace kitprobe {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";

}  // namespace

bool print(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

ProgressLine::~ProgressLine() {
  if (is_live_ && is_shown_) print(stderr, clear_line);
}

void ProgressLine::show(const std::string& step) {
  const std::scoped_lock lock(mutex_);
  is_shown_ = true;
  print(stderr, is_live_ ? std::string(clear_line) + printable(step) + "…" : printable(step) + "\n");
}

}  // namespace kitprobe
