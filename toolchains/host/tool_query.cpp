#include "toolchains/host/tool_query.h"

#include <algorithm>

#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

Command command_for(const ToolQuery& query) {
  return {.program = query.program, .arguments = query.arguments, .input = query.input};
}

}  // namespace

Outcome query_tool(const Host& host, const ToolQuery& query) {
  Command command = command_for(query);
  command.deadline = host.deadline;
  command.environment = host.environment;
  command.environment.set("LC_ALL", "C");
  for (const std::string& name : query.hidden_variables) command.environment.unset(name);
  const auto run = [&] {
    Outcome outcome = host.processes.run(command);
    if (outcome.succeeded() && query.condense) outcome.out = query.condense(outcome.out);
    return outcome;
  };
  if (is_script(host.files, query.program)) return run();

  // The program's stamp is taken before it runs, so an answer is never filed under a newer program than gave it.
  Strings key{command.text(), query.input, stamp_of(host.files, query.program),
              host.environment.get("LD_LIBRARY_PATH")};
  for (const std::string& name : query.variables) key.push_back(host.environment.get(name));
  const std::string filed_under = join(key, "\n");
  if (auto cached = host.tool_cache.look_up(filed_under)) return std::move(*cached);

  Outcome outcome = run();
  if (outcome.succeeded()) {
    host.tool_cache.store(filed_under, outcome, query.dependencies ? query.dependencies(outcome) : Paths());
  }
  return outcome;
}

std::string cached_parse(const Host& host, std::string_view subject, const Paths& files,
                         const std::function<std::string()>& read) {
  std::string key(subject);
  for (const Path& file : files) key += fmt::format("\n{}\n{}", file, stamp_of(host.files, file));
  if (auto cached = host.tool_cache.look_up(key)) return std::move(cached->out);
  const Outcome parsed{.out = read()};
  host.tool_cache.store(key, parsed, {});
  return parsed.out;
}

std::string describe_outcome(const ToolQuery& query, const Outcome& outcome) {
  const auto errors = lines_of(trim(outcome.err));
  const std::string said = excerpt(errors.empty() ? outcome.out : errors.back());
  return fmt::format("`{}` {}{}{}", command_for(query).text(), outcome.ending_text(), said.empty() ? "" : ": ", said);
}

Version version_in_program(const Files& files, const Path& program, const Version& known) {
  if (known.empty() || known.size() >= 3) return known;
  Version newest = known;
  // A linker may store "3.25.1" as the end of another text. One number alone is too common to be sought that way.
  for (const std::string& lead : known.size() == 2 ? Strings{""} : Strings{std::string(1, '\0'), " "}) {
    search_file(files, program, lead + known.text() + ".", [&](std::string_view rest) {
      const auto version = Version::parse(known.text() + "." +
                                          std::string(rest.substr(0, rest.find_first_of(std::string_view("\0\n", 2)))));
      if (version && version->size() == 3 && *version >= newest) newest = *version;
      return false;
    });
  }
  return newest;
}

}  // namespace kitprobe
