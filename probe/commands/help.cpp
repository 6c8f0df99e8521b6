#include "probe/commands/help.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

std::string help_lines_of(const Flags& flags) {
  std::string text;
  for (const auto& [topic, members] : flags_by_topic(flags)) {
    text += fmt::format("\n{}:\n", topic);
    for (const Flag& flag : members) text += fmt::format("  {:<24}  {}\n", spelling_of(flag), flag.help);
  }
  return text;
}

Flag help_flag() {
  return {.name = "--help", .help = "Print this help", .letter = "-h", .topic = "Help"};
}

}  // namespace

std::vector<Group<CommandSpec>> commands_by_use() {
  std::vector<Group<CommandSpec>> groups{{"Set up a project"},
                                         {"Build with a kit"},
                                         {"Validate a machine or an image"},
                                         {"Watch a machine"},
                                         {"Get help"}};
  for (const CommandSpec& command : all_commands())
    groups.at(static_cast<std::size_t>(command.use)).items.push_back(command);
  return groups;
}

std::vector<Group<Flag>> flags_by_topic(const Flags& flags) {
  std::vector<Group<Flag>> groups;
  for (const Flag& flag : flags) {
    const std::string_view topic = flag.topic.empty() ? "Flags" : flag.topic;
    auto group = std::ranges::find(groups, topic, &Group<Flag>::heading);
    if (group == groups.end()) group = groups.insert(group, {topic});
    group->items.push_back(flag);
  }
  return groups;
}

std::string usage_of(const CommandSpec& command) {
  const Flag& operand = command.operand;
  return fmt::format("kitprobe {}{} [FLAGS]{}", command.name,
                     operand.name.empty() ? "" : fmt::format(" [{}{}]", operand.name, operand.repeats ? "..." : ""),
                     command.runs_command ? " -- COMMAND" : "");
}

std::string spelling_of(const Flag& flag) {
  return (flag.letter.empty() ? "" : flag.letter + ", ") + flag.name + (flag.value.empty() ? "" : " " + flag.value);
}

std::string help_of_program() {
  std::string text = fmt::format("{}\n\nUsage: kitprobe [COMMAND] [FLAGS]\n", program_summary);
  for (const auto& [use, commands] : commands_by_use()) {
    text += fmt::format("\n{}:\n", use);
    for (const CommandSpec& command : commands) text += fmt::format("  {:<10}  {}\n", command.name, command.summary);
  }
  Flags flags = common_flags();
  append(flags, {help_flag(), {.name = "--version", .help = "Print the version", .topic = "Help"}});
  return text + help_lines_of(flags) +
         "\nIn a CMake project, start with `kitprobe setup`. With no command, kitprobe runs `scan`.\n"
         "`kitprobe help COMMAND` lists a command's flags.\n";
}

std::string help_of(const CommandSpec& command) {
  Flags flags = command.flags;
  append(flags, common_flags());
  flags.push_back(help_flag());
  const Flag& operand = command.operand;
  return fmt::format("{}.\n\nUsage: {}\n{}{}\nExamples:\n  {}\n", command.summary, usage_of(command),
                     operand.name.empty() ? "" : fmt::format("  {:<24}  {}\n", operand.name, operand.help),
                     help_lines_of(flags), replace_all(command.examples, "\n", "\n  "));
}

}  // namespace kitprobe
