// What can be read from a project's directory without running CMake: its presets, and the CMake version it needs.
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

enum class PresetKind : std::uint8_t { configure, build, test, workflow };

inline constexpr std::array preset_kinds{PresetKind::configure, PresetKind::build, PresetKind::test,
                                         PresetKind::workflow};

// A kit has presets for each. The first has the project's own build type, or Release.
struct BuildVariant {
  std::string_view suffix;
  std::string_view build_type;
};
inline constexpr std::array<BuildVariant, 3> build_variants{
    {{"", ""}, {"-debug", "Debug"}, {"-relwithdebinfo", "RelWithDebInfo"}}};

constexpr int schema_with_workflows = 6;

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
  std::map<std::string, Path> conan_includes;  // the user file's includes that Conan wrote, keyed as written
  Strings missing_includes;                    // the user file's includes that don't exist, as written
  CmakeNeeds needs;
  CmakeNeeds needs_without_own_workflows;  // kitprobe leaves those out for a CMake that is too old for them
  // Whether the user's file has the schema of workflows, or is kitprobe's own to raise.
  bool may_have_workflows = true;

  Path user_file() const { return dir / user_presets_name; }
  const Preset* find(PresetKind kind, std::string_view name) const;
  // A copy in which `ours` replaces the presets that kitprobe wrote before.
  PresetCatalog with(const Presets& ours) const;
};

// An unreadable or invalid file stops the command. A missing parent or include does not, so that `setup` can fix it.
PresetCatalog load_catalog(const Host& host, const Path& dir);

// Hashes a preset without kitprobe's "vendor" entry, ignoring key order. That entry stores the hash, to detect edits.
std::string digest_of_preset(const nlohmann::ordered_json& body);

// The higher of the CMake versions that cmake_minimum_required() and the preset files need.
CmakeNeeds cmake_needs_of(const Files& files, const PresetCatalog& catalog);

bool uses_conan(const Files& files, const Path& dir);

}  // namespace kitprobe
