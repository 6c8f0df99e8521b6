// Starting a program on POSIX, and ending all that it started.
#pragma once

#include <sys/types.h>

#include <string>

#include "probe/system/descriptor.h"
#include "toolchains/host/processes.h"

namespace kitprobe {

// A program that leads a session of its own.
struct Child {
  pid_t id = -1;
  std::string mark;  // NAME=value in the environment of the child and its descendants
  Descriptor out;
  Descriptor err;
};

// Throws std::system_error where the program cannot be started.
Child launch(const Command& command);

// Ends the child's process group. The child must not have been reaped, or its id could be another's by now.
void kill_group(const Child& child);

// Also ends descendants that left the group, as Ninja's do. It reads every process's state, so it is slower.
void kill_descendants(const Child& child);

}  // namespace kitprobe
