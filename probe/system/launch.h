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

// Ends the child and its descendants, even those that left its group, as Ninja's do. The child must not have been
// reaped, or its id could be another's by now. It reads every process's state.
void kill_descendants(const Child& child);

// The same for a child that has exited. It looks only at the processes that started since, and so is quicker.
void kill_survivors(const Child& child);

// The reaper is a second process, which ends kitprobe's descendants when kitprobe is killed and cannot do so itself.
// Where it cannot be started, kitprobe does without.

// A new mark for a child. The reaper knows it before the child is there. Call it under defer_interrupts().
std::string mark_for_reaper();
// A child's session finds the descendants that cleared their environment. The child calls the first itself, between
// fork and exec, since kitprobe may be killed before it runs again.
void entrust_to_reaper(pid_t child);
void withdraw_from_reaper(pid_t child);
// Exit does this by itself. Call it before an exec, or the new program would inherit a child.
void dismiss_reaper();

}  // namespace kitprobe
