#pragma once

#include <optional>
#include <string>

#include "toolchains/base/finding.h"
#include "toolchains/host/files.h"

namespace kitprobe {

// Reads a file that the user maintains, or returns nothing if it does not exist. A file that is unreadable or longer
// than longest_text_file stops the command, so that it is not mistaken for a missing one.
std::optional<std::string> read_user_file(const Files& files, const Path& file);

// Also decodes UTF-16, which `kitprobe … > FILE` produces in PowerShell. Use it only for files that kitprobe never
// edits.
std::optional<std::string> read_saved_file(const Files& files, const Path& file);

// Stops the command with a `file-invalid` error. `fault` completes the sentence "FILE …".
[[noreturn]] void refuse_file(const Path& file, std::string_view fault, std::string evidence, std::string fix);

// The error for a file that the user named and that is not there. `named_by` is such as "`--config`".
Finding missing_file(const Path& file, std::string_view named_by);

}  // namespace kitprobe
