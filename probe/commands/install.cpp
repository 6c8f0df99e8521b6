#include "probe/commands/command.h"
#include "probe/pipeline/choose.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

using Action = InstallEvent::Action;

void remove_installs(const Context& context, const Path& dir, const Strings& names, Run& run) {
  const Host& host = context.host;
  const std::vector<Install> installs = installs_in(host.files, dir);
  const auto install_named = [&](const std::string& name) {
    const Install* found = first_where(installs, [&](const Install& one) {
      return one.dir == (dir / lowercase(trim(name))).normal() || one.dir == host.path(name);
    });
    if (found != nullptr) return *found;
    throw Stop({Code::usage, fmt::format("kitprobe has installed nothing named \"{}\" in {}.", name, dir),
                installs.empty() ? "" : "it has " + join(map_to(installs, &Install::name), ", "),
                "`kitprobe install --list` lists the names."});
  };
  const std::vector<Install> named = map_to(names, install_named);
  const InstallStore store(host, dir, context.progress);
  for (const Install& install : named) {
    if (!exists(host.files, install.dir)) continue;  // it was named twice
    const std::uint64_t bytes = tree_size(install.dir);
    store.remove(install);
    run.installs.push_back({.action = Action::removed, .install = install, .disk_bytes = bytes});
  }
}

void install_and_prove(const Context& context, const Arguments& arguments, Run& run) {
  const Host& host = context.host;
  Invocation invocation = invocation_of(host, arguments);
  const InstallOptions options = install_options_of(host, arguments, invocation);
  Project project = open_project(host, invocation);
  project.plan_presets(host);
  run.config = project.config;
  run.add(project.findings);
  const auto proof = options.is_dry_run ? std::nullopt : std::optional(ProofOptions());
  if (!find_working_kits(context, project, {.proof = proof, .install = options}, run) || options.is_dry_run) return;

  auto& details = std::get<InstallDetails>(run.details);
  if (options.saves) {
    details.files = plan_saving_packages(host, options, run);
    const DirectoryLock lock(invocation.dir);
    apply_changes(host.files, details.files, [] {});
  }
  details.next = "kitprobe setup" + project.config.kit_arguments;
}

void run_install(const Context& context, const Arguments& arguments, Run& run) {
  if (!arguments.has("--list") && !arguments.has("--remove")) return install_and_prove(context, arguments, run);
  const Host& host = context.host;
  const Path dir = install_dir_of(host, arguments);
  if (arguments.has("DIR") || invocation_of(host, arguments).flags.requirements.constrains_kit()) {
    throw Stop({Code::usage, "`--list` and `--remove` take neither a project nor requirements.", "",
                "Name the directory of installs with `--prefix`."});
  }
  if (arguments.has("--remove")) return remove_installs(context, dir, arguments.all("--remove"), run);
  std::get<InstallDetails>(run.details).listed_dir = dir;
  for (const Install& install : installs_in(host.files, dir))
    run.installs.push_back({.action = Action::listed, .install = install, .disk_bytes = tree_size(install.dir)});
}

}  // namespace

CommandSpec install_command() {
  const Flags flags{
      prefix_flag(),
      {"--dry-run", "", "Show the packages and their size, and install nothing"},
      {.name = "--save", .help = "Also write the exact packages to kitprobe-packages.json", .excludes = {"--dry-run"}},
      {.name = "--list", .help = "List what kitprobe has installed", .excludes = {"--dry-run", "--save"}},
      {.name = "--remove",
       .value = "NAME",
       .help = "Remove an install that --list shows",
       .repeats = true,
       .excludes = {"--dry-run", "--save", "--list"}}};
  return {.name = "install",
          .use = Use::project,
          .summary = "Install a missing toolkit, compiler or library, without root",
          .examples = "kitprobe install\nkitprobe install --cuda 12.4 --with cublas --dry-run",
          .flags = with_requirement_flags(flags),
          .run = run_install,
          .details = InstallDetails()};
}

}  // namespace kitprobe
