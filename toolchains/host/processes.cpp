#include "toolchains/host/processes.h"

#include "toolchains/base/format.h"

namespace kitprobe {

std::string Command::text() const {
  Strings words{shell_quote(program.text())};
  for (const std::string& argument : arguments) words.push_back(shell_quote(argument));
  return join(words, " ");
}

std::string Outcome::ending_text() const {
  switch (ending) {
    case Ending::exited:
      // Windows status codes are large numbers that are usually written in hex.
      return status < 0 ? fmt::format("exited with status 0x{:08X}", static_cast<unsigned>(status))
                        : fmt::format("exited with status {}", status);
    case Ending::signalled:
      return fmt::format("was killed by signal {}", status);
    case Ending::timed_out:
      return "did not finish in time";
    case Ending::flooded:
      return "printed more than its limit";
    case Ending::not_started:
      return "could not be started";
    case Ending::stopped:
      return "was stopped";
    case Ending::refused:
      break;
  }
  return "was not run";
}

}  // namespace kitprobe
