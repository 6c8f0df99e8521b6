#include "probe/daemon/status.h"

#include <thread>

#include "presets/json.h"
#include "probe/daemon/client.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/stopwatch.h"

namespace kitprobe {
namespace {

// The one of `values` that has this name, or else the first.
template <typename Enum>
Enum named(const std::string& name, std::initializer_list<Enum> values) {
  const Enum* found = first_where(values, [&](Enum value) { return name_of(value) == name; });
  return found == nullptr ? *values.begin() : *found;
}

// A code of a newer daemon is told in the message.
Finding finding_of(const Json& json) {
  const std::string name = text_member(json, "code");
  const auto code = code_named(name);
  return {code.value_or(Code::internal_error), (code ? "" : name + ": ") + text_member(json, "message"),
          text_member(json, "evidence"), text_member(json, "fix"),
          named(text_member(json, "severity"), {Severity::error, Severity::warning, Severity::note})};
}

// As much of it as the text for a person shows.
Report report_of(const Address& address, const std::string& body) {
  const Json json = Json::parse(body, nullptr, false);
  const Json& state = member(json, "daemon");
  const Json& exit = member(json, "exit");
  if (!state.is_object() || !exit.is_number_unsigned() || exit > 3 || (exit == 0) != (member(state, "ready") == true)) {
    throw Stop({Code::daemon_unreachable, fmt::format("What answers at {} is not kitprobe's daemon.", address.text()),
                excerpt(body), "Correct the address."});
  }
  Report report{.command = "status",
                .exit = static_cast<Exit>(exit.get<int>()),
                .findings = map_to(member(json, "findings"), finding_of),
                .relayed_json = body};
  DaemonState& daemon = report.daemon.emplace(
      DaemonState{exit == 0, member(state, "proving") == true, member(state, "postponed") == true});
  if (const Json& moment = member(state, "proved_at"); moment.is_number_integer()) {
    daemon.proved_at = std::chrono::system_clock::from_time_t(moment.get<std::time_t>());
  }
  if (const Json& kits = member(json, "kits"); kits.is_array() && !kits.empty()) {
    report.kits = {
        {.name = text_member(kits[0], "name"),
         .verdict = named(text_member(kits[0], "verdict"),
                          {Verdict::untested, Verdict::rejected, Verdict::failed, Verdict::built, Verdict::proven})}};
  }
  return report;
}

}  // namespace

void ask_daemon(const Address& address, const std::string& token, Seconds deadline, Seconds wait, Report& report) {
  for (const Stopwatch stopwatch;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    const bool is_last_try = stopwatch.seconds() >= wait.count();
    try {
      Report answer = report_of(address, fetch(address, "/v1/report", token, deadline));
      if (!is_last_try && has(map_to(answer.findings, &Finding::code), Code::no_verdict)) continue;
      report = std::move(answer);
      return;
    } catch (const Stop& stop) {
      if (is_last_try || stop.finding().evidence.starts_with("HTTP/")) throw;  // a refusal will not pass
    }
  }
}

}  // namespace kitprobe
