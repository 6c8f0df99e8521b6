#include "probe/commands/command.h"
#include "probe/daemon/daemon.h"
#include "probe/system/service.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

constexpr double a_year = 365.0 * 24 * 3600;

// The default socket's directory may be in /tmp, where another user could have created it first.
Address own_default_address(const Host& host) {
  Address address = default_address(host);
  if (address.socket.empty() || host.environment.find("KITPROBE_SOCKET") ||
      (claim_directory(address.socket.parent()) && is_private_directory(address.socket.parent())))
    return address;
  throw Stop({Code::address_unavailable, fmt::format("{} is not a directory of this user's.", address.socket.parent()),
              "", "Name another place with `--socket`."});
}

void run_serve(const Context& context, const Arguments& arguments, Run&) {
  const Host& host = context.host;
  ServeOptions options{.allowed_hosts = arguments.all("--allow-host")};
  if (const auto path = arguments.last("--socket")) options.addresses.push_back(socket_address(host.path(*path)));
  for (const std::string& text : arguments.all("--listen")) options.addresses.push_back(parse_address(text));
  if (options.addresses.empty()) options.addresses.push_back(own_default_address(host));
  if (const auto path = arguments.last("--token-file")) options.token_file = host.path(*path);
  if (const auto path = arguments.last("--labels")) options.labels_file = host.path(*path);
  if (const auto path = arguments.last("--state")) options.state_dir = host.path(*path);

  Schedule& schedule = options.schedule;
  schedule.interval = seconds_of(arguments, "--interval", schedule.interval, Seconds(a_year));
  schedule.poll = Seconds(number_of(arguments, "--poll", schedule.poll.count(), a_year));
  ProofRequest request{invocation_of(host, arguments, Goal::kit_and_gpus, GpuMode::require)};
  request.bundle = bundle_of(host, arguments, request.invocation);
  request.baseline = baseline_of(host, arguments, request.invocation);
  serve(context, request, options);
}

}  // namespace

CommandSpec serve_command() {
  const Flags listening{
      {"--socket", "PATH", "Listen on this Unix socket"},
      {.name = "--listen", .value = "HOST:PORT", .help = "Listen on this TCP address", .repeats = true},
      {"--token-file", "FILE", "A token that TCP clients must send; required except on loopback"},
      {.name = "--allow-host", .value = "NAME", .help = "Accept requests for this host name", .repeats = true}};
  const Flags testing{{"--interval", "SECONDS", "How often to test each GPU; 0 for never again (default: 3600)"},
                      {"--poll", "SECONDS", "How often to look for changes in the driver and tools (default: 60)"},
                      level_flag(),
                      bundle_flag({"--level"}),
                      baseline_flag(),
                      tolerance_flag()};
  const Flags files{{"--state", "DIR", "Keep faults and the last results here, across restarts"},
                    {"--labels", "FILE", "Write node labels for Kubernetes to FILE"}};
  const Flags flags = by_topic({{"Listening", listening}, {"Testing", testing}, {"Files", files}});
  return {.name = "serve",
          .use = Use::daemon,
          .summary = "Run a daemon that keeps testing the machine, and reports over HTTP",
          .examples =
              "kitprobe serve --cuda '>=12.4'\nkitprobe serve --listen 0.0.0.0:9477 --token-file /etc/kitprobe/token",
          .flags = with_requirement_flags(flags),
          .run = run_serve};
}

}  // namespace kitprobe
