#include "probe/cli/command_line.h"

#include <CLI/CLI.hpp>

#include "probe/cli/misspelling.h"
#include "probe/commands/help.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::string_view how_to_exec = "Write the command after `--`, as in `kitprobe exec -- make`.";

void add_flags(CLI::App& app, const Flags& flags) {
  for (const Flag& flag : flags) {
    const std::string names = flag.letter.empty() ? flag.name : flag.letter + "," + flag.name;
    CLI::Option* option = flag.value.empty()
                              ? app.add_flag(names)->disable_flag_override()
                              : app.add_option(names)->type_name(flag.value)->expected(1)->allow_extra_args(false);
    option->multi_option_policy(flag.repeats ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
  }
  for (const Flag& flag : flags) {
    for (const std::string& other : flag.excludes) app.get_option(flag.name)->excludes(other);
  }
}

void add_operand(CLI::App& app, const Flag& operand) {
  if (operand.name.empty()) return;
  CLI::Option* option = app.add_option(operand.name);
  if (operand.repeats) option->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
}

const CommandSpec* command_given(const CLI::App& app, const std::vector<CommandSpec>& commands) {
  return first_where(commands, [&](const CommandSpec& one) { return app.got_subcommand(one.name); });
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

Finding usage_error(const CLI::App& app, const CLI::ParseError& error, const std::vector<CommandSpec>& commands) {
  const CommandSpec* command = command_given(app, commands);
  std::string fix = fmt::format("See `kitprobe {}--help`.", command == nullptr ? "" : command->name + " ");
  const Strings unexpected = app.remaining(true);
  if (const auto suggestion = unexpected.empty() ? std::nullopt : suggestion_for(unexpected.front(), command))
    fix = *suggestion + " " + fix;
  return {Code::usage, std::string(trim(error.what())) + ".", "", fix};
}

// `kitprobe help setup` is `kitprobe setup --help`.
Strings with_help_as_flag(Strings words, const std::vector<CommandSpec>& commands) {
  if (words.empty() || words.front() != "help") return words;
  words.erase(words.begin());
  // A misspelt command is left to fail, so that the right one is suggested.
  if (words.empty() || words.front().starts_with('-') || words.front() == "help" ||
      has(map_to(commands, &CommandSpec::name), words.front()))
    words.insert(std::ranges::find(words, "--"), "--help");
  return words;
}

}  // namespace

bool is_exec(const Strings& words) {
  const Strings names = map_to(all_commands(), &CommandSpec::name);
  const std::string* command = first_where(words, [&](const std::string& word) { return has(names, word); });
  return command != nullptr && *command == "exec";
}

CommandLine parse_command_line(const Strings& typed) {
  const std::vector<CommandSpec>& commands = all_commands();
  const Strings words = with_help_as_flag(typed, commands);
  CLI::App app("", "kitprobe");
  app.set_version_flag("--version", "kitprobe " KITPROBE_VERSION);
  app.require_subcommand(0, 1);
  const Flags common = common_flags();
  add_flags(app, common);
  for (const CommandSpec& command : commands) {
    CLI::App& sub = *app.add_subcommand(command.name);
    if (!has(words, command.name)) continue;  // adding every command's flags takes as long as a warm scan
    add_operand(sub, command.operand);
    add_flags(sub, command.flags);
    add_flags(sub, common);
  }

  const auto own_end = is_exec(words) ? std::ranges::find(words, "--") : words.end();
  try {
    app.parse(Strings(std::make_reverse_iterator(own_end), words.rend()));
  } catch (const CLI::CallForVersion& version) {
    return {.help = std::string(version.what()) + "\n"};
  } catch (const CLI::Success&) {
    const CommandSpec* command = command_given(app, commands);
    return {.help = command != nullptr ? help_of(*command) : help_of_program()};
  } catch (const CLI::ParseError& error) {
    Finding finding = usage_error(app, error, commands);
    if (is_exec(words) && own_end == words.end()) finding.fix = how_to_exec;
    throw Stop(finding);
  }

  CommandLine line{.command = commands.front()};
  collect(app, common, line.arguments);
  for (const CommandSpec& command : commands) {
    const CLI::App& sub = *app.get_subcommand(command.name);
    if (!sub.parsed()) continue;
    line.command = command;
    collect(sub, common, line.arguments);
    collect(sub, command.flags, line.arguments);
    if (!command.operand.name.empty()) collect(sub, {command.operand}, line.arguments);
  }
  if (own_end != words.end()) line.command_to_run.assign(own_end + 1, words.end());
  if (line.command.runs_command && line.command_to_run.empty())
    throw Stop({Code::usage, "`exec` has no command.", "", std::string(how_to_exec)});
  return line;
}

}  // namespace kitprobe
