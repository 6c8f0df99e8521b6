#pragma once

#include "presets/emit.h"
#include "probe/config/config.h"
#include "toolchains/kits/pairing.h"

namespace kitprobe {

// A project's directory: its presets, its config, and what kitprobe's own presets must take from both.
struct Project {
  PresetCatalog catalog;
  Config config;
  CmakeNeeds needs;
  PresetPlan plan;
  Findings findings;

  // Completes the plan with what the parent presets and the toolchain file say. Only new presets need that.
  void read_inherited_settings(const Host& host);
  // With the recorded tools, which are looked at even where this run's PATH would not lead to them.
  SearchOptions search_options(const Files& files, bool with_recorded_tools) const;
  // Under the requirements of one entry of the config's kits.
  Pairing pairing(const Host& host, const Inventory& inventory, std::size_t entry = 0) const;
  // The presets and files for a kit. The chosen kit also gets the name `kitprobe`.
  GeneratedPresets presets_for(const Files& files, const Kit& kit, bool is_chosen) const;
};

// Its config takes in the record of `preset`, if setup wrote that one.
Project open_project(const Host& host, const Invocation& invocation, std::string_view preset = alias_name);

}  // namespace kitprobe
