// Killing all that a child started, on POSIX. No library does this: Boost.Process signals only the child itself.
#pragma once

#include <sys/types.h>

#include <string>

namespace kitprobe {

// A child that leads a session of its own, and its descendants.
struct ProcessTree {
  pid_t leader = -1;
  std::string mark;  // NAME=value in the environment of them all, which finds those that left the session
};

// The leader must not have been reaped, or its id could be another's by now. This reads every process's state.
void kill_descendants(const ProcessTree& tree);

// The same for a leader that has exited. It looks only at the processes that started since, and so is quicker.
void kill_survivors(const ProcessTree& tree);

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
