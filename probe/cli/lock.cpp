#include "probe/cli/flags.h"

namespace kitprobe {

CommandSpec lock_command() {
  return {.name = "lock",
          .summary = "Prove this machine's kits, and print a kitprobe.json that asks for them",
          .examples = "kitprobe lock > kitprobe.json\nkitprobe lock --cuda 12 --no-validate",
          .flags = with_requirement_flags({{"--no-validate", "", "List the kits without proving them"}}),
          .run =
              [](const Context& context, const Arguments& arguments, Report& report) {
                lock(context, invocation_of(context.host, arguments), arguments.has("--no-validate"), report);
              },
          .operand = {}};
}

}  // namespace kitprobe
