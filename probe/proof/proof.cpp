#include "probe/proof/proof.h"

#include <set>
#include <utility>

#include "probe/diagnose/hazards.h"
#include "probe/diagnose/local_fixes.h"
#include "probe/proof/build_inputs.h"
#include "probe/proof/causes.h"
#include "probe/proof/gpu_health.h"
#include "probe/proof/identity.h"
#include "probe/proof/observed_kit.h"
#include "probe/proof/project_trial.h"
#include "probe/proof/suite.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/stopwatch.h"

namespace kitprobe {
namespace {

Recipe at_level(Recipe recipe, Level level) {
  recipe.level = level;
  return recipe;
}

// Whether a program would meet the same driver and the same GPUs in both environments.
bool reach_same_gpus(const Environment& one, const Environment& other) {
  Strings deciding{"LD_LIBRARY_PATH", "LD_PRELOAD"};
  for (const Backend* backend : backends()) append(deciding, backend->device_variables);
  return std::ranges::all_of(deciding, [&](const std::string& name) { return one.find(name) == other.find(name); });
}

class Proof {
 public:
  Proof(const Context& context, const Pairing& pairing, const Subject& subject, const ProofOptions& options)
      : context_(context),
        host_(context.host),
        pairing_(pairing),
        subject_(subject),
        options_(options),
        report_{.name = subject.name, .kit = subject.kit, .fingerprint = fingerprint(subject.kit)},
        build_(context, at_level(subject.recipe, options.level), report_.fingerprint),
        environment_(with_variables(host_.environment, build_.preset().test_environment)),
        survey_(reach_same_gpus(host_.environment, environment_)
                    ? pairing.inventory.gpu
                    : pairing.inventory.gpu.backend->survey_gpus(host_, environment_)) {}

  KitReport run() {
    if (options_.baseline) options_.baseline->require_same_models(survey_);
    build();
    if (options_.only_lists && !build_.failure()) {
      report_.checks = map_to(suite().gpu_checks(),
                              [](const std::string& name) { return Check{.name = name, .message = "`--list`"}; });
      return report_;
    }
    // A library that does not build leaves the other programs to run.
    if (!build_.failure() || (!subject_.recipe.libraries.empty() && !options_.only_lists)) run_checks();
    if (!build_.failure()) add_identity_check();
    if (const auto& kit = report_.kit; kit && options_.level == Level::full && !build_.failure())
      append(report_.findings, try_hazardous_headers(host_, *kit, report_.fingerprint));
    if (options_.tries_project) check_project();
    append(report_.findings, check_machine(survey_, options_.wanted, subject_.recipe.with_cuda));
    report_.verdict = verdict_of(report_.checks, survey_.visible().size());
    if (report_.verdict == Verdict::failed) report_.log = build_.keep_log();
    if (options_.on_success && first_error(report_.findings) == nullptr)
      options_.on_success(build_.evidence().programs);
    report_.inputs = inputs();
    report_.seconds = stopwatch_.seconds();
    return report_;
  }

 private:
  std::string fingerprint(const std::optional<Kit>& kit) const {
    return kit ? fingerprint_of(host_.files, host_.environment, *kit) : "";
  }

  Paths inputs() const {
    const Evidence& evidence = build_.evidence();
    Paths files = report_.kit ? tool_files(*report_.kit) : Paths();
    append(files, binary_tools(host_, evidence));
    append(files, build_.scripts());
    std::erase_if(files, [&](const Path& file) { return !exists(host_.files, file) || file == host_.working_folder; });
    append(files, evidence.headers);
    append(files, evidence.linked);
    return files;
  }

  void learn_kit() {
    if (subject_.kit) return;
    const Environment of_build = with_variables(host_.environment, build_.preset().build_environment);
    report_.kit = kit_shown_by(build_.evidence(), pairing_, of_build, options_.search_folders);
    report_.fingerprint = fingerprint(report_.kit);
  }

  // A kit that was given to the build and broke it is no advice, so only a hand-written preset is told of one.
  Finding with_fix_for_this_machine(const Finding& failure) const {
    if (subject_.kit) return failure;
    const LogDigest log = read_log(build_.failed_output());
    const auto& kit = report_.kit;
    return with_local_fix({host_, pairing_.inventory, log, kit && kit->toolkit ? &*kit->toolkit : nullptr,
                           kit ? &kit->compiler : nullptr},
                          failure);
  }

  void build() {
    const auto sealed_with = build_.reuse();
    if (sealed_with) learn_kit();
    if (sealed_with != report_.fingerprint) {
      build_.make(subject_.name);
      learn_kit();
      if (!build_.failure() && report_.kit) build_.seal(report_.fingerprint);
      context_.cache.trim();
    }
    report_.checks = build_.steps();
    if (const auto& failure = build_.failure()) report_.findings.push_back(with_fix_for_this_machine(*failure));
    if (report_.kit) append(report_.findings, report_.kit->findings);
    // No run will show that a hand-written preset has no code for the GPU, and nvlink can fail for that very reason.
    if (!build_.failure() || subject_.kit || !reason_to_skip_gpus(options_.wanted, survey_).empty()) return;
    if (const auto& kit = report_.kit; kit && !kit->architectures.empty()) {
      if (const auto& toolkit = kit->toolkit)
        append(report_.findings, toolkit->backend->check_architectures(*toolkit, kit->architectures, survey_));
    }
  }

  Version cuda_version() const {
    return report_.kit && report_.kit->toolkit ? report_.kit->toolkit->version() : Version();
  }

  Suite suite() const {
    return {host_,
            build_.evidence().programs,
            environment_,
            survey_,
            reason_to_skip_gpus(options_.wanted, survey_),
            options_.selection,
            cuda_version(),
            options_.baseline,
            !build_.failure()};
  }

  void run_checks() {
    context_.progress("Running the checks of " + subject_.name);
    const CheckResults results = suite().run();
    for (const CheckResult& result : results) observed_.insert(result.observed.begin(), result.observed.end());
    record_results(results, {host_, environment_, survey_, report_.kit, build_.evidence()}, report_);
    if (options_.baseline) append(report_.findings, options_.baseline->not_compared(report_.checks));
    if (options_.level == Level::full && subject_.recipe.with_cuda &&
        reason_to_skip_gpus(options_.wanted, survey_).empty()) {
      append(report_.findings, check_health(survey_.backend->survey_gpus(host_, environment_)));
    }
  }

  void add_judged_check(const std::string& name, const Findings& findings, double seconds = 0) {
    const Finding* fault = first_error(findings);
    report_.checks.push_back({name, fault ? Status::failed : Status::passed, fault ? fault->message : "", seconds});
    append(report_.findings, findings);
  }

  void add_identity_check() {
    const auto is_silent_witness = [](const Check& check) {
      return check.went_wrong() && !check.gpu && !check.name.starts_with("filesystem");
    };
    if (std::ranges::any_of(report_.checks, is_silent_witness)) {
      report_.checks.push_back({.name = "identity", .message = "a program that tells it did not run"});
      return;
    }
    const Evidence& evidence = build_.evidence();
    if (!report_.kit) {
      add_judged_check("identity",
                       {{Code::identity_mismatch, "The preset builds with a tool that kitprobe cannot identify.",
                         evidence.value("CMAKE_CXX_COMPILER") + " " + evidence.value("CMAKE_CUDA_COMPILER"),
                         "Use GCC or clang for C++, and nvcc for CUDA."}});
      return;
    }
    if (!subject_.kit) {
      report_.kit->standard = observed_standard(observed_, report_.kit->toolkit ? "cuda-standard" : "cxx-standard");
      report_.fingerprint = fingerprint(report_.kit);
    }
    add_judged_check("identity", check_identity(host_, *report_.kit, subject_.kit.has_value(), evidence, observed_));
    append(report_.findings, check_build_against(options_.wanted, evidence, observed_));
  }

  void check_project() {
    if (!report_.kit || std::ranges::any_of(report_.checks, &Check::went_wrong)) {
      report_.checks.push_back({.name = "project", .message = "the kit failed"});
      return;
    }
    context_.progress("Configuring the project with " + subject_.name);
    const Stopwatch stopwatch;
    const Trial trial{
        subject_.recipe.project_folder,      subject_.recipe.cmake, build_.preset(), *report_.kit, pairing_.inventory,
        options_.wanted.standard.has_value()};
    const Findings findings = try_project(context_, trial);
    add_judged_check("project", findings, stopwatch.seconds());
  }

  const Context& context_;
  const Host& host_;
  const Pairing& pairing_;
  const Subject& subject_;
  const ProofOptions& options_;
  Stopwatch stopwatch_;
  KitReport report_;
  SuiteBuild build_;
  Environment environment_;  // of the suite's programs
  GpuSurvey survey_;
  Variables observed_;
};

}  // namespace

Verdict verdict_of(const Checks& checks, std::size_t gpus) {
  if (std::ranges::any_of(checks, &Check::went_wrong)) return Verdict::failed;
  std::set<int> tried;
  for (const Check& check : checks) {
    if (check.is_inapplicable || check.is_left_out) continue;
    if (check.status != Status::passed) return Verdict::built;
    if (check.gpu) tried.insert(*check.gpu);
  }
  return gpus > 0 && tried.size() == gpus ? Verdict::proven : Verdict::built;
}

KitReport prove(const Context& context, const Pairing& pairing, const Subject& subject, const ProofOptions& options) {
  return with_a_cause(Proof(context, pairing, subject, options).run(), options.wanted);
}

KitReport with_a_cause(KitReport report, const Requirements& wanted) {
  const bool must_be_proven = wanted.gpu == GpuMode::require;
  const bool falls_short = report.verdict == Verdict::failed || (must_be_proven && report.verdict != Verdict::proven);
  if (falls_short && first_error(report.findings) == nullptr) {
    report.findings.push_back({Code::internal_error,
                               fmt::format("{} is {}, for no known reason.", report.name, name_of(report.verdict)), "",
                               "Run again with `-v`, and report what it prints."});
  }
  return report;
}

}  // namespace kitprobe
