// What the man page and the reference say beyond the one-line help.
#pragma once

#include <span>
#include <string_view>

namespace kitprobe {

struct Description {
  std::string_view subject;
  std::string_view text;
};

// A subject is a command ("setup"), a flag of one command ("setup --all"), or a flag of all that have it ("--search").
std::span<const Description> command_descriptions();
std::span<const Description> exit_status_descriptions();
std::span<const Description> variable_descriptions();

}  // namespace kitprobe
