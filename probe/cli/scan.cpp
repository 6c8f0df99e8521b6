#include "probe/cli/flags.h"

namespace kitprobe {

CommandSpec scan_command() {
  return {.name = "scan",
          .summary = "List the toolkits, compilers, build tools and GPUs of this machine",
          .examples = "kitprobe scan --search /opt/toolchains\nkitprobe scan --config image.json --json",
          .flags = {config_flag()},
          .run = [](const Context& context, const Arguments& arguments, Report& report) {
            scan(context, invocation_of(context.host, arguments), report);
          }};
}

}  // namespace kitprobe
