#pragma once

#include <optional>
#include <string>

#include "toolchains/base/finding.h"
#include "toolchains/host/files.h"

namespace kitprobe {

// A file that a person keeps, whole, or nothing where it does not exist. One that cannot be read, or is longer than
// longest_text_file, stops the command: it must not be taken for an absent one.
std::optional<std::string> read_user_file(const Files& files, const Path& file);

// The same, for a file that `kitprobe … > FILE` may have made, and that kitprobe never edits: it may be UTF-16.
std::optional<std::string> read_saved_file(const Files& files, const Path& file);

// The error for a file that the user named and that is not there. `named_by` is such as "`--config`".
Finding missing_file(const Path& file, std::string_view named_by);

}  // namespace kitprobe
