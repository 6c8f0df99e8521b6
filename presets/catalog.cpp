#include "presets/catalog.h"

#include "presets/json.h"
#include "presets/macros.h"
#include "presets/user_files.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::size_t most_files = 1000;
constexpr int first_schema_with_own_file_dir = 12;

// For a schema newer than this table, returns the last entry; CMake itself rejects a schema that it doesn't know.
Version least_cmake_for(int schema) {
  const std::array<Version, 12> least{
      {{3, 19}, {3, 20}, {3, 21}, {3, 23}, {3, 24}, {3, 25}, {3, 27}, {3, 28}, {3, 30}, {3, 31}, {4, 3}, {4, 4}}};
  return least.at(std::min(static_cast<std::size_t>(schema), least.size()) - 1);
}

[[noreturn]] void refuse(const Path& file, const std::string& fault) {
  refuse_file(file, fault, "", "Correct the file; CMake refuses every preset until then.");
}

int number_member(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_number_integer() ? value.get<int>() : 0;
}

void raise_cmake_needs(CmakeNeeds& needs, const Json& root, const Path& file) {
  const Json& stated = member(root, "cmakeMinimumRequired");
  Version least{number_member(stated, "major"), number_member(stated, "minor"), number_member(stated, "patch")};
  least = std::max(least, least_cmake_for(number_member(root, "version")));
  if (least > needs.least) needs = {least, file.text()};
}

void add_presets(PresetCatalog& catalog, const Json& root, const Path& file) {
  for (const PresetKind kind : preset_kinds) {
    const Json& list = member(root, list_key(kind));
    if (!list.is_null() && !list.is_array()) refuse(file, fmt::format("has a \"{}\" that is no list", list_key(kind)));
    for (Json body : list) {
      if (text_member(body, "name").empty())
        refuse(file, fmt::format("has an entry of \"{}\" with no name", list_key(kind)));
      if (number_member(root, "version") >= first_schema_with_own_file_dir) {
        const std::string dir = Json(escape_macros(file.parent().text())).dump();
        body = Json::parse(replace_all(body.dump(), "${fileDir}", dir.substr(1, dir.size() - 2)));
      }
      catalog.presets.emplace_back(kind, file, std::move(body));
    }
  }
}

bool is_from_conan(const Json& root) {
  return member(root, "vendor").contains("conan");
}

// Loads a presets file and its includes. Returns false if the file does not exist.
bool load_file(const Host& host, PresetCatalog& catalog, const Path& file) {
  if (has(catalog.files, file)) return true;
  const auto text = read_user_file(host.files, file);
  if (!text) return false;
  if (catalog.files.size() == most_files)
    refuse(file, fmt::format("is one of more than {} included files", most_files));
  catalog.files.push_back(file);
  if (file == catalog.user_file()) catalog.user_text = text;

  const Json root = parse_json_object(*text, file);
  if (number_member(root, "version") < 1) refuse(file, "has no \"version\" number");
  const Json& vendor = member(root, "vendor");
  if (!vendor.is_null() && !vendor.is_object()) refuse(file, "has a \"vendor\" that is no object");
  raise_cmake_needs(catalog.needs, root, file);
  add_presets(catalog, root, file);
  const Macros macros{.host = host, .source_dir = catalog.dir, .file = file};
  for (const std::string& include : texts_member(root, "include")) {
    const Path included = (file.parent() / macros.expand(include)).normal();
    const bool found = load_file(host, catalog, included);
    if (file != catalog.user_file()) continue;
    if (!found) catalog.missing_includes.push_back(include);
    if (found && is_from_conan(root) && is_from_conan(Json::parse(read_or_empty(host.files, included), nullptr, false)))
      catalog.conan_includes[include] = included;
  }
  return true;
}

// Removes line and bracket comments. It ignores quoting, which is good enough to find a command near the top.
std::string without_comments(std::string_view source) {
  std::string code;
  while (contains(source, "#")) {
    code += before(source, "#");
    source.remove_prefix(source.find('#') + 1);
    const std::size_t equals = source.find_first_not_of('=', 1);
    const bool is_block = source.starts_with('[') && equals != std::string_view::npos && source[equals] == '[';
    source = after(source, is_block ? "]" + std::string(equals - 1, '=') + "]" : "\n").value_or("");
    code += '\n';
  }
  return code.append(source);
}

// Skips matches that are not calls, such as the variable CMAKE_MINIMUM_REQUIRED_VERSION.
std::string_view arguments_of(std::string_view code, std::string_view command) {
  for (auto rest = after(code, command); rest; rest = after(*rest, command)) {
    const std::size_t next = rest->find_first_not_of(" \t\r\n");
    if (next != std::string_view::npos && (*rest)[next] == '(') return before(*rest, ")");
  }
  return {};
}

}  // namespace

std::string list_key(PresetKind kind) {
  constexpr std::array keys{"configurePresets", "buildPresets", "testPresets"};
  return keys.at(static_cast<std::size_t>(kind));
}

Preset::Preset(PresetKind kind, Path file, Json body)
    : kind_(kind),
      file_(std::move(file)),
      name_(text_member(body, "name")),
      body_(std::make_shared<const Json>(std::move(body))) {}

Strings Preset::parents() const {
  return texts_member(body(), "inherits");
}

bool Preset::is_hidden() const {
  return member(body(), "hidden") == true;
}

bool Preset::is_ours() const {
  const std::string kit = text_member(member(member(body(), "vendor"), vendor_key), "kit");
  const std::string_view stem = name_.ends_with("-debug") ? std::string_view(name_).substr(0, name_.rfind('-')) : name_;
  return file_.name() == user_presets_name && !kit.empty() && (stem == kit || stem == alias_name);
}

const Preset* PresetCatalog::find(PresetKind kind, std::string_view name) const {
  return first_where(presets, [&](const Preset& preset) { return preset.kind() == kind && preset.name() == name; });
}

PresetCatalog PresetCatalog::with(const Presets& ours) const {
  PresetCatalog changed = *this;
  std::erase_if(changed.presets, std::mem_fn(&Preset::is_ours));
  changed.presets.insert(changed.presets.begin(), ours.begin(), ours.end());
  return changed;
}

PresetCatalog load_catalog(const Host& host, const Path& dir) {
  PresetCatalog catalog{.dir = dir};
  load_file(host, catalog, catalog.user_file());
  load_file(host, catalog, dir / "CMakePresets.json");
  return catalog;
}

std::string digest_of_preset(const Json& body) {
  const Json flat = body.flatten();
  Strings leaves;
  for (const auto& [pointer, value] : flat.items()) {
    if (!pointer.starts_with(fmt::format("/vendor/{}/", vendor_key))) leaves.push_back(pointer + compact_text(value));
  }
  std::ranges::sort(leaves);
  return digest(leaves, 8);
}

CmakeNeeds cmake_needs_of(const Files& files, const PresetCatalog& catalog) {
  const Path file = catalog.dir / "CMakeLists.txt";
  const std::string code = lowercase(without_comments(read_or_empty(files, file)));
  const auto words = split(arguments_of(code, "cmake_minimum_required"), "(\" \t\r\n");
  CmakeNeeds needs = catalog.needs;
  if (words.size() < 2 || words[0] != "version") return needs;

  const auto least = Version::parse(before(words[1], "..."));
  if (!least) return needs;
  if (*least > needs.least) needs = {*least, file.text()};
  needs.predates_3_5 = Version::parse(after(words[1], "...").value_or("")).value_or(*least) < Version{3, 5};
  return needs;
}

bool uses_conan(const Files& files, const Path& dir) {
  return exists(files, dir / "conanfile.txt") || exists(files, dir / "conanfile.py");
}

}  // namespace kitprobe
