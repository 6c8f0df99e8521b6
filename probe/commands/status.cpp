#include <thread>

#include "presets/json.h"
#include "probe/commands/command.h"
#include "probe/daemon/http.h"
#include "probe/daemon/transport.h"
#include "probe/system/service.h"
#include "toolchains/base/format.h"
#include "toolchains/base/stopwatch.h"

namespace kitprobe {
namespace {

Address address_of(const Host& host, const Arguments& arguments) {
  if (const auto path = arguments.last("--socket")) return socket_address(host.path(*path));
  if (const auto text = arguments.last("--listen")) return parse_address(*text);
  const Address own = default_address(host);
  const Address system = system_address(host);
  const bool only_the_systems =
      !host.environment.find("KITPROBE_SOCKET") && !exists(host.files, own.socket) && exists(host.files, system.socket);
  return only_the_systems ? system : own;
}

// The default socket may be in /tmp, where another user could create its directory first and answer "ready".
void require_own_dir(const Host& host, const Address& address) {
  const Path dir = address.socket.parent();
  if (host.environment.find("KITPROBE_SOCKET") || address.socket == system_address(host).socket ||
      is_private_directory(dir))
    return;
  if (!exists(host.files, dir)) {
    throw Stop(general_finding(Code::daemon_unreachable, fmt::format("{} does not exist", dir))
                   .saying(fmt::format("No daemon answers at {}.", address.text())));
  }
  throw Stop({Code::untrusted_folder, fmt::format("Another user controls {}, so its socket is not trusted.", dir),
              "it belongs to another user, is a link, or lets others write",
              "Remove that folder, or name the socket with `--socket`."});
}

// The value with this name, or the first of `values` if none has it.
template <typename Enum>
Enum named(const std::string& name, std::initializer_list<Enum> values) {
  const Enum* found = first_where(values, [&](Enum value) { return name_of(value) == name; });
  return found == nullptr ? *values.begin() : *found;
}

// A code that only a newer daemon knows is put in the message.
Finding finding_of(const Json& json) {
  const std::string name = text_member(json, "code");
  const auto code = code_named(name);
  return {code.value_or(Code::internal_error), (code ? "" : name + ": ") + text_member(json, "message"),
          text_member(json, "evidence"), text_member(json, "fix"),
          named(text_member(json, "severity"), {Severity::error, Severity::warning, Severity::note})};
}

// Rebuilds a run from the daemon's JSON: findings that give the same exit status, and what the status line shows.
Run read_daemons_report(const Address& address, const std::string& body) {
  const Json json = Json::parse(body, nullptr, false);
  const Json& state = member(json, "daemon");
  const Json& exit = member(json, "exit");
  Findings findings = map_to(member(json, "findings"), finding_of);
  if (!state.is_object() || !exit.is_number_unsigned() || exit > 3 || (exit == 0) != (member(state, "ready") == true) ||
      (exit == 0) != (first_error(findings) == nullptr)) {
    throw Stop({Code::daemon_unreachable, fmt::format("What answers at {} is not kitprobe's daemon.", address.text()),
                excerpt(body), "Correct the address."});
  }
  for (Finding& finding : findings) finding.exit = static_cast<Exit>(exit.get<int>());

  DaemonDetails daemon{.is_ready = exit == 0,
                       .is_proving = member(state, "proving") == true,
                       .is_postponed = member(state, "postponed") == true,
                       .relayed_json = body};
  if (const Json& moment = member(state, "proved_at"); moment.is_number_integer())
    daemon.proved_at = std::chrono::system_clock::from_time_t(moment.get<std::time_t>());
  if (const Json& kits = member(json, "kits"); kits.is_array() && !kits.empty()) {
    const Verdict verdict = named(text_member(kits[0], "verdict"), {Verdict::untested, Verdict::rejected,
                                                                    Verdict::failed, Verdict::built, Verdict::proven});
    daemon.relayed_kit = KitReport{{.name = text_member(kits[0], "name")}, {verdict, member(json, "partial") == true}};
  }
  return {.evidence = {.findings = findings}, .details = daemon};
}

// With `--wait`, retries while there is no daemon or no verdict yet.
void run_status(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  const auto token_file = arguments.last("--token-file");
  const double wait = arguments.last("--wait") == "0" ? 0 : number_of(arguments, "--wait", 0.0, 86400.0);
  const Address address = address_of(host, arguments);
  const std::string token = token_file ? read_token(host.files, host.path(*token_file)) : "";
  for (const Stopwatch stopwatch;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    const bool is_last_try = stopwatch.seconds() >= wait;
    try {
      if (!arguments.has("--socket") && !arguments.has("--listen")) require_own_dir(host, address);
      Run answer = read_daemons_report(address, fetch(address, "/v1/report", token, host.deadline));
      if (!is_last_try && has(map_to(answer.evidence.findings, &Finding::code), Code::no_verdict)) continue;
      run = std::move(answer);
      return;
    } catch (const Stop& stop) {
      const bool is_refusal =
          stop.finding().code == Code::untrusted_folder || stop.finding().evidence.starts_with("HTTP/");
      if (is_last_try || is_refusal) throw;
    }
  }
}

}  // namespace

CommandSpec status_command() {
  return {.name = "status",
          .summary = "Print the daemon's state, and exit as validate would",
          .examples = "kitprobe status --wait 600\nkitprobe status --listen node7:9477 --token-file token --json",
          .flags =
              {{"--socket", "PATH", "The daemon's Unix socket"},
               {.name = "--listen", .value = "HOST:PORT", .help = "The daemon's TCP address", .excludes = {"--socket"}},
               {"--token-file", "FILE", "The token to send"},
               {"--wait", "SECONDS", "Wait this long for the daemon to start and to reach a verdict"}},
          .run = run_status,
          .operand = {}};
}

}  // namespace kitprobe
