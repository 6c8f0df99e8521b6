#include "probe/cli/flags.h"

namespace kitprobe {

CommandSpec kits_command() {
  return {.name = "kits",
          .summary = "List every toolkit with every compiler, best first, and why a pair cannot work",
          .examples = "kitprobe kits\nkitprobe kits --cuda 12 --arch 90a -v",
          .flags = with_requirement_flags({}),
          .run =
              [](const Context& context, const Arguments& arguments, Report& report) {
                list_kits(context, invocation_of(context.host, arguments), arguments.has("--json"), report);
              },
          .only_looks = true};
}

}  // namespace kitprobe
