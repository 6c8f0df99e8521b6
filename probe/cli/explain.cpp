#include "probe/cli/flags.h"
#include "probe/report/findings_page.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

Strings code_names() {
  return map_to(all_codes(), [](const CodeFacts& facts) { return std::string(facts.name); });
}

void run(const Context& context, const Arguments& arguments, Report& report) {
  const Host& host = context.host;
  const std::string word = arguments.last("LOG").value_or("-");
  const bool is_file = word != "-" && exists(host.files, host.path(word));
  const auto code = code_named(replace_all(lowercase(trim(word)), "_", "-"));
  if (arguments.has("--all")) {
    report.output = page_of_all_findings();
  } else if (code && !is_file) {
    report.output = page_of(*code);
  } else if (word != "-" && !is_file) {
    throw Stop({Code::file_unreadable, fmt::format("\"{}\" is neither a file nor a finding's code.", word), "",
                fmt::format("Correct it; the nearest code is {}.", nearest_word(word, code_names()))});
  } else if (!arguments.has("LOG") && is_terminal(stdin)) {
    throw Stop({Code::usage, "`explain` needs a log or a code.", "",
                "Write `kitprobe explain build.log`, or `make 2>&1 | kitprobe explain`."});
  } else {
    explain_log(context, invocation_of(host, arguments), is_file ? host.path(word) : Path(),
                arguments.has("--elsewhere"), report);
  }
}

}  // namespace

CommandSpec explain_command() {
  return {.name = "explain",
          .summary = "Name the cause and the fix for a failed build's log, or describe a finding",
          .examples =
              "cmake --build build 2>&1 | kitprobe explain\nkitprobe explain --elsewhere runner.log\nkitprobe explain "
              "driver-stub",
          .flags = {{"--elsewhere", "", "The log is another machine's, so do not look at this one"},
                    {"--all", "", "Print every finding, as Markdown"}},
          .run = run,
          .operand = {.name = "LOG", .help = "A file, - for standard input, or a finding's code"}};
}

}  // namespace kitprobe
