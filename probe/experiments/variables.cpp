#include "probe/experiments/variables.h"

#include <array>

#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/ids.h"

namespace kitprobe {
namespace {

constexpr std::array places_to_write{"HOME", "TMPDIR", "TMP", "TEMP"};

bool is_replaced(const std::string& name) {
  return name == "PATH" || has(places_to_write, name);
}

bool must_stay(const Environment& environment, const std::string& name) {
  constexpr std::array of_windows{"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE"};
  // Without its device variables, a program would reach GPUs that are not this job's.
  const auto selects_gpus = [&](const Vendor* vendor) { return has(vendor->device_variables, name); };
  return name.starts_with("KITPROBE_") || std::ranges::any_of(vendors(), selects_gpus) ||
         (environment.syntax() == Syntax::windows && (has(of_windows, name) || name.starts_with('=')));
}

bool is_hinted_at(const std::string& name, std::string_view value, std::string_view output) {
  constexpr std::size_t shortest_telling = 4;
  if (is_replaced(name)) return false;  // nearly any output has a part of these
  const auto is_shown = [&](std::string_view word) {
    return word.size() >= shortest_telling && contains(output, word);
  };
  return is_shown(name) || std::ranges::any_of(split(value, " :;"), is_shown);
}

Strings entries_of(const Environment& environment, const std::string& name) {
  const std::string value = environment.get(name);
  Strings entries;
  for (const std::string_view entry : split(value, environment.list_separator())) add_once(entries, std::string(entry));
  return entries;
}

// The one entry of a list of paths without which the step passes. A path that exists is no secret.
std::optional<std::string> guilty_entry(const Host& host, const Step& step, const std::string& name,
                                        std::string_view output) {
  const auto is_path = [&](const std::string& entry) {
    const Path path(entry, host.environment.syntax());
    return path.is_absolute() && exists(host.files, path);
  };
  const Strings entries = entries_of(host.environment, name);
  if (entries.size() < 2) return std::nullopt;
  Strings suspects = filtered(entries, is_path);
  std::ranges::stable_partition(suspects, [&](const std::string& entry) { return contains(output, entry); });
  const Strings guilty = bisect(suspects, [&](const Strings& left_out) {
    Strings kept = filtered(entries, [&](const std::string& entry) { return !has(left_out, entry); });
    if (name == "PATH") append(kept, entries_of(environment_without(host, {name}, Path()), name));
    Environment environment = host.environment;
    environment.set(name, join(kept, environment.list_separator()));
    return step.run(host.with(host.files, environment)).succeeded();
  });
  return guilty.size() == 1 ? std::optional(guilty.front()) : std::nullopt;
}

Finding blame(const Step& step, const Strings& names, const std::optional<std::string>& entry) {
  const std::string all = join(names, " and ");
  const auto finding = [&](const std::string& message, const std::string& cure, const std::string& fix) {
    return Finding{Code::variable_breaks_build, message,
                   fmt::format("{} fails as it is, and works {}", step.name, cure), fix};
  };
  if (entry) {
    return finding(fmt::format("The entry {} of the environment variable {} breaks the kit.", *entry, all),
                   "without that entry", fmt::format("Take {} out of {}.", *entry, all));
  }
  const std::string message = names.size() == 1 ? fmt::format("The environment variable {} breaks the kit.", all)
                                                : fmt::format("The environment variables {} each break the kit.", all);
  if (std::ranges::any_of(names, is_replaced))
    return finding(message, "with a plain value for " + all, fmt::format("Correct {}.", all));
  return finding(message, "without " + all, fmt::format("Unset {}, or correct the value.", all));
}

}  // namespace

Environment environment_without(const Host& host, const Strings& names, const Path& scratch) {
  Environment environment = host.environment;
  for (const std::string& name : names) {
    if (name == "PATH") {
      environment.set(name, host.is_windows() ? environment.get("SystemRoot") + "\\System32" : "/usr/bin:/bin");
    } else if (is_replaced(name)) {
      environment.set(name, scratch.native_text());
    } else {
      environment.unset(name);
    }
  }
  return environment;
}

Strings suspected_variables(const Environment& environment, std::string_view output) {
  const Strings read_by_tools =
      map_to(build_variables(environment), [](const std::string& one) { return std::string(before(one, "=")); });
  std::multimap<int, std::string, std::greater<>> by_weight;
  for (const auto& [name, value] : environment.variables()) {
    if (must_stay(environment, name)) continue;
    by_weight.emplace((is_hinted_at(name, value, output) ? 2 : 0) + (has(read_by_tools, name) ? 1 : 0), name);
  }
  return map_to(by_weight, [](const auto& one) { return one.second; });
}

std::optional<Finding> find_guilty_variable(const Host& host, const Step& step, std::string_view output,
                                            const Path& scratch, Search search) {
  const Strings guilty = search(suspected_variables(host.environment, output), [&](const Strings& left_out) {
    return step.run(host.with(host.files, environment_without(host, left_out, scratch))).succeeded();
  });
  if (guilty.empty()) return std::nullopt;
  // A step that fails only now and then would put the blame on whatever was left out as it passed.
  const Outcome again = step.run(host);
  if (again.succeeded() || again.ending == Ending::timed_out) return std::nullopt;
  return blame(step, guilty, guilty.size() == 1 ? guilty_entry(host, step, guilty.front(), output) : std::nullopt);
}

}  // namespace kitprobe
