#pragma once

#include "presets/emit.h"
#include "probe/config/config.h"
#include "toolchains/kits/pairing.h"

namespace kitprobe {

// A project's directory: its presets, its config, and what kitprobe's own presets must take from both.
struct Project {
  PresetCatalog catalog;
  Config config;
  CmakeNeeds cmake_needs;
  PresetPlan plan;
  Findings findings;

  // Completes the plan with what the parent presets and the toolchain file say. Only new presets need that.
  void plan_presets(const Host& host);
  // Reads the project's own files, for the back end of each kit. An earlier setup keeps its options, so an option that
  // is new since then is only suggested.
  void read_needs(const Host& host, const Inventory& installed);
  // In place of a suggestion, or of another value for the same thing.
  void add_need(const Need& need);
  // `with_recorded_tools` adds the tools of the earlier setup, even if they are not on this run's PATH.
  SearchOptions search_options(const Files& files, bool with_recorded_tools) const;
  // Pairs toolkits with compilers under the requirements of `config.kit_requests[request_index]`.
  Pairing pairing(const Host& host, const Inventory& inventory, std::size_t request_index = 0) const;
  // The presets and files for a kit. The primary kit also gets the name `kitprobe`.
  GeneratedPresets presets_for(const Files& files, const Kit& kit, bool is_primary) const;
};

// A project with no presets and no options of its own, whose presets therefore hold only what a kit brings.
Project bare_project(const Path& dir, const PresetPlan& plan);

// Reads the project's presets and merges its config, with the record of `preset` if setup wrote that.
Project open_project(const Host& host, const Invocation& invocation, std::string_view preset = alias_name);

}  // namespace kitprobe
