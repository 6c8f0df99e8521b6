// The man page, from the definition of the commands.

#include "probe/commands/command.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

std::string roff(const std::string& text) {
  std::string escaped = text;
  for (const auto& [letter, code] : {std::pair("\\", "\\e"), {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}}) {
    escaped = replace_all(std::move(escaped), letter, code);
  }
  return "\\&" + replace_all(escaped, "\n", "\n\\&");  // a line that starts with a dot is no request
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
  return page + ".SH ENVIRONMENT\n" + entry("KITPROBE_SEARCH_PATH", "", "Folders as for --search.") +
         entry("KITPROBE_CACHE_DIR", "", "The cache (default: ~/.cache/kitprobe).") +
         entry("KITPROBE_CACHE_LIMIT_MB", "", "Its size limit (default: 1024).") +
         entry("KITPROBE_SOCKET", "", "The Unix socket of serve and status.") + entry("NO_COLOR", "", "No colour.");
}

}  // namespace

CommandSpec manual_command() {
  return {.name = "manual",
          .summary = "Print the man page",
          .examples = "kitprobe manual | man -l -",
          .run = [](const Context&, const Arguments&, Run& run) { run.details = PageDetails{man_page()}; },
          .operand = {}};
}

}  // namespace kitprobe
