// `manual` and `completion`, which generate the man page and the shell completions from the list of commands.

#include "probe/commands/command.h"
#include "probe/report/lines.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// \& keeps roff from reading a line that starts with a dot as a request.
std::string roff(const std::string& text) {
  return "\\&" + replace_each(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"\n", "\n\\&"}});
}

std::string entry(const std::string& term, const std::string& value, const std::string& help) {
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(term), roff(value), roff(help));
}

std::string entries_of(const Flags& flags) {
  const auto entry_of = [](const Flag& flag) {
    return entry(flag.letter.empty() ? flag.name : flag.letter + ", " + flag.name, flag.value, flag.help);
  };
  return join(map_to(flags, entry_of), "");
}

std::string section_of(const CommandSpec& command) {
  const Strings requirements = map_to(with_requirement_flags({}), &Flag::name);
  Flags own = command.flags;
  const bool chooses = has(map_to(own, &Flag::name), "--cuda");
  if (chooses) std::erase_if(own, [&](const Flag& flag) { return has(requirements, flag.name); });
  const Flag& operand = command.operand;
  const std::string operands =
      operand.name.empty() ? "" : fmt::format(" [{}{}]", operand.name, operand.repeats ? "..." : "");
  return fmt::format(".SS {}\n{}.{}\n{}.PP\n.EX\n{}\n.EE\n",
                     roff("kitprobe " + command.name + operands + (command.runs_command ? " -- COMMAND" : "")),
                     roff(command.summary), chooses ? " It takes the requirements." : "", entries_of(own),
                     roff(command.examples));
}

std::string man_page() {
  std::string page = fmt::format(
      ".TH KITPROBE 1 \"\" \"kitprobe {}\"\n.SH NAME\nkitprobe \\- find, write and prove CUDA C++ toolchains\n"
      ".SH SYNOPSIS\n\\fBkitprobe\\fR [\\fICOMMAND\\fR] [\\fIFLAGS\\fR]\n.SH DESCRIPTION\n{}\n.SH COMMANDS\n",
      KITPROBE_VERSION, roff(std::string(program_summary)));
  page += join(map_to(all_commands(), section_of), "");
  page += ".SH REQUIREMENTS\n" + entries_of(with_requirement_flags({}));
  page += ".SH FLAGS OF EVERY COMMAND\n" + entries_of(common_flags());
  page += ".SH EXIT STATUS\n" + entry("0", "", "What was asked holds.") +
          entry("1", "", "Something is broken, or differs.") +
          entry("2", "", "Bad usage, or a file that cannot be read or written.") +
          entry("3", "", "The machine does not meet the requirements.") +
          entry("125", "", "exec failed before its command. Otherwise it exits as the command did.") +
          entry("126", "", "The command of exec cannot be run.") + entry("127", "", "It was not found.");
  return page + ".SH ENVIRONMENT\n" + entry("KITPROBE_SEARCH_PATH", "", "Directories as for --search.") +
         entry("KITPROBE_CACHE_DIR", "", "The cache (default: ~/.cache/kitprobe).") +
         entry("KITPROBE_CACHE_LIMIT_MB", "", "Its size limit (default: 1024).") +
         entry("KITPROBE_SOCKET", "", "The Unix socket of serve and status.") + entry("NO_COLOR", "", "No colour.");
}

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

CommandSpec manual_command() {
  return {.name = "manual",
          .summary = "Print the man page",
          .examples = "kitprobe manual | man -l -",
          .run = [](const Context&, const Arguments&, Run& run) { run.details = PageDetails{man_page()}; },
          .operand = {}};
}

CommandSpec completion_command() {
  return {.name = "completion",
          .summary = "Print the completions for a shell",
          .examples = "source <(kitprobe completion bash)",
          .run = print_completions,
          .operand = {.name = "SHELL", .help = "bash or zsh", .choices = {"bash", "zsh"}}};
}

}  // namespace kitprobe
