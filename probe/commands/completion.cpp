// `completion`, which generates the shell completions from the list of commands.

#include "probe/commands/command.h"
#include "probe/report/lines.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

Flags all_flags_of(const CommandSpec& command) {
  Flags flags = command.flags;
  append(flags, common_flags());
  flags.push_back({"--help", "", "Print this command's flags"});
  return flags;
}

std::string bash_case(const CommandSpec& command) {
  Strings names;
  std::string values;
  for (const Flag& flag : all_flags_of(command)) {
    names.push_back(flag.name);
    if (!flag.choices.empty())
      values += fmt::format("      [[ $3 != {} ]] || words='{}'\n", flag.name, join(flag.choices, " "));
  }
  const std::string operands =
      command.operand.choices.empty() ? "" : fmt::format("      words='{}'\n", join(command.operand.choices, " "));
  return fmt::format("    {})\n{}      [[ $2 != -* ]] || words='{}'\n{}      ;;\n", command.name, operands,
                     join(names, " "), values);
}

// When the function offers no words, bash completes file names.
std::string for_bash(const std::vector<CommandSpec>& commands) {
  return fmt::format(R"(_kitprobe() {{
  local words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  ((COMP_CWORD > 1)) || words='{} --help --version'
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *' -- '* ]] || words=
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _kitprobe kitprobe
)",
                     join(map_to(commands, bash_case), ""), join(map_to(commands, &CommandSpec::name), " "));
}

std::string zsh_action(const Flag& flag) {
  return flag.choices.empty() ? "_files" : "(" + join(flag.choices, " ") + ")";
}

std::string zsh_spec(const Flag& flag) {
  const std::string help = replace_each(flag.help, {{":", "\\:"}, {"]", "\\]"}});
  const std::string value =
      flag.value.empty() ? "" : fmt::format(":{}:{}", replace_all(flag.value, ":", "\\:"), zsh_action(flag));
  return shell_quote(fmt::format("{}{}[{}]{}", flag.repeats ? "*" : "", flag.name, help, value));
}

std::string zsh_case(const CommandSpec& command) {
  Strings specs = map_to(all_flags_of(command), zsh_spec);
  if (!command.operand.name.empty())
    specs.push_back(shell_quote(fmt::format("*:{}:{}", command.operand.name, zsh_action(command.operand))));
  return fmt::format("    {}) _arguments -S \\\n      {} ;;\n", command.name, join(specs, " \\\n      "));
}

std::string for_zsh(const std::vector<CommandSpec>& commands) {
  const auto described = [](const CommandSpec& command) { return shell_quote(command.name + ":" + command.summary); };
  return fmt::format(R"(#compdef kitprobe
_kitprobe() {{
  local -a known=(
    {})
  if ((CURRENT == 2)); then
    _describe command known
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _kitprobe ]]; then _kitprobe "$@"; else compdef _kitprobe kitprobe; fi
)",
                     join(map_to(commands, described), "\n    "), join(map_to(commands, zsh_case), ""));
}

void print_completions(const Context&, const Arguments& arguments, Run& run) {
  const std::string shell = lowercase(trim(arguments.last("SHELL").value_or("")));
  if (shell != "bash" && shell != "zsh")
    throw Stop({Code::usage, fmt::format("There are no completions for \"{}\".", shell), "", "Write bash or zsh."});
  run.details = PageDetails{shell == "bash" ? for_bash(all_commands()) : for_zsh(all_commands())};
}

}  // namespace

CommandSpec completion_command() {
  return {.name = "completion",
          .use = Use::help,
          .summary = "Print completions for bash or zsh",
          .examples = "source <(kitprobe completion bash)",
          .run = print_completions,
          .operand = {.name = "SHELL", .help = "bash or zsh", .choices = {"bash", "zsh"}}};
}

}  // namespace kitprobe
