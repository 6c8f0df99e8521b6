// A project's folder, with all that the flags, kitprobe.json and an earlier setup say about it.
#pragma once

#include <optional>
#include <string>

#include "presets/emit.h"
#include "probe/report/report.h"
#include "toolchains/kits/pairing.h"

namespace kitprobe {

// What the user typed, on any command.
struct Invocation {
  Path folder;
  Config flags;
  std::optional<Path> config_file;
  Paths search;
  bool fresh = false;  // forget what an earlier setup recorded
  Level level = Level::quick;
};

// What each kit that must work has to meet: the config's requirements, or each entry of its list over them.
std::vector<Requirements> wanted_kits(const Config& config, const Requirements& flags);

// Finds all that any of them names.
SearchOptions search_options_of(const std::vector<Requirements>& kits, const Paths& folders);

// The flags over the file that --config names, or over the folder's kitprobe.json.
Config config_of(const Host& host, const Invocation& invocation);

// `gpu` becomes `otherwise` where nothing sets it, and off for a CPU kit.
Requirements with_gpu_mode(Requirements wanted, GpuMode otherwise);

struct Workspace {
  Catalog catalog;
  std::optional<Record> record;
  bool flags_choose = false;    // so the recorded kit has no say
  bool config_changed = false;  // since the record was made
  Requirements wanted;
  std::vector<Requirements> other_kits;  // that must work too
  std::vector<SkipRule> skips;
  CmakeNeeds needs;
  PresetPlan plan;
  Findings findings;

  // Completes the plan, for a command that will make presets from it.
  void gather_heritage(const Host& host);
  SearchOptions search_options(const Files& files) const;
  Pairing pairing(const Host& host, const Inventory& inventory) const { return pairing(host, inventory, wanted); }
  Pairing pairing(const Host& host, const Inventory& inventory, const Requirements& of_kit) const;
};

// With the record of `preset`, if setup wrote that.
Workspace open_workspace(const Host& host, const Invocation& invocation, std::string_view preset, GpuMode usual_mode);

void require_folder(const Files& files, const Path& folder);

}  // namespace kitprobe
