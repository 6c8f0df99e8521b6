#include "probe/daemon/daemon.h"

#include <atomic>
#include <cstdlib>
#include <utility>

#include "probe/daemon/routes.h"
#include "probe/daemon/transport.h"
#include "probe/report/formats.h"
#include "probe/report/lines.h"
#include "probe/system/service.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

void log(const std::string& line) {
  print(stderr, printable(line) + "\n");
}

void require_token_off_loopback(const Host& host, const ServeOptions& options) {
  for (const Address& address : options.addresses) {
    if (!address.socket.empty() || is_loopback(address.host)) continue;
    if (host.is_windows())
      throw Stop({Code::usage, "On Windows the daemon listens on loopback only.", address.text(),
                  "Use `--listen 127.0.0.1:PORT`."});
    if (options.token_file) continue;
    throw Stop({Code::usage, fmt::format("{} can be reached from other machines, and needs a token.", address.text()),
                "", "Add `--token-file FILE`, or listen on 127.0.0.1."});
  }
}

// The suite is built in the cache and run from it, so other users must not be able to write there.
void require_trusted_cache(const Cache& cache) {
  const TemporaryDirectory scratch;
  const Path& dir = cache.dir().empty() ? scratch.path() : cache.dir();
  if (const auto place = place_open_to_others(dir)) {
    throw Stop({Code::untrusted_folder,
                fmt::format("Other users can write {}, so as root the daemon builds nothing under it.", *place),
                dir.text(),
                "Name a directory of root's with KITPROBE_CACHE_DIR, or run the daemon as an ordinary user.",
                Severity::error});
  }
}

Access access_of(const Host& host, const ServeOptions& options) {
  Access access{.token = options.token_file ? read_token(host.files, *options.token_file) : "",
                .hosts = map_to(options.allowed_hosts, host_name_in)};
  for (const Address& address : options.addresses) {
    if (address.socket.empty()) access.hosts.push_back(address.host);
  }
  return access;
}

// Publishes each state to the log, systemd and Node Feature Discovery.
class StatusPublisher {
 public:
  StatusPublisher(const ServiceManager& manager, const ServeOptions& options) : manager_(manager), options_(options) {}

  void publish(const Snapshot& snapshot) {
    const auto uninterrupted = defer_interrupts();  // or labels could be written after shutdown removed them
    update_labels(snapshot);
    const DaemonDetails& state = snapshot.state();
    // The age is left out of the comparison, so that a proof which only grows older logs nothing.
    DaemonDetails ageless = state;
    ageless.proved_at.reset();
    const std::string summary =
        fmt::format("{} {}", state.proofs, as_status_line({.findings = snapshot.report.findings, .details = ageless}));
    if (std::exchange(last_summary_, summary) != summary) {
      const std::string line = as_status_line(snapshot.report);
      log(line);
      manager_.notify("STATUS=" + printable(line));
    }
    for (const Finding& finding : snapshot.report.findings) {
      const bool is_about_daemon = finding.code == Code::untrusted_folder || finding.code == Code::file_unwritable;
      if (is_about_daemon && !has(warned_, finding.message)) log(warned_.emplace_back(finding.message));
    }
  }

  void withdraw_labels() const {
    if (options_.labels_file) remove_if_file(*options_.labels_file);
  }

 private:
  // Labels expire unless they are rewritten, so those of a killed daemon do not last long.
  void update_labels(const Snapshot& snapshot) {
    if (!options_.labels_file || !snapshot.state().is_ready) {
      withdraw_labels();
      labelled_proof_.reset();
      return;
    }
    // Do not write after every scan: in a watched directory, each write would trigger another scan.
    const auto now = std::chrono::steady_clock::now();
    if (labelled_proof_ == snapshot.state().proofs && now - labelled_at_ < options_.schedule.poll / 2) return;
    const auto lifetime =
        std::chrono::ceil<std::chrono::seconds>((3 * options_.schedule.poll) + std::chrono::minutes(2));
    try {
      write_file(*options_.labels_file, as_labels(snapshot.report, std::chrono::system_clock::now() + lifetime));
      labelled_proof_ = snapshot.state().proofs;
      labelled_at_ = now;
    } catch (const Stop& stop) {
      log(stop.finding().message + " " + stop.finding().evidence);
    }
  }

  const ServiceManager& manager_;
  const ServeOptions& options_;
  std::string last_summary_;
  Strings warned_;
  std::optional<std::uint64_t> labelled_proof_;
  std::chrono::steady_clock::time_point labelled_at_;
};

void require_labels_file(const Files& files, const Path& file) {
  // Toolchain files start with the same mark, and labels go on with their time of expiry.
  const std::string top = files.read(file, 0, 256).value_or("");
  if (exists(files, file) && top != generated_mark &&
      !top.starts_with(fmt::format("{}\n# +expiry-time=", generated_mark))) {
    throw Stop({Code::usage, fmt::format("{} is not a file that `--labels` wrote.", file), "",
                "Name a new file with `--labels`."});
  }
  write_file(file, generated_mark);  // fail now, not after the proof, if the directory is not writable
}

}  // namespace

void serve(const Context& context, const ProofRequest& request, const ServeOptions& options) {
  keep_memory_small();
  Host host = context.host;
  const ServiceManager manager(host.environment);
  const Context quiet{host, context.cache, [](const std::string&) {}};
  require_token_off_loopback(host, options);
  require_trusted_cache(context.cache);
  // Fail at startup on a bad config or bundle. A later mistake only clears readiness.
  load_config(host, request.invocation);
  if (request.bundle) read_bundle(host, *request.bundle);
  const StateDir state_dir(quiet, options.state_dir);

  std::mutex access_mutex;
  auto access = std::make_shared<const Access>(access_of(host, options));
  Server server(options.addresses);
  if (options.labels_file) require_labels_file(host.files, *options.labels_file);
  for (const Address& address : server.addresses()) log("listening at " + address.text());
  log("keeping its state in " + state_dir.path().text());

  StatusPublisher publisher(manager, options);
  std::atomic<int> status = EXIT_SUCCESS;
  // Registered before any child starts, so it runs after all children have been killed.
  const OnInterrupt shut_down([&] {
    manager.notify("STOPPING=1");
    publisher.withdraw_labels();
    server.remove_sockets();
    log("stopped");
    std::_Exit(status);
  });
  Monitor monitor(quiet, request, options.schedule, state_dir,
                  [&](const Snapshot& snapshot) { publisher.publish(snapshot); });
  on_hangup([&] {
    log("reading the configuration again");
    try {
      const auto fresh = std::make_shared<const Access>(access_of(host, options));
      const std::scoped_lock lock(access_mutex);
      access = fresh;
    } catch (const Stop& stop) {
      log(stop.finding().message + " The old token stays.");
    }
    monitor.reload();
  });
  monitor.start();

  manager.notify("READY=1");
  if (const auto period = manager.watchdog_period()) server.every(*period, [&] { manager.notify("WATCHDOG=1"); });
  server.every(Seconds(1), [&] {
    try {
      for (const Address& address : server.restore_sockets()) log("listening again at " + address.text());
    } catch (const Stop& stop) {  // a daemon that nobody can reach would still take the GPUs for its proofs
      log(fmt::format("{} ({})", stop.finding().message, stop.finding().evidence));
      status = static_cast<int>(stop.finding().exit);
      OnInterrupt::run_all();
    }
  });
  const auto current_access = [&] {
    const std::scoped_lock lock(access_mutex);
    return access;
  };
  const auto answer = [&](const HttpRequest& asked) {
    return Routes{host, *current_access(), monitor.snapshot(), monitor}.answer(asked);
  };
  server.run(answer, is_answered_at_once);
}

}  // namespace kitprobe
