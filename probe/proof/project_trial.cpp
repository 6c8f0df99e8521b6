#include "probe/proof/project_trial.h"

#include <set>

#include "presets/file_api.h"
#include "presets/json.h"
#include "probe/diagnose/log/log_reader.h"
#include "probe/proof/project_fixes.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/stopwatch.h"
#include "toolchains/kits/pins.h"

namespace kitprobe {
namespace {

// From the text of -std=c++NN. 0 if there is none. C++98 counts as C++03, so that the years are in order.
int year_of(const std::string& standard) {
  static const std::map<std::string, int> drafts{{"", 0},    {"98", 3},  {"1y", 14}, {"1z", 17},
                                                 {"2a", 20}, {"2b", 23}, {"2c", 26}};
  return drafts.contains(standard) ? drafts.at(standard) : parse_int(standard).value_or(0);
}

class Inspection {
 public:
  Inspection(const Pairing& pairing, const SuiteBuildSpec& spec, const Kit& kit, const Path& build_dir,
             const Path& trace)
      : host_(pairing.host),
        pairing_(pairing),
        preset_(spec.preset),
        kit_(kit),
        build_dir_(build_dir),
        model_(read_codemodel(host_.files, build_dir, preset_.configuration)) {
    append(toolkit_names_, backend_.legacy_toolkit_variables);
    Strings names{"CXX_STANDARD", "CMAKE_CXX_STANDARD", backend_.language + "_STANDARD",
                  backend_.cmake_variable("STANDARD")};
    for (const Strings* some : {&architecture_names_, &compiler_names_, &toolkit_names_}) append(names, *some);
    places_ = places_that_set(host_.files, trace, spec.project_dir, names);
  }

  Findings findings() {
    const Json commands =
        Json::parse(host_.files.read(build_dir_ / "compile_commands.json", 0, SIZE_MAX).value_or(""), nullptr, false);
    for (const Json& entry : commands)
      check_command(command_words(text_member(entry, "command")), text_member(entry, "file"));
    for (const CompileGroup& group : model_.groups) check_group(group);
    if (kit_.toolkit && device_language(kit_)) {
      check_toolkit_files(*kit_.toolkit);
      check_use_of_cuda();
    }
    return findings_;
  }

  const CacheVariables& cache() const { return model_.cache; }
  // The highest standard that the project uses, if that is above the kit's.
  std::optional<int> higher_standard() const { return higher_standard_; }

 private:
  bool has_reported(Code code) const { return has(map_to(findings_, &Finding::code), code); }

  // Reports each code once, since a project usually makes the same choice for all its targets.
  void report(Code code, const std::string& message, std::string evidence, std::string origin,
              const Strings& suspects) {
    if (has_reported(code)) return;
    for (const std::string& name : suspects) {
      if (origin.empty() && places_.contains(name)) origin = fmt::format("{}, which sets {}", places_.at(name), name);
    }
    if (!origin.empty()) evidence += "; see " + origin;
    Finding finding{code, message, evidence,
                    "Make the project set it only if it is not defined, or pass the project's own option with `-D`."};
    if (code == Code::project_overrides_arch)
      finding.fix += " To accept the project's architectures, name them with `--arch`.";
    findings_.push_back(
        code == Code::project_overrides_standard && pairing_.wanted.standard ? finding.as(Severity::error) : finding);
  }

  void expect_compiler(const std::string& program, const std::string& source) {
    const auto on_path =
        find_program(host_.files, with_variables(host_.environment, preset_.environment).paths("PATH"), program);
    const Path file = on_path.value_or(host_.path(program));
    if (meets(
            host_, kit_.compiler,
            {.path = is_directory(host_.files, file) ? as_program(file / (host_.is_windows() ? "cl" : "gcc")) : file}))
      return;
    report(Code::project_overrides_compiler,
           fmt::format("The project compiles with {}, not the kit's {}.", program, kit_.compiler.label()),
           "for " + source, "", compiler_names_);
  }

  // The file API leaves out which program a command runs, and the host compiler that CMake adds.
  void check_command(const Strings& words, const std::string& source) {
    if (words.empty()) return;
    if (is_the_toolkits_wrapper(host_.path(words[0]))) {
      uses_wrapper_ = true;
      return;
    }
    const auto is_asked_for = [&](const std::string& language) {
      return has(option_values(words, {"-x"}), language) || has(words, "-x" + language);
    };
    const bool is_for_device =
        std::ranges::any_of(Strings{"cu", "cuda", "hip"}, is_asked_for) || source.ends_with(".cu");
    if (!is_for_device) {
      const bool is_cxx = has(Strings{"cpp", "cc", "cxx", "c++"}, source.substr(source.rfind('.') + 1));
      if (is_cxx || (source.ends_with(".c") && preset_.cache.contains("CMAKE_C_COMPILER")))
        expect_compiler(words[0], source);
      return;
    }
    const Path program = host_.path(words[0]);
    if (kit_.device_compiler ? !kit_.device_compiler->answers_to(host_.files, program)
                             : !kit_.toolkit || !backend_.vendor->is_named_by(host_, *kit_.toolkit, program)) {
      report(Code::project_overrides_toolkit,
             fmt::format("The project compiles {} with {}, which is not the kit's.", backend_.language, words[0]),
             "for " + source, "", toolkit_names_);
    }
    if (const Strings named = option_values(words, backend_.host_compiler_flags); !named.empty())
      expect_compiler(named.back(), source);
    if (const Strings named = option_values(words, backend_.toolkit_flags); !named.empty())
      expect_toolkit(host_.path(named.back()), source);
  }

  bool is_the_toolkits_wrapper(const Path& program) const {
    return kit_.toolkit && !backend_.compiler_wrapper.empty() &&
           same_file(host_.files, program, kit_.toolkit->root / "bin" / backend_.compiler_wrapper);
  }

  void expect_toolkit(const Path& dir, const std::string& source) {
    if (!kit_.toolkit) return;
    const Path real = resolve(host_.files, dir);
    // Other toolkits may be under /usr too, in /usr/local.
    const Path own = resolve(host_.files, kit_.toolkit->root);
    if (real == own || real.is_within(kit_.toolkit->is_in_system_dirs() ? own / "lib" : own)) return;
    report(Code::project_overrides_toolkit,
           fmt::format("The project takes the toolkit in {}, not the kit's {}.", dir, kit_.toolkit->label()),
           "for " + source, "", toolkit_names_);
  }

  void check_flags(const CompileGroup& group) {
    const Strings flags = map_to(group.flags, &Traced::text);
    if (group.language != backend_.language || has_reported(Code::project_flag_refused) ||
        !tried_flags_.insert(flags).second)
      return;
    const std::string refusal = backend_.why_flags_are_refused(host_, kit_, flags);
    if (refusal.empty()) return;
    const Traced* culprit =
        first_where(group.flags, [&](const Traced& flag) { return contains(refusal, "'" + flag.text + "'"); });
    findings_.push_back(
        general_finding(Code::project_flag_refused,
                        fmt::format("{}\nin the target {}{}", refusal, group.target,
                                    culprit && !culprit->origin.empty() ? "; see " + culprit->origin : "")));
  }

  void check_group(const CompileGroup& group) {
    if (group.language != "CXX" && group.language != backend_.language) return;
    const std::string where = fmt::format("in the target {}", group.target);
    Traced standard = group.standard;
    for (const Traced& flag : group.flags) {
      if (!flag.text.starts_with("-std=") || after(flag.text, "++") == standard.text) continue;
      standard = {std::string(after(flag.text, "++").value_or("")), flag.origin};
    }
    // A kit that was tried with a standard can build for the older ones too.
    const int year = year_of(standard.text);
    if (year != 0 && (pairing_.wanted.standard ? year != kit_.standard : year > kit_.standard)) {
      higher_standard_ = std::max(higher_standard_.value_or(0), year);
      report(Code::project_overrides_standard,
             fmt::format("The project compiles {} as C++{}, and the kit was tried with C++{}.",
                         group.language == "CXX" ? "C++" : group.language, standard.text, kit_.standard),
             where, standard.origin, {group.language + "_STANDARD", "CMAKE_" + group.language + "_STANDARD"});
    }
    if (!is_for_gpu(group)) return;
    check_flags(group);

    const Architectures built = backend_.architectures_in(map_to(group.flags, &Traced::text));
    if (serves_the_kits_gpus(built)) return;
    const Traced* by_flag = first_where(
        group.flags, [](const Traced& flag) { return !flag.origin.empty() && contains(flag.text, "arch"); });
    report(Code::project_overrides_arch,
           fmt::format(
               "The project builds for {}, not the kit's {}.",
               built.empty() ? fmt::format("architectures that {} picks", backend_.compiler_name) : text_of(built, ","),
               text_of(kit_.architectures, ",")),
           where, by_flag ? by_flag->origin : "", architecture_names_);
  }

  // Kokkos compiles C++ sources for the GPU, through a wrapper of the device compiler.
  bool is_for_gpu(const CompileGroup& group) const {
    return group.language == backend_.language ||
           !backend_.architectures_in(map_to(group.flags, &Traced::text)).empty();
  }

  // A project may ask for more of an architecture's features, as ggml does by turning 120 into 120a.
  bool serves_the_kits_gpus(const Architectures& built) const {
    const auto is_covered = [&](const Architecture& kits) {
      return std::ranges::any_of(built, [&](const Architecture& own) {
        return own.number == kits.number && own.reach >= kits.reach && (own.machine_code || !kits.machine_code);
      });
    };
    const auto is_wanted = [&](const Architecture& own) {
      return has(map_to(kit_.architectures, &Architecture::number), own.number);
    };
    const GpuSurvey gpus = pairing_.wanted.gpu == GpuMode::off ? GpuSurvey() : pairing_.inventory.gpu;
    return kit_.toolkit && std::ranges::all_of(kit_.architectures, is_covered) &&
           std::ranges::all_of(built, is_wanted) &&
           first_error(backend_.check_architectures(*kit_.toolkit, built, gpus)) == nullptr;
  }

  void check_toolkit_files(const Toolkit& own) {
    std::vector<Traced> paths = model_.paths;
    Strings names = backend_.legacy_toolkit_variables;
    names.push_back(
        fmt::format("{}_{}_EXECUTABLE", backend_.vendor->cmake_package, uppercase(default_backend().compiler_name)));
    for (const std::string& name : names) {
      if (model_.cache.contains(name)) paths.push_back({model_.cache.at(name).value, ""});
    }
    std::map<std::string, std::string> origins;
    for (const Traced& path : paths) origins.emplace(path.text, path.origin);
    for (const auto& [text, origin] : origins) {
      if (!Path(text, own.root.syntax()).is_absolute()) continue;
      const Path real = resolve(host_.files, host_.path(text));
      for (const Toolkit& other : pairing_.inventory.toolkits) {
        const auto holds_it = [&](const Path& part) {
          return !part.empty() && real.is_within(resolve(host_.files, part));
        };
        if (other.root == own.root || other.is_in_system_dirs()) continue;
        if (!holds_it(other.include_dir) && !holds_it(other.library_dir) && !holds_it(other.compiler)) continue;
        report(Code::project_overrides_toolkit,
               fmt::format("The project takes files of {} into a {} build.", other.label(), own.label()), text, origin,
               toolkit_names_);
      }
    }
  }

  void check_use_of_cuda() {
    if (std::ranges::any_of(model_.groups, [&](const CompileGroup& group) { return is_for_gpu(group); })) return;
    const auto some_source = [&](std::string_view ending) {
      return std::ranges::any_of(model_.sources, [&](const Path& source) { return source.text().ends_with(ending); });
    };
    const bool uses_old_module = model_.cache.contains(backend_.legacy_flags_variable) && some_source(".cu");
    std::string reason;
    if (some_source("-configure.rule")) reason = "it has only sub-builds that could hold " + backend_.language;
    if (uses_old_module) reason = "it uses Find" + backend_.language;
    if (uses_wrapper_) reason = "it compiles with " + backend_.compiler_wrapper;
    if (!reason.empty()) {
      findings_.push_back(
          {Code::project_not_tried,
           fmt::format("The project's {} commands are made as it builds, and were not read.", backend_.language),
           reason, "Build it to see which architectures it takes.", Severity::warning});
      return;
    }
    const Strings switches = switches_that_are_off(model_.cache, backend_);
    findings_.push_back(
        {Code::project_without_cuda,
         fmt::format("The project compiles no {} source with this preset.", backend_.language),
         switches.empty() ? "" : excerpt("switched off: " + join(switches, ", ")),
         fmt::format("Switch it on, as with `-D {}=ON`, or use {}.", switches.empty() ? "OPTION" : switches.front(),
                     &backend_ == &default_backend() ? "`--cuda none`" : "another `--backend`")});
  }

  const Host& host_;
  const Pairing& pairing_;
  const ResolvedPreset& preset_;
  const Kit& kit_;
  const Backend& backend_ = backend_of(kit_);
  // The CMake variables and target properties by which a project can override each part of a kit.
  Strings architecture_names_{backend_.language + "_ARCHITECTURES", backend_.cmake_variable("ARCHITECTURES"),
                              backend_.cmake_variable("FLAGS")};
  Strings compiler_names_{"CMAKE_CXX_COMPILER", "CMAKE_C_COMPILER", backend_.cmake_variable("HOST_COMPILER"),
                          backend_.language + "_HOST_COMPILER"};
  Strings toolkit_names_{backend_.cmake_variable("COMPILER"), backend_.vendor->cmake_package + "_ROOT"};
  Path build_dir_;
  Codemodel model_;
  std::map<std::string, std::string> places_;
  Findings findings_;
  std::set<Strings> tried_flags_;
  bool uses_wrapper_ = false;
  std::optional<int> higher_standard_;
};

Command configure_command(const Context& context, const SuiteBuildSpec& spec, const Path& build_dir,
                          const Path& trace) {
  Command command{.program = spec.cmake,
                  .arguments = {"-S", spec.project_dir.text(), "-B", build_dir.text(), "--trace-expand",
                                "--trace-format=json-v1", "--trace-redirect=" + trace.text()},
                  .environment = with_variables(context.host.environment, spec.preset.environment),
                  .dir = spec.project_dir,
                  .deadline = context.build_deadline(),
                  .output_limit = longest_text_file};
  if (!spec.preset.generator.empty()) append(command.arguments, {"-G", spec.preset.generator});
  for (const auto& [name, entry] : spec.preset.cache) {
    command.arguments.push_back(
        fmt::format("-D{}{}{}={}", name, entry.type.empty() ? "" : ":", entry.type, entry.value));
  }
  command.arguments.emplace_back("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  return command;
}

ProjectTrial failed_trial(const Command& command, const Outcome& outcome, const Kit& kit) {
  const Path log = make_temporary_directory() / "configure.log";
  write_file(log, fmt::format("$ {}\n{}\n{}", command.text(), outcome.out, outcome.err));
  // What comes before CMake's own error is from programs that the project ran, and got over.
  const std::size_t start = outcome.err.find("CMake Error");
  const std::string error = outcome.ending == Ending::exited
                                ? first_error_in(outcome.err.substr(start == std::string::npos ? 0 : start))
                                : "CMake " + outcome.ending_text();
  ProjectTrial trial{
      .findings = {{Code::project_configure_failed, fmt::format("The project does not configure with {}.", kit.name),
                    fmt::format("{}\nThe whole log is {}", error, log),
                    "Give the project what it asks for, with `-D NAME=VALUE` or `--with`."}},
      .refused = refused_part(outcome.err, backend_of(kit))};
  // CMake 4 names this way out itself.
  if (contains(outcome.err, "-DCMAKE_POLICY_VERSION_MINIMUM=3.5"))
    trial.fixes = {{Code::project_configure_failed, {NeededOption{"CMAKE_POLICY_VERSION_MINIMUM", "3.5"}}}};
  return trial;
}

// Leaves out the fixes that the preset already has a value for, and gives each other one its line.
void place_fixes(const Host& host, const SuiteBuildSpec& spec, const Path& trace, std::vector<ProjectFix>& fixes) {
  const auto name_of = [](const ProjectFix& fix) {
    return fix.need.option() ? fix.need.option()->name : "CMAKE_CXX_STANDARD";
  };
  std::erase_if(fixes, [&](const ProjectFix& fix) { return spec.preset.cache.contains(name_of(fix)); });
  if (fixes.empty()) return;
  const auto places = places_that_set(host.files, trace, spec.project_dir, map_to(fixes, name_of));
  for (ProjectFix& fix : fixes) {
    const std::string place = places.contains(name_of(fix)) ? places.at(name_of(fix)) : "CMakeLists.txt:1";
    fix.need.file = spec.project_dir / place.substr(0, place.rfind(':'));
    fix.need.line = parse_int(place.substr(place.rfind(':') + 1)).value_or(1);
  }
}

}  // namespace

CheckResult ProjectTrial::result() const {
  const Finding* fault = first_error(findings);
  return {.check = {"project", fault ? Status::failed : Status::passed, fault ? fault->message : "", seconds},
          .findings = findings};
}

ProjectTrial try_project(const Context& context, const Pairing& pairing, const ProofTarget& target, const Kit& kit) {
  const Host& host = context.host;
  context.progress("Configuring the project with " + target.name);
  const Stopwatch stopwatch;
  const TemporaryDirectory scratch;
  const Path build_dir = scratch.path() / "build";
  const Path trace = scratch.path() / "trace.json";
  SuiteBuildSpec spec = target.build_spec;
  move_staged_paths(spec, scratch.path());
  write_staged_files(spec, scratch.path());
  for (const Path& query : codemodel_queries(build_dir)) {
    make_directories(query.parent());
    write_file(query, "");
  }

  const Command command = configure_command(context, spec, build_dir, trace);
  const Outcome outcome = host.processes.run(command);
  ProjectTrial trial;
  if (outcome.succeeded()) {
    Inspection inspection(pairing, spec, kit, build_dir, trace);
    trial.findings = inspection.findings();
    trial.fixes = fixes_for(trial.findings, inspection.cache(), kit);
    if (const auto year = inspection.higher_standard(); !pairing.wanted.standard && (year == 20 || year == 23)) {
      trial.fixes.push_back(
          {Code::project_overrides_standard, need_of(host, Requirement::standard, std::to_string(year.value_or(0)),
                                                     spec.project_dir / "CMakeLists.txt", 1)});
    }
  } else {
    trial = failed_trial(command, outcome, kit);
  }
  place_fixes(host, spec, trace, trial.fixes);
  for (ProjectFix& fix : trial.fixes) fix.need.language = needs_language_of(backend_of(kit));
  trial.seconds = stopwatch.seconds();
  return trial;
}

}  // namespace kitprobe
