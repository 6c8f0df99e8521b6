#include "probe/cli/flags.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

void run(const Context& context, const Arguments& arguments, Report& report) {
  const Host& host = context.host;
  const auto root = arguments.last("--root");
  if (!root) {
    scan(context, invocation_of(host, arguments), report);
    return;
  }
  if (root->empty() || arguments.has("DIR"))
    throw Stop({Code::usage, "`--root` takes one folder, and no project's.", "", "Write `kitprobe scan --root DIR`."});
  Invocation invocation{.search =
                            map_to(arguments.all("--search"), [](const std::string& text) { return Path(text); })};
  if (const auto file = arguments.last("--config")) invocation.config_file = host.path(*file);
  scan_image(context, host.path(*root), invocation, report);
}

}  // namespace

CommandSpec scan_command() {
  return {.name = "scan",
          .summary = "List the toolkits, compilers, build tools and GPUs of this machine, and what is wrong with them",
          .examples = "kitprobe scan --search /opt/toolchains\nkitprobe scan --root /mnt/image --config kitprobe.json",
          .flags = {{"--config", "FILE", "Hold the inventory against the requirements in FILE"},
                    gpu_flag(),
                    {.name = "--root",
                     .value = "DIR",
                     .help = "Read the image that is unpacked or mounted at DIR, and run nothing in it",
                     .excludes = {"--gpu"}}},
          .run = run,
          .only_looks = true};
}

}  // namespace kitprobe
