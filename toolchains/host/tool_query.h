#pragma once

#include <functional>
#include <string>

#include "toolchains/base/version.h"
#include "toolchains/host/files.h"
#include "toolchains/host/host.h"

namespace kitprobe {

struct ToolQuery {
  Path program;
  Strings arguments;
  std::string input;
  Strings variables;         // environment variables that can change the output, and so are part of the cache key
  Strings hidden_variables;  // environment variables that are unset for the tool, so that they cannot change it
  // The files and directories, other than the program, whose change invalidates the cached output.
  std::function<Paths(const Outcome&)> dependencies;
  // Reduces long output to the part that is used, since every later run loads it from the cache.
  std::function<std::string(std::string_view)> condense;
  bool caches_failure = false;  // for a trial, whose errors are its answer; the cache keeps no exit status
};

// Runs a tool in the C locale under the host's deadline, or returns its cached output. A script's is never cached,
// since it may run a different program each time.
Outcome query_tool(const Host& host, const ToolQuery& query);

// The result of `read`, cached until one of `files` changes.
std::string cached_parse(const Host& host, std::string_view subject, const Paths& files,
                         const std::function<std::string()>& read);

// Evidence for a finding: the command, how it ended, and one line of its output.
std::string describe_outcome(const ToolQuery& query, const Outcome& outcome);

// For a program that cannot be run: the newest X.Y.Z string in its file that starts with `known`, or else `known`.
Version version_in_program(const Files& files, const Path& program, const Version& known);

}  // namespace kitprobe
