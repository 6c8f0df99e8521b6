// Every preset that CMake would see in a project's directory.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "toolchains/kits/requirements.h"

namespace kitprobe {

constexpr std::string_view user_presets_name = "CMakeUserPresets.json";
constexpr std::string_view own_dir_name = ".kitprobe";
constexpr std::string_view alias_name = "kitprobe";
constexpr std::string_view vendor_key = "kitprobe";

enum class PresetKind : std::uint8_t { configure, build, test };

inline constexpr std::array preset_kinds{PresetKind::configure, PresetKind::build, PresetKind::test};

// Such as "configurePresets".
std::string list_key(PresetKind kind);

// One preset, as its file has it.
class Preset {
 public:
  Preset(PresetKind kind, Path file, nlohmann::ordered_json body);

  PresetKind kind() const { return kind_; }
  const Path& file() const { return file_; }
  const std::string& name() const { return name_; }
  const nlohmann::ordered_json& body() const { return *body_; }
  Strings parents() const;
  bool is_hidden() const;
  // Whether kitprobe wrote it. A user's copy of such a preset, under another name, is the user's.
  bool is_ours() const;

 private:
  PresetKind kind_;
  Path file_;
  std::string name_;
  std::shared_ptr<const nlohmann::ordered_json> body_;
};

using Presets = std::vector<Preset>;

struct PresetCatalog {
  Path dir;
  std::optional<std::string> user_text;  // of CMakeUserPresets.json
  Presets presets;
  Paths files;
  std::map<std::string, Path> conan_includes;  // those of the user's file that Conan wrote, by their spelling
  Strings missing_includes;                    // of the user's file, as it spells them
  CmakeNeeds needs;

  Path user_file() const { return dir / user_presets_name; }
  const Preset* find(PresetKind kind, std::string_view name) const;
  // As it would be with `ours` in place of what kitprobe wrote before.
  PresetCatalog with(const Presets& ours) const;
};

// A file that cannot be read or parsed stops the command. A missing parent or include does not, so it can be mended.
PresetCatalog load_catalog(const Host& host, const Path& dir);

// A digest of all but kitprobe's "vendor" entry, in any order of keys. That entry holds it, to tell an edited preset.
std::string digest_of_preset(const nlohmann::ordered_json& body);

}  // namespace kitprobe
