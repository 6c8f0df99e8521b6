#include "toolchains/findings/finding.h"

#include <array>

#include "toolchains/host/lists.h"

namespace kitprobe {
namespace {

struct Row {
  std::string_view name;
  Severity severity;
  Exit exit;
};

constexpr std::array table{
#define KITPROBE_CODE(name, text, severity, status) Row{text, Severity::severity, Exit::status},
#include "toolchains/findings/codes.def"
#undef KITPROBE_CODE
};

const Row& row_of(Code code) {
  return table.at(static_cast<std::size_t>(code));
}

}  // namespace

std::string_view name_of(Code code) {
  return row_of(code).name;
}

std::optional<Code> code_named(std::string_view name) {
  const Row* row = first_where(table, [&](const Row& one) { return one.name == name; });
  return row == nullptr ? std::nullopt : std::optional(static_cast<Code>(row - table.data()));
}

std::string_view name_of(Severity severity) {
  constexpr std::array names{"error", "warning", "note"};
  return names.at(static_cast<std::size_t>(severity));
}

Severity usual_severity(Code code) {
  return row_of(code).severity;
}

Exit usual_exit(Code code) {
  return row_of(code).exit;
}

Finding Finding::as(Severity other) const {
  Finding changed = *this;
  changed.severity = other;
  return changed;
}

Finding Finding::causing(Exit status) const {
  Finding changed = as(Severity::error);
  changed.exit = status;
  return changed;
}

const Finding* first_error(const Findings& findings) {
  return first_where(findings, [](const Finding& finding) { return finding.is_error(); });
}

Exit exit_status(const Findings& findings) {
  for (const Exit status : {Exit::usage, Exit::broken, Exit::unmet}) {
    const auto causes_it = [&](const Finding& finding) { return finding.is_error() && finding.exit == status; };
    if (std::ranges::any_of(findings, causes_it)) return status;
  }
  return Exit::ok;
}

}  // namespace kitprobe
