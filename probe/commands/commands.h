// The commands, free of any command line. Each fills in a report as it goes, so one that stops leaves what it had.
#pragma once

#include <string>

#include "probe/context.h"
#include "probe/project/workspace.h"
#include "probe/proof/proof.h"
#include "probe/report/report.h"

namespace kitprobe {

void scan(const Context& context, const Invocation& invocation, Report& report);
void list_kits(const Context& context, const Invocation& invocation, bool with_fingerprints, Report& report);

struct ValidateOptions {
  bool all = false;
  std::string preset;
  bool tries_project = false;
  Strings only;
  Strings skip;
  std::optional<Baseline> baseline;
  bool only_lists = false;
};

void validate(const Context& context, const Invocation& invocation, const ValidateOptions& options, Report& report);

struct SetupOptions {
  bool all = false;
  bool skips_proof = false;
  bool tries_project = false;
  bool dry_run = false;
  bool checks = false;
  bool removes = false;
};

void setup(const Context& context, const Invocation& invocation, const SetupOptions& options, Report& report);

// Proves the best kit for each of the workspace's other requirements, or only chooses it where there is no `proof`.
// What falls short goes into the report. A kit that is among `taken` is left out.
std::vector<KitReport> take_other_kits(const Context& context, const Workspace& workspace, const Inventory& inventory,
                                       std::optional<ProofOptions> proof, const std::vector<Kit>& taken,
                                       Report& report);

// The inventory of the image under `root`, from its files. The invocation's paths are the image's, but for the config.
void scan_image(const Context& context, const Path& root, const Invocation& invocation, Report& report);

// The report's output is a kitprobe.json that this machine meets.
void lock(const Context& context, const Invocation& invocation, bool skips_proof, Report& report);

void diff(const Context& context, const Paths& reports, double tolerance, Report& report);

void bundle(const Context& context, const Invocation& invocation, const Path& folder, Report& report);
void validate_bundle(const Context& context, const Invocation& invocation, const Path& folder,
                     const ValidateOptions& options, Report& report);

// An empty path is standard input.
void explain_log(const Context& context, const Invocation& invocation, const Path& file, bool is_from_elsewhere,
                 Report& report);

// Fills in the report's exports. It compiles nothing.
void export_environment(const Context& context, const Invocation& invocation, Report& report);

// Adds the findings that the report does not have yet, and sets its exit status by them all.
void conclude(Report& report, const Findings& findings);

// Runs `work`, and makes a finding of whatever it throws.
void run_reporting_faults(Report& report, const std::function<void()>& work);

// Looks at the machine, and notes it and its broken installs in the report.
const Inventory& take_inventory(const Context& context, const SearchOptions& options, Report& report);

// Why no kit can be tried, or nothing where one can.
Findings lack_of_kits(const Pairing& pairing, const std::vector<Kit>& kits);

// A warning where the kits are CPU kits only because no toolkit was found.
Findings fallback_warning(const Pairing& pairing);

// Each kit's cause, but a cause that all share only once.
Findings errors_of(const std::vector<KitReport>& reports);

}  // namespace kitprobe
