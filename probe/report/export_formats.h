// Formats variables for a shell or a CI system. A value that the format cannot represent stops the command.

#pragma once

#include "probe/project/exports.h"

namespace kitprobe {

enum class ExportFormat : std::uint8_t { sh, fish, powershell, cmd, github, gitlab, azure, json };

ExportFormat parse_export_format(std::string_view name);

// The format of the CI system, or else of the shell, that this environment comes from.
ExportFormat usual_export_format(const Environment& environment);
ExportFormat usual_shell(const Environment& environment);

// For github, this is the text for GITHUB_ENV.
std::string render(Exports exports, ExportFormat format);

// One entry of GITHUB_ENV or GITHUB_OUTPUT.
std::string github_entry(const Export& one);

// Escapes the data or a property of an Azure logging command.
std::string azure_escaped(std::string text);

}  // namespace kitprobe
