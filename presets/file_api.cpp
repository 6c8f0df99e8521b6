#include "presets/file_api.h"

#include "presets/json.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

const Json& item(const Json& list, const Json& index) {
  static const Json null;
  return index.is_number_unsigned() && index.get<std::size_t>() < list.size() ? list[index.get<std::size_t>()] : null;
}

std::string origin_of(const Json& target, const Json& backtrace) {
  const Json& graph = member(target, "backtraceGraph");
  const Json& node = item(member(graph, "nodes"), backtrace);
  const Json& file = item(member(graph, "files"), member(node, "file"));
  return file.is_string() && node.contains("line") ? fmt::format("{}:{}", file.get<std::string>(), node["line"].dump())
                                                   : "";
}

std::vector<Traced> words_of(const Json& target, const Json& fragments) {
  std::vector<Traced> words;
  for (const Json& fragment : fragments) {
    const std::string origin = origin_of(target, member(fragment, "backtrace"));
    for (const std::string& word : command_words(text_member(fragment, "fragment"))) words.push_back({word, origin});
  }
  return words;
}

void add_paths_in(const std::vector<Traced>& words, Codemodel& model) {
  for (const Traced& word : words) {
    const bool is_glued = word.text.starts_with("-I") || word.text.starts_with("-L");
    model.paths.push_back({is_glued ? word.text.substr(2) : word.text, word.origin});
  }
}

void add_target(const Json& target, Codemodel& model) {
  for (const Json& source : member(target, "sources")) model.sources.emplace_back(text_member(source, "path"));
  const std::vector<Traced> link = words_of(target, member(member(target, "link"), "commandFragments"));
  add_paths_in(link, model);
  if (!link.empty()) model.link_commands.push_back(map_to(link, &Traced::text));
  for (const Json& group : member(target, "compileGroups")) {
    const Json& standard = member(group, "languageStandard");
    // For a standard set through a variable, CMake's backtrace is only the line that created the target.
    const Json& backtrace = item(member(standard, "backtraces"), 0U);
    const bool is_traced = backtrace != member(target, "backtrace");
    model.groups.push_back({text_member(target, "name"),
                            text_member(group, "language"),
                            {text_member(standard, "standard"), is_traced ? origin_of(target, backtrace) : ""},
                            words_of(target, member(group, "compileCommandFragments"))});
    add_paths_in(model.groups.back().flags, model);
    for (const Json& include : member(group, "includes")) {
      model.paths.push_back({text_member(include, "path"), origin_of(target, member(include, "backtrace"))});
    }
  }
}

// The arguments of a traced command that may name a variable or property that it sets.
Strings names_set_by(const Json& command) {
  const std::string name = lowercase(text_member(command, "cmd"));
  Strings arguments = texts_member(command, "args");
  if (name == "set_target_properties" || name == "set_property") return arguments;
  if ((name == "set" || name == "option") && !arguments.empty()) return {arguments[0]};
  const bool extends = (name == "list" || name == "string") && arguments.size() > 1 && arguments[0].ends_with("PEND");
  return extends ? Strings{arguments[1]} : Strings();
}

}  // namespace

Path query_file(const Path& build_dir, std::string_view kind) {
  return build_dir / ".cmake/api/v1/query" / kind;
}

Json read_reply(const Files& files, const Path& build_dir, std::string_view name) {
  const Path dir = build_dir / ".cmake/api/v1/reply";
  const Paths replies = exists(files, dir / name) ? Paths{dir / name} : glob(files, dir, std::string(name) + "*");
  const Json reply = Json::parse(replies.empty() ? "" : read_or_empty(files, replies.front()), nullptr, false);
  return reply.is_object() ? reply : Json();
}

Strings command_words(std::string_view line) {
  return native_syntax == Syntax::windows ? windows_words(line) : shell_words(line);
}

Paths codemodel_queries(const Path& build_dir) {
  return {query_file(build_dir, "codemodel-v2"), query_file(build_dir, "cache-v2")};
}

Codemodel read_codemodel(const Files& files, const Path& build_dir, const std::string& configuration) {
  Codemodel model;
  const Json reply = read_reply(files, build_dir, "codemodel-v2");
  const Json& all = member(reply, "configurations");
  const Json* named = first_where(all, [&](const Json& one) { return member(one, "name") == configuration; });
  for (const Json& target : member(named ? *named : item(all, 0U), "targets")) {
    add_target(read_reply(files, build_dir, text_member(target, "jsonFile")), model);
  }
  const Json cache = read_reply(files, build_dir, "cache-v2");
  for (const Json& entry : member(cache, "entries")) {
    model.cache[text_member(entry, "name")] = {text_member(entry, "value"), text_member(entry, "type")};
  }
  return model;
}

std::map<std::string, std::string> places_that_set(const Files& files, const Path& trace, const Path& project_dir,
                                                   const Strings& names) {
  std::map<std::string, std::string> places;
  const auto read_line = [&](std::string_view line) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return contains(line, name); })) return;
    const Json command = Json::parse(line, nullptr, false);
    const Path file(text_member(command, "file"), project_dir.syntax());
    if (!file.is_within(project_dir) || file.parent().name() == ".kitprobe") return;
    for (const std::string& name : names_set_by(command)) {
      if (!has(names, name)) continue;
      places[name] =
          fmt::format("{}:{}", file.text().substr(project_dir.text().size() + 1), member(command, "line").dump());
    }
  };
  // A large project's trace runs to hundreds of megabytes.
  for (std::uint64_t offset = 0;;) {
    const std::string block = files.read(trace, offset, longest_text_file).value_or("");
    const std::size_t whole_lines = block.rfind('\n') + 1;
    if (whole_lines == 0) return places;
    std::ranges::for_each(lines_of(std::string_view(block).substr(0, whole_lines)), read_line);
    offset += whole_lines;
  }
}

}  // namespace kitprobe
