// The part of limits.h that is the same on every system.

#include "probe/system/limits.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::string_view mounted_noexec = "its file system is mounted noexec";

std::string settings_of(const std::vector<Limit>& limits) {
  const auto setting = [](const Limit& limit) {
    return fmt::format("`{}` is {}", limit.command, limit.value.empty() ? "unlimited" : limit.value);
  };
  return join(map_to(limits, setting), ", ");
}

Finding limit_reached(const std::vector<Limit>& limits, const std::string& evidence) {
  return {
      Code::limit_too_low,
      fmt::format("The limit on {} is too low for kitprobe and its tools.",
                  join(map_to(limits, &Limit::resource), " or on ")),
      evidence + "\n" + settings_of(limits),
      fmt::format(
          "Raise it with `{}`, or in the settings of the container, service or job. A lower `--jobs` may also help.",
          join(map_to(limits, &Limit::command), "` or `"))};
}

}  // namespace

std::optional<Finding> limit_behind(const std::error_code& error, const std::string& evidence) {
  const auto gives_it = [&](const Limit& limit) {
    return std::ranges::any_of(limit.errors, [&](std::errc one) { return error == one; });
  };
  const std::vector<Limit> possible = filtered(process_limits(), gives_it);
  if (possible.empty()) return std::nullopt;
  const std::vector<Limit> low = filtered(possible, &Limit::is_low);
  return limit_reached(low.empty() ? possible : low, fmt::format("{}: {}", evidence, error.message()));
}

std::optional<Finding> limit_behind(const Command& command, const Outcome& outcome) {
  if (outcome.succeeded()) return std::nullopt;
  const std::vector<Limit> low = filtered(process_limits(), &Limit::is_low);
  if (low.empty()) return std::nullopt;
  const std::string output = fmt::format("{}\n{}\n{}", outcome.err, outcome.out, outcome.ending_text());
  for (const std::string_view line : lines_of(output)) {
    const auto is_shown = [lower = lowercase(line)](const std::string& symptom) { return contains(lower, symptom); };
    const auto reached =
        filtered(low, [&](const Limit& limit) { return std::ranges::any_of(limit.symptoms, is_shown); });
    if (!reached.empty()) return limit_reached(reached, fmt::format("{}: {}", command.program, excerpt(line)));
  }
  return std::nullopt;
}

void stop_if_at_limit(const std::error_code& error, const std::string& evidence) {
  if (const auto limit = limit_behind(error, evidence)) throw Stop(*limit);
}

void naming_limits(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::system_error& error) {
    stop_if_at_limit(error.code(), "kitprobe cannot go on");
    throw;
  } catch (const std::bad_alloc&) {
    stop_if_at_limit(std::make_error_code(std::errc::not_enough_memory), "kitprobe cannot go on");
    throw;
  }
}

std::string why_not_started(const Path& program, const std::error_code& error) {
  return error == std::errc::permission_denied && !allows_programs(program) ? std::string(mounted_noexec)
                                                                            : error.message();
}

void add_suspected_limits(Findings& findings) {
  // The driver reserves far more addresses than it uses, and reports a limit on them as a lack of the GPU's memory.
  constexpr std::array unexplained{
      Code::tool_broken, Code::build_failed,        Code::build_out_of_memory,     Code::check_crashed,
      Code::gpu_busy,    Code::driver_unresponsive, Code::project_configure_failed};
  const std::vector<Limit> low = filtered(process_limits(), &Limit::is_low);
  for (Finding& finding : findings) {
    if (contains(finding.evidence, mounted_noexec)) {
      finding.fix = "Move it to a file system that lets programs run, or mount that one without noexec.";
    } else if (!low.empty() && finding.is_error() && has(unexplained, finding.code)) {
      finding.fix =
          fmt::format("A low limit may be the cause, so raise it first: {}. {}", settings_of(low), finding.fix);
    }
  }
}

}  // namespace kitprobe
