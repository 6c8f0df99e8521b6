// Reading, resolving, editing and merging presets. The parts: CMakeUserPresets.json, CMakePresets.json, more.json.

#include "presets/json.h"
#include "presets/json_text.h"
#include "presets/macros.h"
#include "presets/merge.h"
#include "presets/resolve.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/fake_host.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

Json reread(const JsonText& file) {
  Json value;
  must_not_stop([&] { value = parse_json_object(file.text(), Path("edited")); });
  return value;
}

// `index` picks one of the root's members to change.
void edit_text(const std::string& text, std::size_t index) {
  Json expected = parse_json_object(text, Path("file"));
  JsonText file(text);
  require(file.value_at(file.root()) == expected, "the spans cover the value");
  if (expected.empty()) return;
  index %= expected.size();
  const auto chosen = [&]() -> const Span& { return file.root().items.at(index); };
  const std::string key = chosen().key;
  if (expected[key].is_structured() && !expected[key].contains("added")) {
    file.append(chosen(), "added", 1);
    require(reread(file)[key].size() == expected[key].size() + 1, "append adds one item");
    file.erase(chosen(), chosen().items.size() - 1);
    require(file.text() == text, "erase undoes append to the byte");
  }
  file.erase(file.root(), index);
  expected.erase(key);
  require(reread(file) == expected, "erase takes one member and no other");
}

// Far smaller than a real kit's, which would take most of the time.
Presets presets_of(const PresetCatalog& catalog, const std::string& kit) {
  Presets ours;
  const auto add = [&](PresetKind kind, std::string_view name) {
    ours.emplace_back(kind, catalog.user_file(), Json{{"name", name}, {"vendor", {{vendor_key, {{"kit", kit}}}}}});
  };
  add(PresetKind::configure, kit);
  add(PresetKind::configure, alias_name);
  add(PresetKind::build, alias_name);
  return ours;
}

std::vector<Json> users_own(const PresetCatalog& catalog) {
  std::vector<Json> bodies;
  for (const Preset& preset : catalog.presets) {
    if (!preset.is_ours() && preset.file() == catalog.user_file()) bodies.push_back(preset.body());
  }
  return bodies;
}

PresetCatalog merged(FakeHost& machine, const PresetCatalog& catalog, const Presets& ours, bool with_conan) {
  if (const auto text = merge_presets(catalog, ours, with_conan)) {
    machine.add_file(user_presets_name, *text);
  } else {
    machine.remove(user_presets_name);
  }
  PresetCatalog result;
  must_not_stop([&] { result = load_catalog(machine.host, catalog.dir); });
  require(users_own(result) == users_own(catalog), "a merge keeps the user's presets");
  return result;
}

void merge_and_take_out(FakeHost& machine, const PresetCatalog& original, bool with_conan) {
  const Presets ours = presets_of(original, "gcc12");
  const PresetCatalog first = merged(machine, original, ours, with_conan);
  for (const Preset& preset : ours) require(first.find(preset.kind(), preset.name()) != nullptr, "ours are written");
  require(merge_presets(first, ours, with_conan) == first.user_text, "a second merge changes nothing");

  const PresetCatalog second = merged(machine, first, presets_of(original, "gcc8"), with_conan);
  const PresetCatalog last = merged(machine, second, {}, with_conan);
  // Conan's key stays beside an include, and its dead includes go.
  const std::string written = first.user_text.value_or("");
  const bool is_conans = contains(written, "conan") && contains(written, "include");
  if (is_conans || std::ranges::any_of(original.presets, &Preset::is_ours)) return;
  require(last.user_text == original.user_text, "a removal restores the file to the byte");
}

}  // namespace

void fuzz(const std::string& input) {
  FakeHost machine(Syntax::posix);
  const Host& host = machine.host;
  const std::array<std::string_view, 3> names{user_presets_name, "CMakePresets.json", "more.json"};
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!part_of(input, index).empty()) machine.add_file(names[index], part_of(input, index));
  }

  const Macros macros{.host = host, .source_dir = host.working_dir};
  must_not_stop([&] { require(macros.expand(escape_macros(input)) == input, "escaped text expands to itself"); });
  may_stop([&] { edit_text(part_of(input, 0), input.size()); });

  const PresetCatalog catalog = load_catalog(host, host.working_dir);
  edits_to_be_lost(catalog);
  for (const Preset& preset : catalog.presets) {
    if (preset.kind() != PresetKind::configure) continue;
    may_stop([&] { standalone_presets_text(resolve_preset(host, catalog, preset), "flat"); });
  }
  merge_and_take_out(machine, catalog, input.size() % 2 == 1);
}

}  // namespace kitprobe
