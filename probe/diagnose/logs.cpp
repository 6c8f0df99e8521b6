#include "probe/diagnose/logs.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/text.h"

namespace kitprobe {

std::string first_error_in(std::string_view log) {
  const std::string error = read_log(log).error;
  const auto lines = lines_of(trim(log));
  return error.empty() && !lines.empty() ? excerpt(lines.back()) : error;
}

std::optional<Architecture> architecture_in(std::string_view line) {
  return Architecture::parse(before(after(line, "'").value_or(""), "'"));
}

std::vector<Code> causes_left_by(const LogSummary& log) {
  if (log.symptom == nullptr) return {};
  std::vector<Code> causes = log.symptom->causes;
  if (!log.facts.is_of_windows)
    std::erase_if(causes, [&](Code code) { return code != causes.front() && facts_of(code).topic == Topic::windows; });
  if (const auto named = architecture_in(log.error); named && has(causes, Code::arch_removed)) {
    // Every toolkit since CUDA 10 knows 75, and none has dropped a later one but Thor's first number.
    const bool was_dropped = named->number < 75 || (named->number == 101 && log.facts.cuda >= Version{13});
    return {was_dropped ? Code::arch_removed : Code::arch_too_new};
  }
  return causes;
}

std::optional<Finding> cause_in(const LogSummary& log) {
  const std::vector<Code> causes = causes_left_by(log);
  if (causes.empty()) return std::nullopt;
  Finding finding = general_finding(causes.front(), log.error).causing(Exit::broken);
  if (causes.size() == 1) return finding;
  const Strings others = map_to(std::span(causes).subspan(1), [](Code code) { return std::string(name_of(code)); });
  finding.evidence +=
      fmt::format("\nThe log alone does not rule out {}; `kitprobe scan` on its machine does.", join(others, ", "));
  return finding;
}

}  // namespace kitprobe
