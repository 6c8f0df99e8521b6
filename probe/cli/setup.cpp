#include "probe/cli/flags.h"

namespace kitprobe {

CommandSpec setup_command() {
  const Flags flags{
      {"--all", "", "Write presets for every kit that passes"},
      {.name = "-D", .value = "NAME=VALUE", .help = "A cache variable for every preset", .repeats = true},
      {.name = "--inherit", .value = "PRESET", .help = "A preset of the project's to inherit", .repeats = true},
      {"--build-dir", "FOLDER", "A fixed build folder, from DIR"},
      {"--fresh", "", "Forget the kit, requirements and options of the last setup"},
      project_flag(),
      {.name = "--no-validate", .help = "Write the presets without proving them", .excludes = {"--project"}},
      {"--dry-run", "", "Print what would be written"},
      {.name = "--check", .help = "Write nothing, and exit 1 if anything would change", .excludes = {"--dry-run"}},
      {.name = "--remove",
       .help = "Take out all that kitprobe wrote",
       .excludes = {"--all", "-D", "--inherit", "--build-dir", "--project"}}};
  return {.name = "setup",
          .summary = "Choose a kit, prove it, and write its CMake presets into DIR",
          .examples = "kitprobe setup\nkitprobe setup --cuda 12.4 --compiler gcc@8 -D GGML_CUDA=ON --project",
          .flags = with_requirement_flags(flags),
          .run = [](const Context& context, const Arguments& arguments, Report& report) {
            const SetupOptions options{.all = arguments.has("--all"),
                                       .skips_proof = arguments.has("--no-validate"),
                                       .tries_project = arguments.has("--project"),
                                       .dry_run = arguments.has("--dry-run"),
                                       .checks = arguments.has("--check"),
                                       .removes = arguments.has("--remove")};
            setup(context, invocation_of(context.host, arguments), options, report);
          }};
}

}  // namespace kitprobe
