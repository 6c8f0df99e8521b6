#include "probe/proof/retries.h"

#include "probe/experiments/root_cause.h"
#include "probe/proof/runner.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// A program that only needs its compiler to work.
struct SampleProgram {
  std::string language;  // as CMake names it
  Path compiler;
  std::string file;
  std::string_view source;
  Strings arguments;
  bool is_for_device = false;
};

std::vector<SampleProgram> samples_for(const Kit& kit) {
  const std::string headers(list_headers_flag);
  std::vector<SampleProgram> samples{
      {"C", kit.compiler.cc, "sample.c", "#include <stdio.h>\nint main(void) { return 0; }\n", {headers}},
      {"CXX", kit.compiler.cxx, "sample.cpp", "#include <cstdio>\nint main() { delete new int; }\n", {headers}}};
  if (const auto& toolkit = kit.toolkit) {
    const Backend& backend = *toolkit->backend;
    Strings flags = backend.sample_flags(kit, *toolkit);
    flags.push_back(backend.host_flag_prefix + headers);
    samples.push_back({backend.language, kit.device_program(),
                       "sample" + std::string(backend.cmake_model.source_suffix), backend.sample_source, flags, true});
  }
  return samples;
}

// Ninja prints each command that failed on the line after "FAILED:". A device compiler is slow, so another is
// preferred.
std::string failed_command_in(std::string_view output, const Kit* kit) {
  Strings commands;
  const auto lines = lines_of(output);
  for (std::size_t index = 0; index + 1 < lines.size(); ++index) {
    if (lines[index].starts_with("FAILED: ")) commands.emplace_back(lines[index + 1]);
  }
  std::ranges::stable_partition(commands, [&](const std::string& command) {
    return kit == nullptr || !kit->toolkit || !contains(command, kit->device_program().text());
  });
  return commands.empty() ? "" : commands.front();
}

// CMake writes "-MD -MT TARGET -MF FILE".
std::string without_dependency_file(std::string command) {
  const std::size_t start = command.find(" -MD -MT ");
  const std::size_t end = command.find(".d ", command.find(" -MF ", start));
  return end == std::string::npos ? command : command.erase(start, end + 2 - start);
}

// Where `part` is in `text` as whole words, or as whole entries of a list.
std::size_t find_whole(const std::string& text, std::string_view part, std::string_view separators) {
  for (std::size_t at = text.find(part); !part.empty() && at != std::string::npos; at = text.find(part, at + 1)) {
    const std::size_t end = at + part.size();
    if ((at == 0 || contains(separators, text.substr(at - 1, 1))) && contains(separators, text.substr(end, 1)))
      return at;
  }
  return std::string::npos;
}

class Retries {
 public:
  Retries(const Context& context, const SuiteBuild& build, const Kit* kit)
      : inherited_(context.host.environment), build_(build), kit_(kit), scratch_(build.dir() / "experiments") {}

  const Path& scratch() const { return scratch_; }

  std::vector<Step> steps_for(const Check& failed) const {
    std::vector<Step> steps;
    const auto samples = kit_ != nullptr && !scratch_.is_windows() ? samples_for(*kit_) : std::vector<SampleProgram>();
    const auto add_samples = [&](bool of_device) {
      for (const SampleProgram& sample : samples) {
        if (sample.is_for_device == of_device) steps.push_back(building(sample));
      }
    };
    const std::string& language = build_.spec().language;
    if (failed.name == "configure") {
      add_samples(false);
      if (!language.empty()) steps.push_back(with_cmake("configuring the suite's C++ part", "", false));
      add_samples(true);
      steps.push_back(with_cmake("configuring the suite", language, false));
    } else if (failed.name == "build") {
      const std::string command = scratch_.is_windows() ? "" : failed_command_in(build_.failed_output(), kit_);
      if (contains(command, " -c ")) steps.push_back(rerunning("preprocessing the source that failed", command, "-E"));
      steps.push_back(command.empty() ? with_cmake("building the suite", language, true)
                                      : rerunning("the build's failed command", command, "-c"));
    } else {
      steps.push_back(running_check(failed.name));
      add_samples(false);  // the variable may have done its harm as the program was built
      add_samples(true);
    }
    return steps;
  }

  CalledFiles called_files(const Host& host) const {
    if (kit_ == nullptr) return {};
    const Host of_build = host.with(host.files, under(host, build_.preset().build_environment));
    CalledFiles called = files_called_by(of_build, kit_->compiler.cxx, kit_->compiler.cc);
    if (const auto& toolkit = kit_->toolkit)
      append(called, toolkit->backend->called_files(of_build, *toolkit, kit_->compiler.cxx));
    return called;
  }

 private:
  // A preset that adds to a variable, as to PATH, was resolved with the inherited value. It gets the host's instead.
  Variables rebased(const Host& host, Variables variables) const {
    for (auto& [name, value] : variables) {
      const std::string old = inherited_.get(name);
      const std::size_t at = value == old ? std::string::npos : find_whole(value, old, " :;");
      if (at != std::string::npos) value.replace(at, old.size(), host.environment.get(name));
    }
    return variables;
  }

  Environment under(const Host& host, const Variables& of_preset) const {
    return with_variables(build_environment(host.environment, scratch_), rebased(host, of_preset));
  }

  bool preset_sets_flags() const {
    const auto is_of_flags = [](const auto& one) { return contains(one.first, "_FLAGS") && !one.second.value.empty(); };
    // These send a compiler to other files, as flags do.
    const Strings variables{"CFLAGS",          "CXXFLAGS",      "LDFLAGS", build_.spec().language + "FLAGS",
                            "GCC_EXEC_PREFIX", "COMPILER_PATH", "CPATH",   "CPLUS_INCLUDE_PATH"};
    const ResolvedPreset& preset = build_.preset();
    const auto is_set = [&](const std::string& name) {
      return preset.environment.contains(name) || preset.build_environment.contains(name);
    };
    return std::ranges::any_of(preset.cache, is_of_flags) || std::ranges::any_of(variables, is_set);
  }

  // An inherited variable from which CMake starts a cache variable, unless the preset sets either.
  std::string taken_by_cmake(const Host& host, const std::string& variable, const std::string& of_cache) const {
    const ResolvedPreset& preset = build_.preset();
    return preset.cache.contains(of_cache) || preset.environment.contains(variable) ? ""
                                                                                    : host.environment.get(variable);
  }

  Step building(const SampleProgram& sample) const {
    const auto run = [this, sample](const Host& host) {
      write_file(scratch_ / sample.file, sample.source);

      Command command{sample.compiler, sample.arguments, under(host, build_.preset().environment), scratch_};
      const std::string prefix = "CMAKE_" + sample.language;
      append(command.arguments, shell_words(taken_by_cmake(host, sample.language + "FLAGS", prefix + "_FLAGS")));
      if (!sample.is_for_device)
        append(command.arguments, shell_words(taken_by_cmake(host, "LDFLAGS", "CMAKE_EXE_LINKER_FLAGS")));
      append(command.arguments, {sample.file, "-o", "sample"});
      const std::string launcher = taken_by_cmake(host, prefix + "_COMPILER_LAUNCHER", prefix + "_COMPILER_LAUNCHER");
      if (!launcher.empty()) {
        Strings words;
        for (const std::string_view word : split(launcher, ";")) words.push_back(shell_quote(word));
        command.arguments = {"-c", join(words, " ") + " " + command.text()};
        command.program = Path("/bin/sh");
      }
      return host.processes.run(command);
    };
    return {fmt::format("building a small program with {}", sample.compiler.name()), run};
  }

  Step with_cmake(const std::string& name, const std::string& language, bool builds) const {
    const auto run = [this, language, builds](const Host& host) {
      SuiteBuildSpec spec = build_.spec();
      spec.language = language;
      if (language.empty()) spec.libraries.clear();
      spec.preset.environment = rebased(host, spec.preset.environment);
      spec.preset.build_environment = rebased(host, spec.preset.build_environment);
      const Path dir = scratch_ / "suite";
      write_suite(host, spec, dir);
      Command command{spec.cmake, {"--preset", suite_preset}, build_environment(host.environment, dir), dir};
      Outcome configured = host.processes.run(command);
      if (!builds || !configured.succeeded()) return configured;
      command.arguments = {"--build", "--preset", suite_preset, "--parallel", std::to_string(host.jobs)};
      return host.processes.run(command);
    };
    return {name, run, preset_sets_flags()};
  }

  // CMake copied variables such as CXXFLAGS into the command, so to leave one out is to take it out of there.
  Step rerunning(const std::string& name, const std::string& command, const std::string& mode) const {
    const bool is_of_device = kit_ != nullptr && kit_->toolkit && contains(command, kit_->device_program().text());
    const std::string headers =
        (is_of_device ? backend_of(*kit_).host_flag_prefix : "") + std::string(list_headers_flag);
    // A device compiler refuses to write dependencies while it only preprocesses.
    const std::string listing =
        replace_all(without_dependency_file(command), " -c ", fmt::format(" {} {} ", headers, mode));
    const auto run = [this, listing](const Host& host) {
      std::string line = listing;
      for (const auto& [variable, value] : inherited_.variables()) {
        const std::string flags(trim(value));
        const std::size_t at = find_whole(line, flags, " ");
        const bool is_copied = variable.ends_with("FLAGS") || variable.ends_with("_LAUNCHER");
        if (is_copied && at != std::string::npos && !host.environment.find(variable)) line.erase(at, flags.size());
      }
      Outcome outcome = host.processes.run(
          {Path("/bin/sh"), {"-c", line}, under(host, build_.preset().build_environment), build_.dir() / "build"});
      outcome.out += "\n" + line;  // it names the libraries and the programs
      return outcome;
    };
    return {name, run, preset_sets_flags()};
  }

  // A program that did not start is reported under its own name.
  Step running_check(const std::string& name) const {
    const auto run = [this, name](const Host& host) {
      for (const Path& file : build_.record().programs) {
        const SuiteProgram program{host, file,
                                   with_variables(host.environment, rebased(host, build_.preset().test_environment))};
        const SuiteProgram::Listing listing = program.list();
        std::optional<CheckResult> result = listing.failure;
        if (has(listing.host_checks, name)) result = program.run({name}, std::nullopt).front();
        if (!result || !result->check.went_wrong()) continue;
        return Outcome{result->check.status == Status::timeout ? Ending::timed_out : Ending::exited, 1,
                       result->check.message, result->output};
      }
      return Outcome();
    };
    return {"the check " + name, run, preset_sets_flags()};
  }

  const Environment& inherited_;
  const SuiteBuild& build_;
  const Kit* kit_;
  Path scratch_;
};

}  // namespace

void add_root_cause(const Context& context, const SuiteBuild& build, const Kit* kit, CheckResults& results) {
  // Root must not write or remove anything in a directory where another user's code has run.
  if (build.spec().is_unprivileged) return;
  CheckResult* failed = first_where(results, [](const CheckResult& one) { return one.check.went_wrong(); });
  const Finding* symptom = failed ? first_error(failed->findings) : nullptr;
  if (symptom == nullptr || failed->check.name == "project" || failed->check.name == "identity") return;
  // What hung or ran out of memory would only do so again.
  if (failed->check.status == Status::timeout || symptom->code == Code::build_out_of_memory) return;

  const Retries retries(context, build, kit);
  const auto cause = find_root_cause(context.host, *context.experiment_time, context.progress,
                                     {.steps = retries.steps_for(failed->check),
                                      .called_files = [&](const Host& host) { return retries.called_files(host); },
                                      .own_dir = build.dir(),
                                      .scratch = retries.scratch(),
                                      .symptom = *symptom});
  if (cause) failed->findings.insert(failed->findings.begin(), *cause);
}

}  // namespace kitprobe
