#include "toolchains/host/ask.h"

#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

Command command_for(const Question& question) {
  return {.program = question.program, .arguments = question.arguments, .input = question.input};
}

}  // namespace

Outcome ask(const Host& host, const Question& question) {
  Command command = command_for(question);
  command.deadline = host.deadline;
  command.environment = host.environment;
  command.environment.set("LC_ALL", "C");
  for (const std::string& name : question.hidden_variables) command.environment.unset(name);
  const auto run = [&] {
    Outcome outcome = host.processes.run(command);
    if (outcome.succeeded() && question.condense) outcome.out = question.condense(outcome.out);
    return outcome;
  };
  if (is_script(host.files, question.program)) return run();

  // The program's stamp is taken before it runs, so an answer is never filed under a newer program than gave it.
  Strings key{command.text(), question.input, stamp_of(host.files, question.program),
              host.environment.get("LD_LIBRARY_PATH")};
  for (const std::string& name : question.variables) key.push_back(host.environment.get(name));
  const std::string filed_under = join(key, "\n");
  if (auto recalled = host.facts.recall(filed_under)) return std::move(*recalled);

  Outcome outcome = run();
  if (outcome.succeeded()) {
    host.facts.remember(filed_under, outcome, question.witnesses ? question.witnesses(outcome) : Paths());
  }
  return outcome;
}

std::string cached_parse(const Host& host, std::string_view subject, const Paths& files,
                         const std::function<std::string()>& read) {
  std::string key(subject);
  for (const Path& file : files) key += fmt::format("\n{}\n{}", file, stamp_of(host.files, file));
  if (auto recalled = host.facts.recall(key)) return std::move(recalled->out);
  const Outcome parsed{.out = read()};
  host.facts.remember(key, parsed, {});
  return parsed.out;
}

std::string account_of(const Question& question, const Outcome& outcome) {
  const auto errors = lines_of(trim(outcome.err));
  const std::string said = excerpt(errors.empty() ? outcome.out : errors.back());
  return fmt::format("`{}` {}{}{}", command_for(question).text(), outcome.ending_text(), said.empty() ? "" : ": ",
                     said);
}

}  // namespace kitprobe
