#include "probe/cli/flags.h"

namespace kitprobe {
namespace {

void run(const Context& context, const Arguments& arguments, Report& report) {
  const std::string folder = arguments.last("--output").value_or("");
  if (folder.empty()) throw Stop({Code::usage, "`bundle` needs a folder to write.", "", "Name one with `-o DIR`."});
  bundle(context, invocation_of(context.host, arguments), context.host.path(folder), report);
}

}  // namespace

CommandSpec bundle_command() {
  return {
      .name = "bundle",
      .summary = "Build the suite now, for `validate --bundle` to run where the GPU is",
      .examples =
          "kitprobe bundle -o /opt/kitprobe-bundle --arch 80,90\nkitprobe bundle -o bundle --level full --with cublas",
      .flags = with_requirement_flags(
          {{"--output", "DIR", "A new or empty folder, or an earlier bundle", "-o"}, level_flag()}),
      .run = run};
}

}  // namespace kitprobe
