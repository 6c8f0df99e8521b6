#include "probe/proof/proof.h"

#include <future>

#include "probe/diagnose/local_cause.h"
#include "probe/diagnose/log/log_reader.h"
#include "probe/proof/identity.h"
#include "probe/proof/retries.h"
#include "probe/proof/soak_record.h"
#include "probe/proof/suite.h"
#include "probe/system/disk.h"
#include "probe/system/service.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/stopwatch.h"
#include "toolchains/model/kit.h"

namespace kitprobe {
namespace {

// Warns if the kit cannot compile <immintrin.h>, which the suite does not need but some projects include.
Findings check_intrinsics_header(const Host& host, const Kit& kit, const std::string& fingerprint,
                                 bool is_unprivileged) {
  if (!kit.toolkit || kit.device_compiler || host.is_windows() || host.processor != "x86_64" || kit.compiler.cross)
    return {};
  const std::string query = "immintrin.h with " + fingerprint;
  auto outcome = host.tool_cache.look_up(query);
  if (!outcome) {
    const TemporaryDirectory scratch;
    write_file(scratch.path() / "intrinsics.cu", "#include <immintrin.h>\n");
    if (is_unprivileged) give_to_unprivileged_user(scratch.path());
    outcome = host.processes.run(
        {.program = kit.toolkit->compiler,
         .arguments = {backend_of(kit).host_compiler_flags.front(), kit.compiler.cxx.text(), "-c", "intrinsics.cu"},
         .environment = host.environment,
         .dir = scratch.path(),
         .deadline = host.deadline * 3});
    if (outcome->ending == Ending::exited) host.tool_cache.store(query, *outcome, {});
  }
  const auto cause = cause_in(read_log(outcome->out + outcome->err));
  return cause ? Findings{cause->as(Severity::warning)} : Findings();
}

// Whether a program would see the same driver and GPUs in both environments.
bool reach_same_gpus(const Environment& one, const Environment& other) {
  Strings deciding{"LD_LIBRARY_PATH", "LD_PRELOAD"};
  for (const Vendor* vendor : vendors()) append(deciding, vendor->device_variables);
  return std::ranges::all_of(deciding, [&](const std::string& name) { return one.find(name) == other.find(name); });
}

class Proof {
 public:
  Proof(const Context& context, const Config& config, const Pairing& pairing, const ProofTarget& target,
        const ProofOptions& options)
      : context_(context),
        host_(context.host),
        config_(config),
        wanted_(config.kit_requests.at(options.request_index)),
        pairing_(pairing),
        target_(target),
        options_(options),
        kit_(target.kit),
        fingerprint_(take_fingerprint()),
        build_(context, target.build_spec, kit_),
        environment_(with_variables(host_.environment, build_.preset().test_environment)),
        evidence_{.has_toolkit = !target.build_spec.language.empty(),
                  .cross_processor = kit_ ? kit_->cross_processor() : ""} {}

  KitEvidence run() {
    if (kit_) survey_gpus();
    start_intrinsics_check();
    build();
    start_intrinsics_check();
    if (!options_.only_lists_checks) {
      run_checks();
    } else if (!build_.failure()) {
      suite().list(evidence_);
    }
    add_root_cause(context_, build_, kit_ ? &*kit_ : nullptr, evidence_.not_on_a_gpu);
    if (something_went_wrong()) evidence_.log = build_.keep_log();
    if (options_.take_build && !build_.failure()) options_.take_build(build_.record());
    if (options_.lists_inputs) list_inputs();
    evidence_.seconds = stopwatch_.seconds();
    return {.name = target_.name,
            .kit = kit_ ? std::make_shared<const Kit>(*kit_) : nullptr,
            .fingerprint = fingerprint_,
            .request_index = options_.request_index,
            .generated = target_.generated,
            .proof = std::make_shared<const ProofEvidence>(evidence_)};
  }

 private:
  std::string take_fingerprint() const { return kit_ ? fingerprint_of(host_.files, host_.environment, *kit_) : ""; }
  const Toolkit* toolkit() const { return kit_ && kit_->toolkit ? &*kit_->toolkit : nullptr; }

  // It runs in the background, from when the kit is known: before the build, or after it for a hand-written preset.
  void start_intrinsics_check() {
    if (!kit_ || config_.level != Level::full || options_.only_lists_checks || intrinsics_.valid()) return;
    intrinsics_ = std::async(std::launch::async, check_intrinsics_header, std::cref(host_), *kit_, fingerprint_,
                             target_.build_spec.is_unprivileged);
  }

  CheckResults all_results() const {
    CheckResults results = evidence_.not_on_a_gpu;
    for (const auto& [ordinal, on_gpu] : evidence_.on_gpus) append(results, on_gpu);
    return results;
  }

  bool something_went_wrong() const {
    return std::ranges::any_of(all_results(), &Check::went_wrong, &CheckResult::check);
  }

  void list_inputs() {
    evidence_.inputs = kit_ ? tool_files(*kit_) : Paths();
    std::erase_if(evidence_.inputs, [&](const Path& file) { return !exists(host_.files, file); });
    append(evidence_.inputs, build_.inputs());
  }

  // Those of the kit's vendor, as a program in the preset's environment sees them.
  void survey_gpus() {
    const Vendor& vendor = *(toolkit() != nullptr ? *toolkit()->backend : pairing_.backend).vendor;
    if (!evidence_.cross_processor.empty()) {
      survey_ = evidence_.gpus = {.vendor = &vendor};
      return;
    }
    survey_ = evidence_.gpus = reach_same_gpus(host_.environment, environment_)
                                   ? pairing_.installed.gpus_of(vendor)
                                   : vendor.survey_gpus(host_, environment_);
    if (options_.baseline) baseline_ = options_.baseline->for_gpus(survey_);
  }

  // A hand-written preset's kit is known only from what its build used.
  void read_kit_from_build() {
    if (target_.kit) return;
    const Environment of_build = with_variables(host_.environment, build_.preset().build_environment);
    kit_ = kit_shown_by(build_.record(), pairing_, of_build, config_.request.search);
    fingerprint_ = take_fingerprint();
  }

  // Suggests a working kit only for a hand-written preset. kitprobe's own preset already had the best kit.
  Findings explain_build_failure(const Finding& failure) const {
    if (target_.kit) return {failure};
    const LogSummary log = read_log(build_.failed_output());
    const bool has_local_fixes = build_.record().backend == &default_backend();  // they suggest that one's kits
    Findings found{
        has_local_fixes
            ? with_local_fix({host_, pairing_.installed, log, toolkit(), kit_ ? &kit_->compiler : nullptr}, failure)
            : failure};
    const auto is_named = [&](const std::string& library) { return contains(lowercase(failure.evidence), library); };
    if (std::ranges::any_of(target_.build_spec.libraries, is_named))
      found[0] = wanted_.with_origin(found[0], Requirement::with);
    // Check the architectures here: no GPU check will run, and missing GPU code can be why a device link failed.
    if (kit_ && toolkit() != nullptr && wanted_.gpu != GpuMode::off)
      append(found, toolkit()->backend->check_architectures(*toolkit(), kit_->architectures,
                                                            kit_->architectures.empty() ? GpuSurvey() : survey_));
    return found;
  }

  void build() {
    if (build_.reuse()) read_kit_from_build();
    if (!build_.was_made_by(kit_)) {
      build_.make(target_.name);
      read_kit_from_build();
      if (!build_.failure() && kit_) build_.keep(*kit_);
      context_.cache.trim();
    }
    if (!target_.kit) {
      evidence_.cross_processor = build_.record().cross_processor;
      survey_gpus();
    }
    for (const Check& step : build_.steps()) {
      const auto& failure = build_.failure();
      evidence_.not_on_a_gpu.push_back(
          {.check = step,
           .findings = failure && step.went_wrong()
                           ? explain_build_failure(with_path_suspicion(*failure, toolkit(), build_.dir()))
                           : Findings()});
    }
  }

  // Those that a cross kit has only as stubs, so that their programs can start only on the target.
  std::vector<Library> unloadable_libraries() const {
    return filtered(kit_ ? kit_->libraries : std::vector<Library>(),
                    [](const Library& one) { return one.is_stub && !one.kind->is_stub; });
  }

  Suite suite() const {
    Paths programs = build_.record().programs;
    for (const Library& library : unloadable_libraries())
      std::erase_if(programs, [&](const Path& program) { return program.name() == library.name() + "-checks"; });
    return {.surroundings = {host_, environment_, survey_, kit_ ? &*kit_ : nullptr, build_.record()},
            .programs = programs,
            .gpu_mode = wanted_.gpu.value_or(GpuMode::require),
            .level = config_.level,
            .selection = {options_.only, options_.skip, config_.skips},
            .toolkit_version = kit_ ? kit_->cuda_version() : Version(),
            .baseline = baseline_,
            .is_whole = !build_.failure(),
            .soak = options_.request_index == 0 ? config_.soak : std::nullopt,
            .progress = context_.progress,
            .gpu_choice = config_.gpu_choice,
            .on_gpu_error = options_.on_gpu_error};
  }

  void run_checks() {
    // If a library's program fails to build, the other programs still run.
    if (!build_.failure() || !target_.build_spec.libraries.empty()) {
      context_.progress("Running the checks of " + target_.name);
      suite().run(evidence_);
    }
    for (const Library& library : unloadable_libraries())
      evidence_.not_on_a_gpu.push_back(
          {{.name = "load-" + library.name(), .message = "only a stub of it is installed here"}});
    if (!build_.failure()) add_identity_check();
    if (evidence_.soak && evidence_.soak->was_interrupted) return;
    if (intrinsics_.valid() && !build_.failure()) append(evidence_.findings, intrinsics_.get());
    if (options_.tries_project) add_project_check();
  }

  void add_check(const std::string& name, const Findings& findings) {
    const Finding* fault = first_error(findings);
    evidence_.not_on_a_gpu.push_back(
        {.check = {name, fault ? Status::failed : Status::passed, fault ? fault->message : ""}, .findings = findings});
  }

  void add_identity_check() {
    Variables observed;
    for (const CheckResult& result : all_results()) {
      observed.insert(result.observed.begin(), result.observed.end());
      if (!result.check.went_wrong() || result.check.gpu || result.check.name.starts_with("filesystem")) continue;
      evidence_.not_on_a_gpu.push_back({{.name = "identity", .message = "a program that it needs did not run"}});
      return;
    }
    const BuildRecord& record = build_.record();
    if (!kit_) {
      const Backend& backend = *record.backend;
      add_check("identity",
                {{Code::identity_mismatch, "The preset builds with a tool that kitprobe cannot identify.",
                  record.value("CMAKE_CXX_COMPILER") + " " + record.value(backend.cmake_variable("COMPILER")),
                  fmt::format("Use GCC or clang for C++, and {} for {}.", backend.compiler_name, backend.language)}});
      return;
    }
    if (!target_.kit && record.can_be_run()) {
      kit_->standard = observed_standard(observed, kit_->toolkit ? "cuda-standard" : "cxx-standard");
      fingerprint_ = take_fingerprint();
    }
    BuiltWith& built = evidence_.built_with.emplace(built_with(record, observed));
    if (const auto& facts = kit_->compiler.facts) built.target = facts->target_system();
    add_check("identity", check_identity(host_, *kit_, target_.kit.has_value(), record, observed));
  }

  void add_project_check() {
    if (!kit_ || something_went_wrong()) {
      evidence_.not_on_a_gpu.push_back({{.name = "project", .message = "the kit failed"}});
      return;
    }
    const auto& earlier = options_.project_trial;
    evidence_.not_on_a_gpu.push_back((earlier ? *earlier : try_project(context_, pairing_, target_, *kit_)).result());
  }

  const Context& context_;
  const Host& host_;
  const Config& config_;
  const Requirements& wanted_;
  const Pairing& pairing_;
  const ProofTarget& target_;
  const ProofOptions& options_;
  Stopwatch stopwatch_;
  std::optional<Kit> kit_;
  std::string fingerprint_;
  SuiteBuild build_;
  Environment environment_;  // of the suite's programs
  GpuSurvey survey_;
  std::optional<Baseline> baseline_;
  ProofEvidence evidence_;
  std::future<Findings> intrinsics_;
};

// Runs every command as a user with no rights, who gets a temporary home directory.
class UnprivilegedProcesses : public Processes {
 public:
  explicit UnprivilegedProcesses(const Processes& processes) : processes_(processes) {
    if (const auto place = place_open_to_others(scratch_.path()))
      throw Stop(general_finding(Code::untrusted_folder, fmt::format("others can write {}, above TMPDIR", *place)));
    make_directories(scratch_.path() / "home");
    give_to_unprivileged_user(scratch_.path());
  }

  Outcome run(const Command& command) const override {
    Command confined = command;
    confined.runs_unprivileged = true;
    for (const char* name : {"HOME", "TMPDIR", "XDG_CACHE_HOME"})
      confined.environment.set(name, (scratch_.path() / "home").text());
    return processes_.run(confined);
  }

 private:
  const Processes& processes_;
  TemporaryDirectory scratch_;
};

KitEvidence left_untested(const Host& host, const Config& config, const Backend& backend, const ProofTarget& target,
                          const ProofOptions& options) {
  const Requirements& wanted = config.kit_requests.at(options.request_index);
  const bool is_enough = options.accepts_untested && wanted.gpu != GpuMode::require;
  KitEvidence evidence = target.kit ? untried(host, *target.kit) : KitEvidence{.name = target.name};
  evidence.request_index = options.request_index;
  evidence.generated = target.generated;
  const Finding unproved = general_finding(Code::backend_unproved, "")
                               .saying(fmt::format("kitprobe cannot build its suite with {}, so {} is untested.",
                                                   backend.vendor->product, target.name));
  evidence.why_untested = is_enough ? unproved.as(Severity::warning)
                                    : wanted.with_origin(unproved.as(Severity::error), Requirement::backend);
  return evidence;
}

}  // namespace

KitEvidence prove(const Context& context, const Project& project, const Inventory& inventory, const ProofTarget& target,
                  const ProofOptions& options) {
  const Host& real = context.host;
  const Backend& backend =
      target.kit ? backend_of(*target.kit) : project.config.backend_for(inventory, options.request_index);
  if (backend.language.empty()) return left_untested(real, project.config, backend, target, options);
  if (context.files_for_unprivileged_user == nullptr || !uses_project_files(real, project.plan, target))
    return Proof(context, project.config, project.pairing(real, inventory, options.request_index), target, options)
        .run();

  // Nothing that the unprivileged user builds may get into root's cache.
  const UnprivilegedProcesses processes(real.processes);
  const Cache no_cache(real.files, real.environment, real.working_dir, false);
  const Files& files = *context.files_for_unprivileged_user;
  const Host host{files,          processes,     no_cache,  real.environment, real.working_dir,
                  real.processor, real.deadline, real.jobs, real.registry,    real.own_program};
  ProofTarget confined = target;
  confined.build_spec.is_unprivileged = true;
  return Proof({host, no_cache, context.progress}, project.config,
               project.pairing(host, inventory, options.request_index), confined, options)
      .run();
}

KitEvidence untried(const Host& host, Kit kit) {
  KitEvidence evidence{.name = kit.name, .fingerprint = fingerprint_of(host.files, host.environment, kit)};
  evidence.kit = std::make_shared<const Kit>(std::move(kit));
  return evidence;
}

}  // namespace kitprobe
