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
  add_paths_in(words_of(target, member(member(target, "link"), "commandFragments")), model);
  for (const Json& group : member(target, "compileGroups")) {
    const Json& standard = member(group, "languageStandard");
    // A standard that came from a variable is traced only to the line that made the target.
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

}  // namespace

Path query_file(const Path& build_dir, std::string_view kind) {
  return build_dir / ".cmake/api/v1/query" / kind;
}

Json read_reply(const Files& files, const Path& build_dir, std::string_view name) {
  const Path dir = build_dir / ".cmake/api/v1/reply";
  const Paths replies = exists(files, dir / name) ? Paths{dir / name} : glob(files, dir, std::string(name) + "*");
  const Json reply = Json::parse(replies.empty() ? "" : read_text(files, replies.front()).value_or(""), nullptr, false);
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

}  // namespace kitprobe
