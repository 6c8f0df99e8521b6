#include <thread>

#include "probe/commands/command.h"
#include "probe/daemon/http.h"
#include "probe/daemon/transport.h"
#include "probe/report/daemon_json.h"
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
              "Remove that directory, or name the socket with `--socket`."});
}

Finding foreign_server(const Address& address, const std::string& body) {
  return {Code::daemon_unreachable, fmt::format("The server at {} is not kitprobe's daemon.", address.text()),
          excerpt(body), "Correct the address."};
}

// Rebuilds a run from the daemon's JSON: findings that give the same exit status, and what the status line shows.
Run read_daemons_report(const Address& address, const std::string& body) {
  const Json json = Json::parse(body, nullptr, false);
  const Json& state = member(json, "daemon");
  const Json& exit = member(json, "exit");
  Findings findings = map_to(member(json, "findings"), finding_in);
  if (!state.is_object() || !exit.is_number_unsigned() || exit > 3 || (exit == 0) != (member(state, "ready") == true) ||
      (exit == 0) != (first_error(findings) == nullptr)) {
    throw Stop(foreign_server(address, body));
  }
  for (Finding& finding : findings) finding.exit = static_cast<Exit>(exit.get<int>());

  DaemonDetails daemon = daemon_in(state);
  daemon.relayed_json = body;
  if (const Json& kits = member(json, "kits"); kits.is_array() && !kits.empty()) {
    const Verdict verdict = named(text_member(kits[0], "verdict"), {Verdict::untested, Verdict::rejected,
                                                                    Verdict::failed, Verdict::built, Verdict::proven});
    daemon.relayed_kit = KitReport{{.name = text_member(kits[0], "name")}, {verdict, member(json, "partial") == true}};
  }
  return {.evidence = {.findings = findings}, .details = daemon};
}

// Asks for a new proof, and returns what the daemon's count of proofs will be once that has ended.
std::uint64_t request_proof(const Address& address, const std::string& route, const std::string& token,
                            Seconds deadline) {
  const std::string body = fetch(address, Method::post, route, token, deadline);
  const Json answer = Json::parse(body, nullptr, false);
  if (member(answer, "proofs").is_number_unsigned()) return member(answer, "proofs");
  throw Stop(foreign_server(address, body));
}

// The old verdict must not pass for the new one.
Run without_verdict(double wait) {
  Run run;
  run.add({{Code::no_verdict, fmt::format("The new proof did not end within {:g} s.", wait), "",
            "Wait longer with `--wait`."}});
  return run;
}

// With `--wait`, retries while there is no daemon or no verdict yet.
void run_status(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  const auto token_file = arguments.last("--token-file");
  const bool wants_new_proof = arguments.has("--fresh") || arguments.has("--clear");
  const double wait =
      seconds_of(arguments, "--wait", Seconds(wants_new_proof ? 600 : 0), std::chrono::hours(24)).count();
  const Address address = address_of(host, arguments);
  const std::string token = token_file ? read_token(host.files, host.path(*token_file)) : "";
  std::string route = arguments.has("--clear") ? "/v1/clear" : "/v1/fresh";
  std::uint64_t awaited = 0;
  for (const Stopwatch stopwatch;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    const bool is_last_try = stopwatch.seconds() >= wait;
    try {
      if (!arguments.has("--socket") && !arguments.has("--listen")) require_own_dir(host, address);
      if (wants_new_proof && awaited == 0) awaited = request_proof(address, route, token, host.deadline);
      route = "/v1/fresh";  // a fault that shows again must not be cleared again
      Run answer = read_daemons_report(address, fetch(address, Method::get, "/v1/report", token, host.deadline));
      const bool is_fresh = std::get<DaemonDetails>(answer.details).proofs >= awaited;
      if (!is_last_try && (!is_fresh || has(map_to(answer.evidence.findings, &Finding::code), Code::no_verdict)))
        continue;
      run = is_fresh ? std::move(answer) : without_verdict(wait);
      return;
    } catch (const Stop& stop) {
      const bool is_refusal =
          stop.finding().code == Code::untrusted_folder || stop.finding().evidence.starts_with("HTTP/");
      // Only `--wait` asks to wait for a daemon that is not there. One that restarts counts its proofs anew.
      if (is_last_try || is_refusal || !arguments.has("--wait")) throw;
      awaited = 0;
    }
  }
}

}  // namespace

CommandSpec status_command() {
  return {.name = "status",
          .use = Use::daemon,
          .summary = "Print the daemon's state, and exit 0 only if it is ready",
          .examples =
              "kitprobe status --wait 600\nkitprobe status --clear\nkitprobe status --listen node7:9477 --token-file "
              "token --json",
          .flags =
              {{"--socket", "PATH", "The daemon's Unix socket"},
               {.name = "--listen", .value = "HOST:PORT", .help = "The daemon's TCP address", .excludes = {"--socket"}},
               {"--token-file", "FILE", "The token to send"},
               {"--wait", "SECONDS", "Wait this long for the daemon to start and finish testing"},
               {"--fresh", "", "Test every free GPU again, and wait for the result (up to 600 s)"},
               {"--clear", "", "Forget remembered GPU faults, and then act as --fresh"}},
          .run = run_status,
          .operand = {}};
}

}  // namespace kitprobe
