#include "probe/proof/project_trial.h"

#include "presets/file_api.h"
#include "presets/json.h"
#include "probe/diagnose/log_reader.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/pins.h"

namespace kitprobe {
namespace {

class Inspection {
 public:
  Inspection(const Host& host, const ProjectTrial& trial, const Path& build_dir, const Path& trace)
      : host_(host),
        trial_(trial),
        kit_(trial.kit),
        build_dir_(build_dir),
        model_(read_codemodel(host.files, build_dir, trial.preset.configuration)) {
    append(toolkit_names_, backend_.legacy_toolkit_variables);
    Strings names{"CXX_STANDARD", "CMAKE_CXX_STANDARD", backend_.language + "_STANDARD",
                  backend_.cmake_variable("STANDARD")};
    for (const Strings* some : {&architecture_names_, &compiler_names_, &toolkit_names_}) append(names, *some);
    places_ = places_that_set(host.files, trace, trial.dir, names);
  }

  Findings findings() {
    const Json commands =
        Json::parse(host_.files.read(build_dir_ / "compile_commands.json", 0, SIZE_MAX).value_or(""), nullptr, false);
    for (const Json& entry : commands)
      check_command(command_words(text_member(entry, "command")), text_member(entry, "file"));
    for (const CompileGroup& group : model_.groups) check_group(group);
    if (kit_.toolkit) {
      check_toolkit_files(*kit_.toolkit);
      check_use_of_cuda();
    }
    return findings_;
  }

 private:
  // Reports each code once, since a project usually makes the same choice for all its targets.
  void report(Code code, const std::string& message, std::string evidence, std::string origin,
              const Strings& suspects) {
    if (has(map_to(findings_, &Finding::code), code)) return;
    for (const std::string& name : suspects) {
      if (origin.empty() && places_.contains(name)) origin = fmt::format("{}, which sets {}", places_.at(name), name);
    }
    if (!origin.empty()) evidence += "; see " + origin;
    const Finding finding{
        code, message, evidence,
        "Let the project set it only where it is not defined, or pass the project's own option with `-D`."};
    findings_.push_back(code == Code::project_overrides_standard && trial_.pins_standard ? finding.as(Severity::error)
                                                                                         : finding);
  }

  void expect_compiler(const std::string& program, const std::string& source) {
    const auto on_path =
        find_program(host_.files, with_variables(host_.environment, trial_.preset.environment).paths("PATH"), program);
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
    const bool is_cuda = has(option_values(words, {"-x"}), "cu") || source.ends_with(".cu");
    if (!is_cuda) {
      const bool is_cxx = has(Strings{"cpp", "cc", "cxx", "c++"}, source.substr(source.rfind('.') + 1));
      if (is_cxx || (source.ends_with(".c") && trial_.preset.cache.contains("CMAKE_C_COMPILER")))
        expect_compiler(words[0], source);
      return;
    }
    if (!kit_.toolkit || !backend_.is_named_by(host_, *kit_.toolkit, host_.path(words[0]))) {
      report(Code::project_overrides_toolkit,
             fmt::format("The project compiles CUDA with {}, which is not the kit's.", words[0]), "for " + source, "",
             toolkit_names_);
    }
    if (const Strings named = option_values(words, backend_.host_compiler_flags); !named.empty())
      expect_compiler(named.back(), source);
  }

  void check_group(const CompileGroup& group) {
    if (group.language != "CXX" && group.language != backend_.language) return;
    const std::string where = fmt::format("in the target {}", group.target);
    Traced standard = group.standard;
    for (const Traced& flag : group.flags) {
      if (!flag.text.starts_with("-std=") || after(flag.text, "++") == standard.text) continue;
      standard = {std::string(after(flag.text, "++").value_or("")), flag.origin};
    }
    if (!standard.text.empty() && standard.text != std::to_string(kit_.standard) &&
        !is_alias_of_kit_standard(standard.text)) {
      report(Code::project_overrides_standard,
             fmt::format("The project compiles {} as C++{}, and the kit was tried with C++{}.",
                         group.language == "CXX" ? "C++" : "CUDA", standard.text, kit_.standard),
             where, standard.origin, {group.language + "_STANDARD", "CMAKE_" + group.language + "_STANDARD"});
    }
    if (group.language != backend_.language) return;

    const Architectures built = backend_.architectures_in(map_to(group.flags, &Traced::text));
    if (map_to(built, &Architecture::name) == map_to(kit_.architectures, &Architecture::name) &&
        std::ranges::equal(built, kit_.architectures,
                           [](const auto& own, const auto& kits) { return own.machine_code || !kits.machine_code; })) {
      return;
    }
    const Traced* by_flag = first_where(
        group.flags, [](const Traced& flag) { return !flag.origin.empty() && contains(flag.text, "arch"); });
    report(Code::project_overrides_arch,
           fmt::format(
               "The project builds for {}, not the kit's {}.",
               built.empty() ? fmt::format("architectures that {} picks", backend_.compiler_name) : text_of(built, ","),
               text_of(kit_.architectures, ",")),
           where, by_flag ? by_flag->origin : "", architecture_names_);
  }

  bool is_alias_of_kit_standard(const std::string& standard) const {
    const std::map<int, std::string> aliases{{17, "1z"}, {20, "2a"}, {23, "2b"}};
    return aliases.contains(kit_.standard) && aliases.at(kit_.standard) == standard;
  }

  void check_toolkit_files(const Toolkit& own) {
    std::vector<Traced> paths = model_.paths;
    Strings names = backend_.legacy_toolkit_variables;
    names.push_back(fmt::format("{}_{}_EXECUTABLE", backend_.cmake_package, uppercase(backend_.compiler_name)));
    for (const std::string& name : names) {
      if (model_.cache.contains(name)) paths.push_back({model_.cache.at(name).value, ""});
    }
    std::map<std::string, std::string> origins;
    for (const Traced& path : paths) origins.emplace(path.text, path.origin);
    for (const auto& [text, origin] : origins) {
      if (!Path(text, own.root.syntax()).is_absolute()) continue;
      const Path real = resolve(host_.files, host_.path(text));
      for (const Toolkit& other : trial_.inventory.toolkits) {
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
    if (has(map_to(model_.groups, &CompileGroup::language), backend_.language)) return;
    const auto some_source = [&](std::string_view ending) {
      return std::ranges::any_of(model_.sources, [&](const Path& source) { return source.text().ends_with(ending); });
    };
    const bool uses_old_module = model_.cache.contains(backend_.legacy_flags_variable) && some_source(".cu");
    if (uses_old_module || some_source("-configure.rule")) {
      findings_.push_back({Code::project_not_tried,
                           "The project's CUDA commands are made as it builds, and were not read.",
                           uses_old_module ? "it uses FindCUDA" : "it has only sub-builds that could hold CUDA",
                           "Build it to see which architectures it takes.", Severity::warning});
      return;
    }
    Strings switches;
    for (const auto& [name, entry] : model_.cache) {
      const bool is_off = has(std::array{"OFF", "FALSE", "NO", "0"}, uppercase(entry.value));
      if (entry.type == "BOOL" && is_off && (contains(name, "CUDA") || contains(name, "GPU"))) switches.push_back(name);
    }
    std::ranges::stable_sort(switches, {},
                             [](const std::string& name) { return std::pair(!contains(name, "CUDA"), name.size()); });
    findings_.push_back({Code::project_without_cuda, "The project compiles no CUDA source with this preset.",
                         switches.empty() ? "" : excerpt("switched off: " + join(switches, ", ")),
                         fmt::format("Switch it on, as with `-D {}=ON`, or use `--cuda none`.",
                                     switches.empty() ? "OPTION" : switches.front())});
  }

  const Host& host_;
  const ProjectTrial& trial_;
  const Kit& kit_;
  const Backend& backend_ = backend_of(kit_);
  // The CMake variables and target properties by which a project can override each part of a kit.
  Strings architecture_names_{backend_.language + "_ARCHITECTURES", backend_.cmake_variable("ARCHITECTURES"),
                              backend_.cmake_variable("FLAGS")};
  Strings compiler_names_{"CMAKE_CXX_COMPILER", "CMAKE_C_COMPILER", backend_.cmake_variable("HOST_COMPILER"),
                          backend_.language + "_HOST_COMPILER"};
  Strings toolkit_names_{backend_.cmake_variable("COMPILER"), backend_.cmake_package + "_ROOT"};
  Path build_dir_;
  Codemodel model_;
  std::map<std::string, std::string> places_;
  Findings findings_;
};

}  // namespace

Findings try_project(const Context& context, const ProjectTrial& trial) {
  const Host& host = context.host;
  const TemporaryDirectory scratch;
  const Path build_dir = scratch.path() / "build";
  const Path trace = scratch.path() / "trace.json";
  for (const Path& query : codemodel_queries(build_dir)) {
    make_directories(query.parent());
    write_file(query, "");
  }

  Command command{.program = trial.cmake,
                  .arguments = {"-S", trial.dir.text(), "-B", build_dir.text(), "--trace-expand",
                                "--trace-format=json-v1", "--trace-redirect=" + trace.text()},
                  .environment = with_variables(host.environment, trial.preset.environment),
                  .dir = trial.dir,
                  .deadline = context.build_deadline(),
                  .output_limit = longest_text_file};
  if (!trial.preset.generator.empty()) append(command.arguments, {"-G", trial.preset.generator});
  for (const auto& [name, entry] : trial.preset.cache) {
    command.arguments.push_back(
        fmt::format("-D{}{}{}={}", name, entry.type.empty() ? "" : ":", entry.type, entry.value));
  }
  command.arguments.emplace_back("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON");

  const Outcome outcome = host.processes.run(command);
  if (outcome.succeeded()) return Inspection(host, trial, build_dir, trace).findings();
  const Path log = make_temporary_directory() / "configure.log";
  write_file(log, fmt::format("$ {}\n{}\n{}", command.text(), outcome.out, outcome.err));
  const std::string error =
      outcome.ending == Ending::exited ? first_error_in(outcome.err) : "CMake " + outcome.ending_text();
  return {{Code::project_configure_failed, "The kit works, but the project does not configure with it.",
           fmt::format("{}\nThe whole log is {}", error, log),
           "Give the project what it asks for, with `-D NAME=VALUE` or `--with`."}};
}

}  // namespace kitprobe
