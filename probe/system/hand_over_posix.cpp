#include <unistd.h>

#include <system_error>

#include "probe/system/hand_over.h"
#include "probe/system/launch.h"
#include "probe/system/this_process.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

std::vector<char*> pointers_to(Strings& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

void hand_over(const Command& command) {
  Strings words{command.program.text()};
  append(words, command.arguments);
  Strings assignments = command.environment.assignments();
  dismiss_reaper();
  restore_signals();
  ::execvpe(command.program.text().c_str(), pointers_to(words).data(), pointers_to(assignments).data());
  throw std::system_error(errno, std::generic_category());
}

}  // namespace kitprobe
