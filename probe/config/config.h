// All that a command is asked for, merged once from the flags, kitprobe.json and the record of an earlier setup.
#pragma once

#include "probe/config/record.h"

namespace kitprobe {

enum class Level : std::uint8_t { quick, full };

// What a command's exit status answers for.
enum class Goal : std::uint8_t {
  describe,  // nothing: the report is the result, whatever it says
  choose,    // a kit meets the requirements; the GPUs matter only if a requirement names them
  check,     // a kit meets the requirements, and the GPUs that it would use are in order
};

// What the user typed, and what the command itself implies.
struct Invocation {
  Path dir;
  ConfigLayer flags;
  std::optional<Path> config_file;
  Paths search;
  bool fresh = false;  // forget what an earlier setup recorded
  Level level = Level::quick;

  Goal goal = Goal::check;
  // Where nothing sets the GPU mode. `off` says that the GPUs which count are another machine's, so only a flag can.
  GpuMode default_gpu_mode = GpuMode::automatic;
};

struct Config {
  Goal goal = Goal::check;
  Level level = Level::quick;
  // One entry for each kit that must work, with its GPU mode set. The first is the project's own kit.
  std::vector<Requirements> kits;
  bool waives_gpu_proof = false;  // a file requires one, and this run is one that cannot give it
  ProjectOptions options;
  std::vector<SkipRule> skips;

  std::optional<SetupRecord> record;  // of an earlier setup
  bool overrides_record = false;      // flags or --config choose a kit, so the recorded one has no say
  bool file_has_changed = false;      // kitprobe.json, since that setup
  SetupRequest request;               // what a setup would record now

  const Requirements& wanted() const { return kits.front(); }
  // Finds all that any of the kits names.
  SearchOptions search_options() const;
};

// Flags beat the file of --config, which takes the place of the directory's kitprobe.json. The record beats that file,
// except where the file has changed since and speaks of the same thing.
Config merge_config(const Invocation& invocation, const ConfigLayer& file, bool is_projects_file,
                    std::optional<SetupRecord> record);
// Reads the file, and merges. A missing directory, or a file that cannot be read, stops the command.
Config load_config(const Host& host, const Invocation& invocation, std::optional<SetupRecord> record = {});

void require_directory(const Files& files, const Path& dir);

}  // namespace kitprobe
