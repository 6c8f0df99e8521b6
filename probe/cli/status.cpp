#include "probe/daemon/status.h"
#include "probe/cli/flags.h"
#include "probe/daemon/access.h"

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

void run(const Context& context, const Arguments& arguments, Report& report) {
  const Host& host = context.host;
  const auto token_file = arguments.last("--token-file");
  const Seconds wait(arguments.last("--wait") == "0" ? 0 : number_of(arguments, "--wait", 0.0, 86400.0));
  ask_daemon(address_of(host, arguments), token_file ? read_token(host.files, host.path(*token_file)) : "",
             host.deadline, wait, report);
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
          .run = run,
          .operand = {}};
}

}  // namespace kitprobe
