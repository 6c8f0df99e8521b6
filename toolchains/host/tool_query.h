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
  // The variables that can change the answer, and those that are hidden from the tool because they would.
  Strings variables;
  Strings hidden_variables;
  // The files and directories, beside the program, that an answer came from.
  std::function<Paths(const Outcome&)> dependencies;
  // Cuts a long answer down to what is read of it, since every later run reads it again.
  std::function<std::string(std::string_view)> condense;
};

// Runs a tool in the C locale, under the host's deadline, or recalls what it said before. Only a success is
// remembered, and never that of a script, which may pick another program each time.
Outcome query_tool(const Host& host, const ToolQuery& query);

// What `read` finds in these files, recalled for as long as they stay the same.
std::string cached_parse(const Host& host, std::string_view subject, const Paths& files,
                         const std::function<std::string()>& read);

// What happened, for a finding's evidence: the command, how it ended, and what it said.
std::string describe_outcome(const ToolQuery& query, const Outcome& outcome);

// For a program that cannot be run: the newest X.Y.Z among its texts that starts with `known`, or else `known`.
Version version_in_program(const Files& files, const Path& program, const Version& known);

}  // namespace kitprobe
