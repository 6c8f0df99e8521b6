#include "probe/install/installer.h"

#include <map>
#include <span>

#include "toolchains/base/format.h"
#include "toolchains/base/stopwatch.h"

namespace kitprobe {
namespace {

bool mentions_any(std::string_view output, std::initializer_list<std::string_view> phrases) {
  const std::string lower = lowercase(output);
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return contains(lower, phrase); });
}

}  // namespace

Command installer_command(const Host& host, const Path& program, Strings arguments) {
  // The installers give up on a silent server by themselves, and print nothing during a long download.
  constexpr int probes_in_an_hour = 180;
  return {.program = program,
          .arguments = std::move(arguments),
          .environment = host.environment,
          .deadline = host.deadline * probes_in_an_hour,
          .output_renews_deadline = true,
          .output_limit = std::size_t{64} << 20U};
}

Outcome run_with_progress(const Host& host, Command command, const std::function<Paths()>& downloads,
                          const DownloadProgress& progress) {
  std::map<std::string, std::uint64_t> largest;  // a file that is done may be moved away
  Stopwatch since_shown;
  command.should_stop = [&] {
    if (since_shown.seconds() < 0.25) return false;
    since_shown = {};
    for (const Path& file : downloads()) {
      std::uint64_t& size = largest[std::string(before(file.name(), ".partial"))];
      size = std::max(size, host.files.info(file).value_or(FileInfo()).size);
    }
    std::uint64_t total = 0;
    for (const auto& [name, size] : largest) total += size;
    progress(total);
    return false;
  };
  progress(0);
  return host.processes.run(command);
}

std::string last_lines(std::string_view output) {
  constexpr std::size_t most = 8;
  Strings lines;
  for (const std::string_view line : lines_of(output)) {
    if (!trim(line).empty()) add_once(lines, excerpt(trim(line)));
  }
  const auto last = std::span(lines).last(std::min(most, lines.size()));
  return join(Strings(last.begin(), last.end()), "\n");
}

void refuse_to_go_on(const std::string& installer, const Outcome& outcome, std::string_view output) {
  // mamba follows every error with the same advice.
  const std::string evidence =
      fmt::format("it {}\n{}", outcome.ending_text(), last_lines(before(output, "If you run into this error")));
  if (mentions_any(output, {"no space left", "quota exceeded", "not enough space", "writing output to destination",
                            "libmamba write failed"})) {
    throw Stop(
        {Code::disk_full, fmt::format("A disk filled up under {}, so nothing was installed.", installer), evidence,
         fmt::format("Free some space, or move the installs with `--prefix` and the cache of {} with its own settings.",
                     installer)});
  }
  if (mentions_any(output, {"download error", "download failed", "transfer finalized", "http error", "httperror",
                            "connection", "timed out", "proxy", "certificate", "repodata.json", "checksum", "sha256",
                            "do not match the hashes", "versions: none"})) {
    throw Stop(
        {Code::download_failed, fmt::format("{} could not download, so nothing was installed.", installer), evidence,
         fmt::format("Check the network, and the mirror, proxy and certificates that {} is set up with.", installer)});
  }
  throw Stop(general_finding(Code::install_failed, evidence).saying(installer + " failed, so nothing was installed."));
}

}  // namespace kitprobe
