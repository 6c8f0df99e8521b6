#include "probe/cli/command_line.h"

#include <CLI/CLI.hpp>

#include "toolchains/host/format.h"
#include "toolchains/host/lists.h"

namespace kitprobe {
namespace {

void add_flags(CLI::App& app, const Flags& flags, const std::string& group) {
  for (const Flag& flag : flags) {
    const std::string names = flag.letter.empty() ? flag.name : flag.letter + "," + flag.name;
    CLI::Option* option = flag.value.empty()
                              ? app.add_flag(names)->disable_flag_override()
                              : app.add_option(names)->type_name(flag.value)->expected(1)->allow_extra_args(false);
    option->description(flag.help)->group(group);
    option->multi_option_policy(flag.repeats ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
    for (const std::string& other : flag.excludes) option->excludes(other);
  }
}

void collect(const CLI::App& app, const Flags& flags, Arguments& arguments) {
  for (const Flag& flag : flags) {
    const CLI::Option* option = app.get_option(flag.name);
    if (option->count() == 0) continue;
    Strings values = arguments.all(flag.name);
    append(values, option->results());
    arguments.add(flag.name, values);
  }
}

}  // namespace

CommandLine parse_command_line(const Strings& words) {
  const std::vector<CommandSpec> commands{scan_command(),     kits_command(),  setup_command(),
                                          validate_command(), serve_command(), status_command()};
  CLI::App app("Finds this machine's CUDA C++ toolchains, writes CMake presets, and proves them on the GPU.",
               "kitprobe");
  app.set_version_flag("--version", "kitprobe " KITPROBE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(28);
  app.get_formatter()->label("Excludes", "not with");
  add_flags(app, common_flags(), "On every command");
  for (const CommandSpec& command : commands) {
    CLI::App& sub = *app.add_subcommand(command.name, command.summary);
    if (command.takes_folder) sub.add_option("DIR")->description("The project's folder (default: the current one)");
    add_flags(sub, command.flags, "Options");
    add_flags(sub, common_flags(), "On every command");
    sub.footer("Examples:\n  " + replace_all(command.examples, "\n", "\n  "));
  }
  app.footer("With no command, it scans. In a CMake project, start with `kitprobe setup`.");

  try {
    app.parse(Strings(words.rbegin(), words.rend()));
  } catch (const CLI::CallForVersion& version) {
    return {.help = std::string(version.what()) + "\n"};
  } catch (const CLI::Success&) {
    return {.help = app.help()};
  } catch (const CLI::ParseError& error) {
    const auto named = app.get_subcommands();
    throw Stop({Code::usage, std::string(trim(error.what())) + ".", "",
                fmt::format("See `kitprobe {}--help`.", named.empty() ? "" : named[0]->get_name() + " ")});
  }

  CommandLine line{.command = commands.front()};
  collect(app, common_flags(), line.arguments);
  for (const CommandSpec& command : commands) {
    const CLI::App& sub = *app.get_subcommand(command.name);
    if (!sub.parsed()) continue;
    line.command = command;
    collect(sub, common_flags(), line.arguments);
    collect(sub, command.flags, line.arguments);
    if (command.takes_folder) collect(sub, {{.name = "DIR"}}, line.arguments);
  }
  return line;
}

}  // namespace kitprobe
