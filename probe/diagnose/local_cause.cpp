#include "probe/diagnose/local_cause.h"

#include "probe/diagnose/default_build.h"
#include "probe/diagnose/log/log_findings.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

const Toolkit* toolkit_named_by(const Host& host, const Inventory& inventory, const LogFacts& facts) {
  const Path file = resolve(host.files, facts.toolkit_file);
  return first_where(inventory.toolkits, [&](const Toolkit& one) {
    const bool has_its_version = one.version().first(facts.cuda.size()) == facts.cuda;
    if (facts.toolkit_file.empty()) return !facts.cuda.empty() && has_its_version;
    const bool is_its_file =
        one.backend->vendor->is_named_by(host, one, facts.toolkit_file) || file.is_within(one.include_dir);
    return is_its_file && (facts.cuda.empty() || has_its_version);
  });
}

const Compiler* compiler_named_by(const Inventory& inventory, const LogFacts& facts) {
  return first_where(inventory.compilers, [&](const Compiler& one) {
    return one.facts && one.facts->family == Family::gcc && !facts.gcc.empty() &&
           one.facts->version.first(facts.gcc.size()) == facts.gcc;
  });
}

// Findings about this machine, used to choose among the possible causes of a symptom.
Findings state_of_machine(const Inventory& inventory, const DefaultBuild& default_build) {
  Findings found = default_build.findings;
  const GpuSurvey survey = inventory.surveys().front();
  if (survey.fault) found.insert(found.begin(), *survey.fault);
  if (survey.sign_of_gpu.empty())
    found.push_back(general_finding(Code::gpu_missing, "no device node, driver or PCI bus shows one"));
  return found;
}

}  // namespace

bool could_be_from(const Host& host, const Inventory& inventory, const LogFacts& facts) {
  if (facts.is_of_windows && !host.is_windows()) return false;
  if (!facts.python_prefix.empty() && !exists(host.files, facts.python_prefix)) return false;
  if (!facts.gcc.empty() && compiler_named_by(inventory, facts) == nullptr) return false;
  return (facts.toolkit_file.empty() && facts.cuda.empty()) || toolkit_named_by(host, inventory, facts) != nullptr;
}

Findings local_findings_of(const Host& host, const Inventory& inventory, const LogSummary& log) {
  const std::vector<Code>& causes = log.causes.codes;
  const DefaultBuild plain = diagnose_default_build(host, inventory).build;
  const Toolkit* toolkit = toolkit_named_by(host, inventory, log.facts);
  const Compiler* compiler = compiler_named_by(inventory, log.facts);
  const FailedBuild failed{host, inventory, log, toolkit != nullptr ? toolkit : plain.toolkit,
                           compiler != nullptr ? compiler : plain.host_compiler};

  // The machine's findings describe a default build, and the failed build may have used other tools.
  const bool is_plain = failed.toolkit == plain.toolkit && failed.compiler == plain.host_compiler;
  const Findings state = state_of_machine(inventory, plain);
  const Finding* seen = first_where(state, [&](const Finding& finding) {
    const Topic topic = facts_of(finding.code).topic;
    return has(causes, finding.code) &&
           (causes.size() > 1 || is_plain || topic == Topic::driver || topic == Topic::loading);
  });
  if (seen != nullptr && seen->code != Code::toolkit_layout_unexpected) {
    Finding finding = seen->causing(Exit::broken).as(log.has_failed ? Severity::error : Severity::warning);
    finding.evidence = std::string(trim(log.error + "\n" + finding.evidence));
    finding.confidence = causes.size() == 1 ? log.causes.confidence : Confidence::likely;
    return {finding};
  }

  LogSummary narrowed = log;
  if (!inventory.toolkits.empty() && causes.size() > 1) std::erase(narrowed.causes.codes, Code::toolkit_missing);
  if (narrowed.causes.codes.front() != causes.front()) narrowed.causes = narrowed.causes.saying("");
  Findings found = findings_of(narrowed);
  found[0] = with_local_fix(failed, found[0]);
  return found;
}

}  // namespace kitprobe
