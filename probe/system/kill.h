// Killing all that a child started, on POSIX. No library does this: Boost.Process signals only the child itself.
#pragma once

#include <sys/types.h>

#include <string>

namespace kitprobe {

// A child that leads a session of its own, and its descendants.
struct ProcessTree {
  pid_t leader = -1;
  std::string mark;  // NAME=value in every descendant's environment, to find those that left the session
};

// The leader must not have been reaped, or its id could be another's by now. This reads every process's state.
void kill_descendants(const ProcessTree& tree);

// The same for a leader that has exited. It is quicker, since it checks only the processes started after the leader.
void kill_survivors(const ProcessTree& tree);

// The reaper is a second process, which ends kitprobe's descendants when kitprobe is killed and cannot do so itself.
// Where it cannot be started, kitprobe does without.

// A new mark for a child, which the reaper recognizes even before the child starts. Call it under defer_interrupts().
std::string mark_for_reaper();
// Registers a child's session, to find descendants that cleared their environment. The child registers itself between
// fork and exec, since kitprobe may be killed before it runs again.
void entrust_to_reaper(pid_t child);
void withdraw_from_reaper(pid_t child);
// Stops the reaper, as exit does. Call it before an exec, or the new program would inherit the reaper as a child.
void dismiss_reaper();

}  // namespace kitprobe
