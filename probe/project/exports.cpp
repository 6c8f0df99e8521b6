#include "probe/project/exports.h"

#include "presets/macros.h"
#include "presets/resolve.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// The text that a preset adds before and after a variable's previous value.
struct Wrapping {
  std::string front;
  std::string back;

  // If `old` is empty, drop a separator: an empty entry in a search path means the current directory.
  std::string around(const std::string& old) const {
    if (!old.empty()) return front + old + back;
    const auto is_separator = [](char letter) { return contains(":; ", {&letter, 1}); };
    if (!front.empty() && is_separator(front.back())) return front.substr(0, front.size() - 1) + back;
    return !back.empty() && is_separator(back.front()) ? front + back.substr(1) : front + back;
  }

  bool only_adds_dirs(std::string_view separator) const {
    return back.empty() && front.ends_with(separator) && !contains(front, "\n");
  }

  std::string taken_off(const std::string& value) const {
    if (value == around("")) return "";
    const std::size_t both = front.size() + back.size();
    const bool is_wrapped = value.size() > both && value.starts_with(front) && value.ends_with(back);
    return is_wrapped ? value.substr(front.size(), value.size() - both) : value;
  }
};

std::string own_value(const std::string& name) {
  return fmt::format("$penv{{{}}}", name);
}

std::optional<Wrapping> wrapping_of(const Macros& macros, const std::string& name) {
  const std::string& text = macros.environment.at(name);
  const auto back = after(text, own_value(name));
  if (!back) return std::nullopt;
  return Wrapping{macros.expand(before(text, own_value(name))), macros.expand(*back)};
}

void add_setting(Variables& variables, const Setting& setting, std::string_view separator) {
  const std::string value = escape_macros(setting.value);
  const std::string old = variables.contains(setting.name) ? variables.at(setting.name) : own_value(setting.name);
  if (setting.mode == Setting::Mode::assign) variables.emplace(setting.name, value);
  if (setting.mode == Setting::Mode::prepend_path) {  // after the preset's own directories
    variables[setting.name] =
        replace_all(old, own_value(setting.name), join({value, own_value(setting.name)}, separator));
  }
  if (setting.mode == Setting::Mode::append_flag) variables[setting.name] = join({old, value}, " ");
}

// Which directories a kit adds depends on what PATH leads to, so a second kit may add some of the first one's again.
std::string without_repeats(const std::vector<std::string_view>& entries, std::string_view separator) {
  Strings kept;
  for (const std::string_view entry : entries) add_once(kept, std::string(entry));
  return join(kept, separator);
}

}  // namespace

Exports exports_of(const Host& host, const PresetCatalog& catalog, const Preset& preset, const Settings& more) {
  const PresetFields fields = fields_of(catalog, preset);
  const std::string_view separator = host.environment.list_separator();
  Host unapplied = host;
  Macros macros{unapplied, catalog.dir, preset.file(), preset.name(), fields.generator, fields.environment};
  for (const Setting& setting : more) add_setting(macros.environment, setting, separator);

  for (const Backend* backend : backends()) backend->forget_earlier_kit(unapplied.environment);
  Strings cleaned;
  for (const auto& [name, value] : unapplied.environment.variables()) {
    if (value != host.environment.get(name)) macros.environment.emplace(cleaned.emplace_back(name), own_value(name));
  }
  for (const auto& [name, text] : macros.environment) {
    if (const auto wrapping = wrapping_of(macros, name)) {
      unapplied.environment.set(name, wrapping->taken_off(unapplied.environment.get(name)));
    }
  }

  Exports exports;
  for (const auto& [name, text] : macros.environment) {
    const auto wrapping = wrapping_of(macros, name);
    Export& one = exports.emplace_back(
        Export{name, wrapping ? wrapping->around(unapplied.environment.get(name)) : macros.expand(text)});
    one.may_be_unset = has(cleaned, name);
    if (contains(name + one.value, {"\0", 1})) {
      throw Stop({Code::value_unsupported, fmt::format("No environment can carry {}.", name), "it holds a zero byte",
                  "Correct its value."});
    }
    if (name != "PATH" || !wrapping || !wrapping->only_adds_dirs(separator)) continue;
    for (const std::string_view dir : split(wrapping->front, separator)) one.in_front.emplace_back(dir);
    one.value = without_repeats(split(one.value, separator), separator);
  }
  return exports;
}

}  // namespace kitprobe
