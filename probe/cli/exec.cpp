#include "probe/cli/flags.h"

namespace kitprobe {

CommandSpec exec_command() {
  return {.name = "exec",
          .summary = "Run the command behind -- in the kit's environment",
          .examples = "kitprobe exec -- make\nkitprobe exec --cuda 12.4 --compiler gcc@8 -- cmake -B build",
          .flags = with_requirement_flags({}),
          .run = [](const Context& context, const Arguments& arguments,
                    Report& report) { export_environment(context, invocation_of(context.host, arguments), report); },
          .only_looks = true,
          .hands_over = true};
}

}  // namespace kitprobe
