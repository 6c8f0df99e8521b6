#include "probe/commands/command.h"
#include "probe/pipeline/explanation.h"
#include "probe/report/formats.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

void explain_log(const Context& context, const Invocation& invocation, const Path& file, bool is_from_elsewhere,
                 Run& run) {
  LogReader reader;
  // Read to the end even if the cause is known early, or SIGPIPE would kill the writer of a pipe.
  read_stream(file, [&](std::string_view bytes) { reader.feed(bytes); });
  run.add(explanation_of(context.host, {.dirs = invocation.search}, reader.finish(), is_from_elsewhere, run));
  run.config.goal = Goal::explain;
}

void run_explain(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  const std::string word = arguments.last("LOG").value_or("-");
  const bool is_file = word != "-" && exists(host.files, host.path(word));
  const auto code = code_named(replace_all(lowercase(trim(word)), "_", "-"));
  if (arguments.has("--all")) {
    run.details = PageDetails{page_of_all_findings()};
  } else if (code && !is_file) {
    run.details = PageDetails{page_of(*code)};
  } else if (word != "-" && !is_file) {
    const Strings codes = map_to(all_codes(), [](const CodeFacts& facts) { return std::string(facts.name); });
    throw Stop({Code::file_unreadable, fmt::format("\"{}\" is neither a file nor a finding's code.", word), "",
                fmt::format("Correct it; the nearest code is {}.", nearest_word(word, codes))});
  } else if (!arguments.has("LOG") && is_terminal(stdin)) {
    throw Stop({Code::usage, "`explain` needs a log or a code.", "",
                "Write `kitprobe explain build.log`, or `make 2>&1 | kitprobe explain`."});
  } else {
    explain_log(context, invocation_of(host, arguments), is_file ? host.path(word) : Path(),
                arguments.has("--elsewhere"), run);
  }
}

}  // namespace

CommandSpec explain_command() {
  return {.name = "explain",
          .use = Use::build,
          .summary = "Find the cause and the fix in a failed build's log",
          .examples =
              "cmake --build build 2>&1 | kitprobe explain\nkitprobe explain --elsewhere runner.log\nkitprobe explain "
              "driver-stub",
          .flags = {{"--elsewhere", "", "The log is from another machine, so ignore this one's tools"},
                    {"--all", "", "Print every finding, as Markdown"}},
          .run = run_explain,
          .operand = {.name = "LOG", .help = "A file, - for standard input, or a finding's code"}};
}

}  // namespace kitprobe
