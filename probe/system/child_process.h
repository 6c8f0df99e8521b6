// The part of running a program that differs between systems. It includes Asio, so it is only for processes*.cpp.
#pragma once

// Older versions of Asio forget to include this.
#include <utility>

// The rest.
#include <boost/asio/readable_pipe.hpp>
#include <boost/asio/writable_pipe.hpp>

#include "toolchains/host/processes.h"
#ifdef _WIN32
#include "probe/system/win32.h"
#else
#include "probe/system/kill.h"
#endif

namespace kitprobe {

// kitprobe's ends of a child's standard streams.
struct ChildPipes {
  boost::asio::writable_pipe in;
  boost::asio::readable_pipe out;
  boost::asio::readable_pipe err;
};

// No method waits for long, since a process that is stuck in a driver cannot be killed.
class ChildProcess {
 public:
  // Opens the pipes and starts the program, or throws a system_error. Call it under defer_interrupts().
  ChildProcess(const Command& command, ChildPipes& pipes);

  // Once the child has exited, this stores how in `outcome`.
  bool has_exited(Outcome& outcome) const;
  // Kills the child and all that it started.
  void kill_tree() const;
  // Kills what is left, and frees the child's id. It is quicker for a child that exited and left no pipe open.
  void clean_up(bool exited_cleanly) const;

 private:
#ifdef _WIN32
  Handle job_;
  Handle process_;
#else
  ProcessTree tree_;
#endif
};

}  // namespace kitprobe
