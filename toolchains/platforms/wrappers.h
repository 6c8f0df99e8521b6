// Programs that stand in front of a tool.
#pragma once

#include <optional>

#include "toolchains/host/host.h"

namespace kitprobe {

// Whether this is ccache or one of its kind, under its own name or a compiler's.
bool is_launcher(const Files& files, const Path& program);

struct Unwrapped {
  Path program;
  Path launcher;  // the compiler cache that stood in front, if any
};

// Looks, without running anything, through a launcher's link, a wheel's entry script, and a script that only says
// `exec /some/tool "$@"`. Any other script is a tool in its own right. Gives nothing where a wrapper leads nowhere.
std::optional<Unwrapped> unwrap(const Host& host, const Path& program);

// The program in a variable's value such as "ccache g++ -m64", whether or not it exists.
Path program_in(const Host& host, std::string_view value);
// The program that a variable names, or else the first of `names` on PATH.
Path program_from(const Host& host, const char* variable, const Strings& names);

}  // namespace kitprobe
