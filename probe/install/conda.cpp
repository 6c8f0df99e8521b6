// Installing from conda-forge with micromamba, mamba or conda.
#include "presets/json.h"
#include "probe/install/installer.h"
#include "probe/system/disk.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

Json parsed_or_null(std::string_view text) {
  Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded()) json = nullptr;
  return json;
}

ExactPackage package_of_record(const Json& record) {
  const Json& size = member(record, "size");
  return {text_member(record, "name"),
          text_member(record, "version"),
          text_member(record, record.contains("build") ? "build" : "build_string"),
          text_member(record, "sha256"),
          text_member(record, "url"),
          text_member(record, "license"),
          size.is_number_unsigned() ? std::optional(size.get<std::uint64_t>()) : std::nullopt};
}

// conda describes in full only the packages that it must fetch.
ExactPackages planned_packages(const Json& actions) {
  const ExactPackages fetched = map_to(member(actions, "FETCH"), package_of_record);
  ExactPackages packages = map_to(member(actions, "LINK"), package_of_record);
  for (ExactPackage& package : packages) {
    const auto* full = first_where(fetched, [&](const ExactPackage& one) { return one.name == package.name; });
    if (full != nullptr) package = *full;
    package.is_cached = full == nullptr;
  }
  return packages;
}

std::string conda_spec(const ExactPackage& package) {
  return fmt::format("{}=={}{}", package.name, package.version, package.build.empty() ? "" : "=" + package.build);
}

// The installers hide a password or a token in what they print.
bool has_secret(std::string_view url) {
  return contains(url, "@") || contains(url, "*") || contains(url, "/t/");
}

// What went wrong, from the JSON of a failed run.
std::string complaint_in(const Json& answer) {
  Strings lines{text_member(answer, "error")};
  for (const Json& entry : member(answer, "log_history")) lines.push_back(text_member(entry, "message"));
  append(lines, texts_member(answer, "solver_problems"));
  return join(lines, "\n");
}

// What the user has set the installer up with.
struct CondaSettings {
  bool is_classic = false;  // conda, or a mamba 1, which is built on it
  Strings channel_flags;
  Paths package_caches;
};

class Conda : public Installer {
 public:
  Conda(const Host& host, Path program, std::string name)
      : host_(host), program_(std::move(program)), name_(std::move(name)) {}

  std::string name() const override { return name_; }
  Repository repository() const override { return Repository::conda_forge; }

  Resolution resolve(const PackageSpecs& specs, const ExactPackages& kept) const override {
    const TemporaryDirectory scratch;
    Command command = create(scratch.path() / "prefix");
    append(command.arguments, {"--dry-run", "--json"});
    append(command.arguments, map_to(specs, &PackageSpec::text));
    append(command.arguments, map_to(kept, conda_spec));
    const Outcome outcome = host_.processes.run(command);
    const Json answer = parsed_or_null(outcome.out);
    const ExactPackages packages = planned_packages(member(answer, "actions"));
    if (outcome.succeeded() && !packages.empty()) return {packages};

    const Strings problems = texts_member(answer, "solver_problems");
    const std::string exception = text_member(answer, "exception_name");
    // That is all that mamba says there of a package that does not exist.
    if (has(problems, "unsupported request"))
      return {.refusal = last_lines(replace_all(complaint_in(answer), "unsupported request", ""))};
    if (!problems.empty()) return {.refusal = last_lines(join(problems, "\n"))};
    if (contains(exception, "Unsatisfiable") || contains(exception, "NotFound"))
      return {.refusal =
                  last_lines(before(before(text_member(answer, "error"), "Could not solve"), "Current channels"))};
    refuse_to_go_on(name_, outcome, outcome.err + "\n" + (answer.is_null() ? outcome.out : complaint_in(answer)));
  }

  ExactPackages install(const PackageSpecs&, const ExactPackages& resolved, const InstallPlaces& places,
                        const DownloadProgress& progress) const override {
    const Path list = places.scratch / "packages.txt";
    write_file(list, package_list(resolved));
    Command command = create(places.prefix);
    append(command.arguments, {"--file", list.native_text()});
    // Some packages have their prefix written into their files.
    if (settings().is_classic) {
      command.environment.set("CONDA_TARGET_PREFIX_OVERRIDE", places.final_prefix.native_text());
    } else {
      append(command.arguments, {"--relocate-prefix", places.final_prefix.native_text()});
    }
    const Outcome outcome = run_with_progress(host_, command, [&] { return downloads_of(resolved); }, progress);
    if (!outcome.succeeded()) refuse_to_go_on(name_, outcome, outcome.out + "\n" + outcome.err);
    return map_to(resolved,
                  [&](const ExactPackage& package) { return installed_record(places.prefix, package, outcome); });
  }

 private:
  const CondaSettings& settings() const {
    if (settings_) return *settings_;
    const auto ask = [&](const Strings& arguments) {
      Command command = installer_command(host_, program_, arguments);
      command.environment.set("CONDA_NO_PLUGINS", "true");  // loading them is a third of the time
      return host_.processes.run(command).out;
    };
    CondaSettings& found = settings_.emplace();
    found.is_classic = name_ == "conda" || (name_ == "mamba" && contains(ask({"--version"}), "conda"));
    const Json config = parsed_or_null(found.is_classic ? ask({"config", "--json", "--show", "channels", "pkgs_dirs"})
                                                        : ask({"config", "list", "--json", "--all"}));
    found.package_caches =
        map_to(texts_member(config, "pkgs_dirs"), [&](const std::string& dir) { return host_.path(dir); });
    // Most settings for a mirror apply to the channel's name. A mirror can also be listed as a channel of its own, and
    // one with a secret can be reached only by leaving the user's channels as they are.
    const Strings channels = texts_member(config, "channels");
    const std::string* mirror = first_where(channels, [](const std::string& channel) {
      return contains(channel, "://") && contains(channel, "conda-forge") && !contains(channel, "/label/");
    });
    // The installer masks a secret in the URL that it prints, so that URL cannot be passed back. The user's own list
    // of channels applies then.
    if (mirror == nullptr || !has_secret(*mirror))
      found.channel_flags = {"--override-channels", "--channel", mirror == nullptr ? "conda-forge" : *mirror};
    return found;
  }

  Command create(const Path& prefix) const {
    Command command = installer_command(host_, program_, {"create", "--yes", "--prefix", prefix.native_text()});
    append(command.arguments, settings().channel_flags);
    if (settings().is_classic) command.arguments.emplace_back("--no-default-packages");
    command.environment.set("CONDA_REGISTER_ENVS", "false");
    // Nobody would read these, and each takes conda time.
    command.environment.set("CONDA_NUMBER_CHANNEL_NOTICES", "0");
    command.environment.set("CONDA_NOTIFY_OUTDATED_CONDA", "false");
    // kitprobe has weighed the driver already, and the solver would ask it again, with no deadline.
    command.environment.set("CONDA_OVERRIDE_CUDA", "");
    return command;
  }

  // With the packages' addresses, the installer need not read the channel's index and solve a second time.
  static std::string package_list(const ExactPackages& packages) {
    const auto has_address = [](const ExactPackage& one) {
      return !one.url.empty() && !has_secret(one.url) && !one.sha256.empty();
    };
    const auto address = [](const ExactPackage& one) { return one.url + "#" + one.sha256; };
    if (std::ranges::all_of(packages, has_address)) return "@EXPLICIT\n" + join(map_to(packages, address), "\n") + "\n";
    return join(map_to(packages, conda_spec), "\n") + "\n";
  }

  Paths downloads_of(const ExactPackages& packages) const {
    Paths files;
    for (const ExactPackage& package : filtered(packages, std::not_fn(&ExactPackage::is_cached))) {
      const std::string name = package.url.substr(package.url.rfind('/') + 1);
      // Newer versions of mamba keep a package under its address, as in https/HOST/conda-forge/linux-64/NAME.
      const std::string_view place = after(package.url, "@").value_or(after(package.url, "://").value_or(""));
      const std::string nested =
          fmt::format("{}/{}", before(package.url, ":"), replace_all(std::string(place), ":", "_"));
      for (const Path& cache : settings().package_caches)
        append(files, {cache / name, cache / (name + ".partial"), cache / nested});
    }
    return files;
  }

  // A package's record is written after its files. An exit status says less: micromamba exits 0 after an interrupt.
  ExactPackage installed_record(const Path& prefix, const ExactPackage& package, const Outcome& outcome) const {
    const Json record = parsed_or_null(read_or_empty(host_.files, prefix / "conda-meta" / (package.text() + ".json")));
    if (!record.is_object())
      refuse_to_go_on(name_, outcome, fmt::format("{}\n{} is not in the prefix", outcome.err, package.text()));
    return package_of_record(record);
  }

  const Host& host_;
  Path program_;
  std::string name_;
  mutable std::optional<CondaSettings> settings_;
};

}  // namespace

std::unique_ptr<Installer> find_conda(const Host& host) {
  for (const char* name : {"micromamba", "mamba", "conda"}) {
    if (const auto program = host.find_on_path(name); program && program->is_absolute())
      return std::make_unique<Conda>(host, *program, name);
  }
  // In a shell that has their hook, these commands are functions.
  for (const char* variable : {"MAMBA_EXE", "CONDA_EXE"}) {
    const Path program = host.path(host.environment.get(variable));
    if (is_program(host.files, program))
      return std::make_unique<Conda>(host, program, std::string(before(program.name(), ".")));
  }
  return nullptr;
}

}  // namespace kitprobe
