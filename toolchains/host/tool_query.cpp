#include "toolchains/host/tool_query.h"

#include "toolchains/base/format.h"

namespace kitprobe {

Outcome query_tool(const Host& host, const ToolQuery& query) {
  Command command{.program = query.program,
                  .arguments = query.arguments,
                  .environment = host.environment,
                  .input = query.input,
                  .deadline = host.deadline};
  command.environment.set("LC_ALL", "C");
  for (const std::string& name : query.hidden_variables) command.environment.unset(name);
  const auto run = [&] {
    Outcome outcome = host.processes.run(command);
    if (outcome.succeeded() && query.condense) outcome.out = query.condense(outcome.out);
    return outcome;
  };
  if (is_script(host.files, query.program)) return run();

  // Take the program's stamp before running it, so that old output is never cached under a newer program's stamp.
  Strings key{command.text(), query.input, stamp_of(host.files, query.program),
              host.environment.get("LD_LIBRARY_PATH")};
  for (const std::string& name : query.variables) key.push_back(host.environment.get(name));
  const std::string cache_key = join(key, "\n");
  if (auto cached = host.tool_cache.look_up(cache_key)) return std::move(*cached);

  Outcome outcome = run();
  if (outcome.succeeded() || (query.caches_failure && outcome.ending == Ending::exited)) {
    host.tool_cache.store(cache_key, outcome, query.dependencies ? query.dependencies(outcome) : Paths());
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
  const std::string last_output = excerpt(errors.empty() ? outcome.out : errors.back());
  return fmt::format("`{}` {}{}{}", Command{query.program, query.arguments}.text(), outcome.ending_text(),
                     last_output.empty() ? "" : ": ", last_output);
}

Version version_in_program(const Files& files, const Path& program, const Version& known) {
  if (known.empty() || known.size() >= 3) return known;
  Version newest = known;
  // A linker may store "3.25.1" as the tail of another string, so X.Y is searched for anywhere. A bare major version is
  // too common for that, and must start a word.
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
