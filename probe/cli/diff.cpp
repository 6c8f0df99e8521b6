#include "probe/cli/flags.h"
#include "toolchains/base/lists.h"

namespace kitprobe {

CommandSpec diff_command() {
  return {.name = "diff",
          .summary = "Compare saved reports by meaning, and show what sets the odd machines apart",
          .examples = "kitprobe diff before.json after.json\nkitprobe diff reports/ --html fleet.html",
          .flags = {{"--tolerance", "PERCENT", "How far a rate may be from the usual one (default: 10)"}},
          .run =
              [](const Context& context, const Arguments& arguments, Report& report) {
                const Paths reports =
                    map_to(arguments.all("REPORT"), [](const std::string& text) { return Path(text); });
                diff(context, reports, number_of(arguments, "--tolerance", default_tolerance, 100.0), report);
              },
          .operand = {.name = "REPORT", .help = "What --json printed, or a folder of such files", .repeats = true}};
}

}  // namespace kitprobe
