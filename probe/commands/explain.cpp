#include "probe/commands/commands.h"
#include "probe/diagnose/local_cause.h"
#include "probe/diagnose/logs.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {

void explain_log(const Context& context, const Invocation& invocation, const Path& file, bool is_from_elsewhere,
                 Report& report) {
  const Host& host = context.host;
  LogReader reader;
  // To the end, though the cause may be known early: the writer of a pipe would else be killed.
  read_stream(file, [&](std::string_view bytes) { reader.feed(bytes); });
  const LogDigest log = reader.finish();

  auto cause = cause_in(log);
  if (!cause) {
    conclude(report, {{Code::cause_unknown,
                       log.error.empty() ? "The log shows no error, and so not a known toolchain fault."
                                         : "The log's first error is not a known toolchain fault.",
                       log.error,
                       log.error.empty() ? "Give it the whole output, standard error too, as with `2>&1`."
                                         : std::string(facts_of(Code::cause_unknown).fix)}});
    return;
  }
  bool is_from_here = !is_from_elsewhere;
  if (is_from_here) {
    const Inventory& inventory = report.inventory.emplace(discover(host, {.folders = invocation.search}));
    is_from_here = could_be_from(host, inventory, log.facts);
    if (is_from_here) cause = local_cause_in(host, inventory, log);
  }
  Finding finding = cause.value_or(Finding());
  if (!is_from_here && !is_from_elsewhere)
    finding.evidence += "\nThe log names tools that this machine does not have, so it was read by itself.";
  report.findings = {finding};  // which is the answer, and no failure of this command
}

}  // namespace kitprobe
