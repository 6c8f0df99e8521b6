// The result of any command. Every output format renders this value.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "probe/project/exports.h"
#include "toolchains/kits/ids.h"
#include "toolchains/libraries/loader.h"
#include "toolchains/model/kit.h"

namespace kitprobe {

enum class Status : std::uint8_t { passed, failed, skipped, timeout, crashed };
enum class Verdict : std::uint8_t { rejected, untested, failed, built, proven };

enum class Level : std::uint8_t { quick, full };

struct Check {
  std::string name;
  Status status = Status::skipped;
  std::string message;  // why it did not pass
  double seconds = 0;
  std::optional<int> gpu;        // CUDA's ordinal
  bool cached = false;           // a build step that an earlier run made
  bool is_inapplicable = false;  // skipped by the check itself, for what the kit or the GPU lacks
  bool is_left_out = false;      // by the user
  std::optional<double> rate;
  std::string unit;
  std::optional<double> baseline;

  std::string label() const { return gpu ? name + " on GPU " + std::to_string(*gpu) : name; }
  bool went_wrong() const { return status != Status::passed && status != Status::skipped; }
};

using Checks = std::vector<Check>;

struct KitReport {
  std::string name;
  std::optional<Kit> kit;  // absent for a hand-written preset that CMake could not configure
  std::string fingerprint;
  Verdict verdict = Verdict::untested;
  Findings findings;
  Checks checks;
  double seconds = 0;
  Path log;
  std::string preset;
  Path build_folder;
  Paths inputs;  // the files that its proof rests on

  bool is_partial() const { return std::ranges::any_of(checks, &Check::is_left_out); }
};

struct FileChange {
  enum class Action : std::uint8_t { create, update, remove, keep };

  Path file;
  Action action = Action::keep;
  std::string text;
};

struct DaemonState {
  bool is_ready = false;
  bool is_proving = false;
  bool is_postponed = false;                                       // the periodic proof, while a job uses the GPU
  std::optional<std::chrono::system_clock::time_point> proved_at;  // absent while no proof stands
  std::uint64_t proofs = 0;
};

// How one set of machines differs from the commonest.
struct Difference {
  std::string part;
  std::string usual;
  std::string found;
};

struct MachineGroup {
  Strings reports;
  std::vector<Difference> differences;
};

// What a bundle says of its build.
struct BundleFacts {
  Path folder;
  std::string kit;
  std::string versions;
  Version cuda;  // empty for a CPU kit
  Architectures architectures;
  Level level = Level::quick;
};

struct Report {
  std::string command;
  Exit exit = Exit::ok;
  std::optional<Inventory> inventory;
  Findings findings;
  std::optional<std::vector<KitReport>> kits;  // the chosen one first

  bool lists_checks = false;  // and ran none

  // What the command made for a program to read, such as a script. It stands in place of the report's text.
  std::optional<std::string> output;
  std::optional<Exports> exports;  // of env and exec

  // Of setup.
  std::vector<FileChange> files;
  bool files_written = false;
  bool shows_file_texts = false;
  std::string next;  // the command to type

  std::vector<LoadedLibrary> loaded;  // of scan
  Path root;                          // of the image that scan read, if it did
  std::vector<MachineGroup> groups;   // of diff, the commonest first
  std::optional<BundleFacts> bundle;

  // Of serve and status.
  std::optional<DaemonState> daemon;

  const std::vector<KitReport>& listed_kits() const;  // none, for a command that lists none
  std::string relayed_json;  // the daemon's own text, which may have keys that this kitprobe does not know
};

// A kit as pairing left it: untested, or rejected.
KitReport untried(const Host& host, const Kit& kit);
KitReport judged_only(Kit kit);  // without the fingerprint, which is slow to take and which only JSON shows

// The result in one sentence.
std::string headline_of(const Report& report);

std::string_view name_of(Status status);
std::string_view name_of(Verdict verdict);
std::string_view name_of(FileChange::Action action);

// Puts each of `more` behind the kits that were taken, in place of any untried namesake.
void put_among(std::vector<KitReport>& kits, const std::vector<KitReport>& more);

}  // namespace kitprobe
