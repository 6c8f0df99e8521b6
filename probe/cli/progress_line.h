#pragma once

#include <mutex>
#include <string>

namespace kitprobe {

// On a terminal, one line that is written over and then goes. In a log, a line for each step.
class ProgressLine {
 public:
  explicit ProgressLine(bool is_live) : is_live_(is_live) {}
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(const std::string& step);

 private:
  bool is_live_;
  bool is_shown_ = false;
  std::mutex mutex_;
};

}  // namespace kitprobe
