// What `--help` prints, and the parts that the man page and the reference share with it.
#pragma once

#include "probe/commands/command.h"

namespace kitprobe {

std::string help_of_program();
std::string help_of(const CommandSpec& command);

template <typename Item>
struct Group {
  std::string_view heading;
  std::vector<Item> items;
};

std::vector<Group<CommandSpec>> commands_by_use();
// In the order in which the topics first appear.
std::vector<Group<Flag>> flags_by_topic(const Flags& flags);

// Such as "kitprobe exec [DIR] [FLAGS] -- COMMAND".
std::string usage_of(const CommandSpec& command);
// Such as "-j, --jobs N".
std::string spelling_of(const Flag& flag);

}  // namespace kitprobe
