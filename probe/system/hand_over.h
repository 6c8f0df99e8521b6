#pragma once

#include "toolchains/host/processes.h"

namespace kitprobe {

// Runs a program in kitprobe's place: it has the streams and gets the signals, and its end is the process's. Throws
// std::system_error where it cannot be started.
[[noreturn]] void hand_over(const Command& command);

}  // namespace kitprobe
