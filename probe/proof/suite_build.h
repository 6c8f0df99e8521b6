// Building the suite through a preset, in a directory of the cache.
#pragma once

#include <optional>
#include <string>

#include "presets/resolve.h"
#include "presets/toolchain_file.h"
#include "probe/config/config.h"
#include "probe/proof/build_record.h"
#include "probe/proof/context.h"
#include "probe/proof/evidence.h"

namespace kitprobe {

// All that decides how the suite is built.
struct SuiteBuildSpec {
  Path project_dir;
  ResolvedPreset preset;
  // What the preset expects in the project's .kitprobe directory. They are copied beside the suite, so that a preset is
  // proved before anything is written, and two projects share a build.
  GeneratedFiles staged;
  Path cmake;
  bool with_cuda = true;
  Strings libraries;
  Level level = Level::quick;
  bool is_unprivileged = false;  // the build runs as another user, who must own its directory
};

class SuiteBuild {
 public:
  // Takes a directory for this recipe, and for a kit with this fingerprint where the kit is known.
  SuiteBuild(const Context& context, SuiteBuildSpec build_spec, const std::string& fingerprint);

  // Takes up the build that the directory holds, if it is current, and gives the fingerprint of the kit that made it.
  std::optional<std::string> reuse();
  // Configures and builds from nothing.
  void make(const std::string& label);
  // Lets a later run reuse the build.
  void keep(const std::string& fingerprint) const;

  // As it was used, with the staged files' paths.
  const ResolvedPreset& preset() const { return spec_.preset; }
  const Checks& steps() const { return steps_; }
  const std::optional<Finding>& failure() const { return failure_; }
  const std::string& failed_output() const { return failed_output_; }
  const BuildRecord& record() const { return record_; }
  // The files that it read or ran.
  Paths inputs() const;
  // The log's place, which outlives this run even where there is no cache.
  Path keep_log();

 private:
  void write_sources() const;
  void log_headers_of_cl();
  bool run_step(const std::string& name, const Strings& arguments);

  const Context& context_;
  SuiteBuildSpec spec_;
  BuildSlot slot_;
  WallTime started_;
  std::string log_;
  std::string failed_output_;
  Path kept_log_;
  Checks steps_;
  std::optional<Finding> failure_;
  BuildRecord record_;
};

}  // namespace kitprobe
