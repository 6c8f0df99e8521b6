#include "probe/config/needs.h"

#include "presets/json.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

const RequirementRow& row_for(const Need& need) {
  return row_of(std::get<Preference>(need.what).requirement);
}

std::string relative_to(const Path& dir, const Path& file) {
  if (dir.empty() || !file.is_within(dir)) return file.text();
  return file.text().substr(dir.text().size() + (dir.text().ends_with('/') ? 0 : 1));
}

}  // namespace

std::string Need::key() const {
  return option() != nullptr ? "cache" : std::string(row_for(*this).key);
}

std::string Need::value() const {
  if (const NeededOption* variable = option()) return variable->name + "=" + variable->value;
  return join(row_for(*this).value.texts(std::get<Preference>(what).wanted), ",");
}

std::string Need::flag() const {
  return fmt::format("{} {}", option() != nullptr ? "-D" : row_for(*this).flag.name, shell_quote(value()));
}

std::string Need::place_in(const Path& dir) const {
  return fmt::format("{}:{}", relative_to(dir, file), line);
}

std::string needs_language_of(const Backend& backend) {
  if (backend.language == default_backend().language) return "";
  return backend.language.empty() ? backend.name : backend.language;
}

Needs needs_for(const Backend& backend, const Needs& needs) {
  return filtered(needs, [&](const Need& need) { return need.language == needs_language_of(backend); });
}

Need need_of(const Host& host, Requirement requirement, std::string_view text, const Path& file, int line) {
  Preference preference{requirement};
  row_of(requirement)
      .read(host, host.working_dir, text, {Origin::Source::project_file, fmt::format("{}, line {}", file, line)},
            preference.wanted);
  return {preference, file, line};
}

Json to_json(const Need& need, const Path& dir) {
  Json json{{"requirement", need.key()},
            {"value", valid_utf8(need.value())},
            {"file", relative_to(dir, need.file)},
            {"line", need.line},
            {"certain", need.is_certain}};
  if (need.is_for_no_gpu()) json["without_gpu"] = true;
  if (!need.language.empty()) json["language"] = need.language;
  return json;
}

Needs parse_needs(const Host& host, const Json& list, const Path& dir) {
  Needs needs;
  for (const Json& entry : list) {
    const std::string key = text_member(entry, "requirement");
    const std::string value = text_member(entry, "value");
    const Path file = dir / text_member(entry, "file");
    const int line = member(entry, "line").is_number_integer() ? member(entry, "line").get<int>() : 0;
    const auto rows = requirement_table();
    if (const auto* row = first_where(rows, [&](const RequirementRow& one) { return one.key == key; })) {
      needs.push_back(need_of(host, row->id, value, file, line));
      std::get<Preference>(needs.back().what).is_for_no_gpu = member(entry, "without_gpu") == true;
    } else if (const auto setting = after(value, "="); setting && key == "cache") {
      needs.push_back({NeededOption{std::string(before(value, "=")), std::string(*setting)}, file, line});
    } else {
      continue;
    }
    needs.back().is_certain = member(entry, "certain") != false;
    needs.back().language = text_member(entry, "language");
  }
  return needs;
}

}  // namespace kitprobe
