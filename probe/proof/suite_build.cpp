#include "probe/proof/suite_build.h"

#include "presets/file_api.h"
#include "probe/diagnose/log/log_reader.h"
#include "probe/proof/build_inputs.h"
#include "probe/proof/suite_files.h"
#include "probe/system/service.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/stopwatch.h"
#include "toolchains/kits/ids.h"

namespace kitprobe {
namespace {

constexpr std::string_view log_name = "build.log";

SuiteBuildSpec without_project_variables(SuiteBuildSpec build_spec) {
  for (const std::string& name : build_spec.project_variables) build_spec.preset.cache.erase(name);
  return build_spec;
}

std::string standard_of(const SuiteBuildSpec& build_spec) {
  return build_spec.standard ? std::to_string(*build_spec.standard) : "";
}

// No key has a file's stamp, which differs on each copy of a machine. The build's inputs cover the tools' contents.
std::string key_of(const Kit& kit) {
  Strings parts{id_of(kit), kit.compiler.facts ? kit.compiler.facts->signature : ""};
  append(parts, map_to(tool_files(kit), &Path::text));
  return digest(parts);
}

std::string key_of(const Context& context, SuiteBuildSpec build_spec, const std::optional<Kit>& kit) {
  move_staged_paths(build_spec, Path("staged"));
  Strings parts{std::string(suite_digest()),
                KITPROBE_VERSION,
                context.cache.dir().text(),  // a build names its own files by their whole paths
                kit ? key_of(*kit) : "",
                standalone_presets_text(build_spec.preset, suite_preset),
                build_spec.cmake.text(),
                build_spec.language,
                build_spec.level == Level::full ? "full" : "",
                join(build_spec.libraries, ";"),
                standard_of(build_spec)};
  append(parts, map_to(build_spec.staged, &GeneratedFile::text));
  append(parts, build_variables(context.host.environment));
  return digest(parts);
}

}  // namespace

Environment build_environment(Environment environment, const Path& dir) {
  environment.set("CCACHE_RECACHE", "1");  // a compiler cache must run the real compiler
  environment.set("SCCACHE_RECACHE", "1");
  environment.set("LANGUAGE", "en");
  if (environment.syntax() == Syntax::windows) {
    environment.set("VSLANG", "1033");
    environment.set("VERBOSE", "1");  // without it, CMake drops what a successful link.exe prints
    // Otherwise MSBuild's and the compiler's servers would be shared with the user's builds, and killed with this one.
    environment.set("MSBUILDDISABLENODEREUSE", "1");
    environment.set("_MSPDBSRV_ENDPOINT_", digest({dir.text()}));
  }
  for (const char* name : {"MAKEFLAGS", "MFLAGS", "CLICOLOR_FORCE", "CMAKE_COLOR_DIAGNOSTICS"}) environment.unset(name);
  return environment;
}

void move_staged_paths(SuiteBuildSpec& build_spec, const Path& dir) {
  for (const GeneratedFile& file : build_spec.staged) {
    build_spec.preset.replace((build_spec.project_dir / own_dir_name / file.name).text(),
                              (dir / own_dir_name / file.name).text());
  }
}

void write_staged_files(const SuiteBuildSpec& build_spec, const Path& dir) {
  for (const GeneratedFile& file : build_spec.staged) {
    make_directories(dir / own_dir_name);
    write_file(dir / own_dir_name / file.name, file.text);
  }
}

SuiteBuild::SuiteBuild(const Context& context, SuiteBuildSpec build_spec, const std::optional<Kit>& kit)
    : context_(context),
      spec_(without_project_variables(std::move(build_spec))),
      slot_(context.cache.slot_for(key_of(context, spec_, kit))) {
  move_staged_paths(spec_, slot_.dir);
}

bool SuiteBuild::reuse() {
  const Files& files = context_.host.files;
  const auto kit_key = kit_key_if_current(context_.host, slot_.dir);
  const auto is_intact = [&](const GeneratedFile& file) {
    return read_text(files, slot_.dir / own_dir_name / file.name) == file.text;
  };
  if (!kit_key || !std::ranges::all_of(spec_.staged, is_intact)) return false;
  log_ = read_text(files, slot_.dir / log_name).value_or("");
  record_ = read_build_record(context_.host, slot_.dir / "build", spec_.preset, log_);
  if (record_.headers.empty()) return false;
  steps_ = {{.name = "configure", .status = Status::passed, .cached = true},
            {.name = "build", .status = Status::passed, .cached = true}};
  made_by_ = kit_key;
  return true;
}

bool SuiteBuild::was_made_by(const std::optional<Kit>& kit) const {
  return kit && made_by_ == key_of(*kit);
}

void write_suite(const Host& host, const SuiteBuildSpec& build_spec, const Path& dir) {
  const auto write = [&](const Path& file, std::string_view text) {
    make_directories(file.parent());
    write_file(file, text);
  };
  remove_tree(dir);
  for (const SuiteFile& file : suite_files()) write(dir / file.name, file.text);
  write_staged_files(build_spec, dir);
  write(dir / "CMakePresets.json", standalone_presets_text(build_spec.preset, suite_preset));
  write(dir / "options.cmake",
        fmt::format("set(SUITE_LANGUAGE \"{}\")\nset(SUITE_FULL {})\nset(SUITE_JOBS {})\nset(SUITE_LIBRARIES \"{}\")\n"
                    "set(SUITE_DEFAULT_STANDARD {})\n",
                    build_spec.language, build_spec.level == Level::full ? "ON" : "OFF", host.jobs,
                    join(build_spec.libraries, ";"), standard_of(build_spec)));
  write(query_file(dir / "build", "cmakeFiles-v1"), "");
  if (host.is_windows()) write(query_file(dir / "build", "codemodel-v2"), "");
  if (build_spec.is_unprivileged) give_to_unprivileged_user(dir.parent());
}

bool SuiteBuild::run_step(const std::string& name, const Strings& arguments) {
  const Command command{.program = spec_.cmake,
                        .arguments = arguments,
                        .environment = build_environment(context_.host.environment, slot_.dir),
                        .dir = slot_.dir,
                        .deadline = context_.build_deadline(),
                        .output_limit = longest_text_file / 4};
  const Stopwatch stopwatch;
  const Outcome outcome = context_.host.processes.run(command);
  const std::string output = outcome.out + "\n" + outcome.err;
  log_ += fmt::format("$ {}\n{}\n", command.text(), output);
  write_file(slot_.dir / log_name, log_);

  Check& step = steps_.emplace_back(Check{.name = name, .status = Status::passed, .seconds = stopwatch.seconds()});
  if (outcome.succeeded()) return true;
  if (outcome.ending == Ending::timed_out) {
    step.status = Status::timeout;
    step.message = fmt::format("it did not finish in {:.0f} s", command.deadline.count());
    failure_ = {Code::check_timeout, fmt::format("The suite's {} did not finish.", name), step.message,
                "Raise `--timeout`, or look for a tool that hangs."};
  } else {
    step.status = Status::failed;
    step.message = first_error_in(output);
    failed_output_ = output;
    failure_ = cause_in(read_log(output))
                   .value_or(Finding{Code::build_failed, fmt::format("The suite does not {}.", name),
                                     step.message.empty() ? "CMake " + outcome.ending_text() : step.message,
                                     "Fix the error above, or use another kit; `kitprobe kits` lists them."});
  }
  if (spec_.is_unprivileged)
    failure_->evidence +=
        "\nThe daemon is root, so it built as an unprivileged user, who must be able to read the files.";
  failure_->evidence += fmt::format("\nThe whole log is {}", keep_log());
  return false;
}

// cl.exe writes no dependency file, so Ninja is asked what it saw.
void SuiteBuild::log_headers_of_cl() {
  const Outcome outcome =
      context_.host.processes.run({.program = spec_.cmake,
                                   .arguments = {"--build", "--preset", suite_preset, "--", "-t", "deps"},
                                   .environment = context_.host.environment,
                                   .dir = slot_.dir,
                                   .deadline = context_.host.deadline});
  log_ += outcome.out;
  write_file(slot_.dir / log_name, log_);
}

void SuiteBuild::make(const std::string& label) {
  log_.clear();
  steps_.clear();
  started_ = std::chrono::system_clock::now();
  write_suite(context_.host, spec_, slot_.dir);

  const Files& files = context_.host.files;
  context_.progress("Configuring " + label);
  if (run_step("configure", {"--preset", suite_preset})) {
    Strings arguments{"--build", "--preset", suite_preset, "--parallel", std::to_string(context_.host.jobs)};
    // Ninja would fold the lists of headers into a file of its own format.
    const bool is_ninja = exists(files, slot_.dir / "build/build.ninja");
    if (is_ninja) append(arguments, {"--", "-d", "keepdepfile"});
    if (is_ninja && !spec_.libraries.empty()) arguments.emplace_back("-k0");  // keep going past a broken library
    if (exists(files, slot_.dir / "build/Makefile") && !spec_.libraries.empty()) append(arguments, {"--", "-k"});
    context_.progress("Building " + label);
    if (run_step("build", arguments) && is_ninja && context_.host.is_windows()) log_headers_of_cl();
  } else {
    steps_.push_back({.name = "build", .message = "the suite did not configure"});
  }
  record_ = read_build_record(context_.host, slot_.dir / "build", spec_.preset, log_);
  if (failure_) record_.programs = surviving_programs(files, slot_.dir / "build");
}

void SuiteBuild::keep(const Kit& kit) const {
  if (slot_.scratch) return;
  Paths tools = tool_files(kit);
  tools.push_back(spec_.cmake);
  record_build_inputs(context_.host, slot_.dir, spec_.preset, record_, {key_of(kit), tools, started_});
}

Paths SuiteBuild::inputs() const {
  return files_read_by(context_.host, slot_.dir, spec_.preset, record_);
}

Path SuiteBuild::keep_log() {
  if (!slot_.scratch) return slot_.dir / log_name;
  // A daemon proves again and again, so it keeps only its latest log.
  if (kept_log_.empty())
    kept_log_ = (spec_.is_unprivileged ? context_.cache.persistent_dir() : make_temporary_directory()) / log_name;
  write_file(kept_log_, log_);
  return kept_log_;
}

}  // namespace kitprobe
