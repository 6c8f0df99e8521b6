// Installing the makers' own wheels with pip.
#include <charconv>

#include "probe/install/installer.h"
#include "probe/install/script_files.h"
#include "probe/system/disk.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

std::string pip_spec(const ExactPackage& package) {
  return package.name + "==" + package.version;
}

Strings requirements_of(const PackageSpecs& specs, const ExactPackages& exact) {
  Strings requirements = map_to(specs, &PackageSpec::text);
  append(requirements, map_to(filtered(exact, [](const ExactPackage& one) { return !one.version.empty(); }), pip_spec));
  return requirements;
}

ExactPackages installed_in(const Files& files, const Path& target) {
  return map_to(glob(files, target, "*.dist-info"), [](const Path& dir) {
    const std::string stem(before(dir.name(), ".dist-info"));
    return ExactPackage{lowercase(replace_all(std::string(before(stem, "-")), "_", "-")),
                        std::string(after(stem, "-").value_or(""))};
  });
}

// A line of list_wheels.py.
ExactPackage package_of_line(std::string_view line) {
  auto words = split(line, " \r");
  words.resize(3, "-");
  std::uint64_t bytes = 0;
  const bool has_size = std::from_chars(words[2].data(), words[2].data() + words[2].size(), bytes).ec == std::errc();
  return {.name = std::string(words[0]),
          .version = std::string(words[1]),
          .bytes = has_size ? std::optional(bytes) : std::nullopt};
}

// A wheel cannot hold a link. Without these, the linker would silently take the libraries of another toolkit.
void add_missing_links(const Files& files, const Path& prefix) {
  for (const VendorPlaces* vendor : vendor_places()) {
    for (const Path& dir : glob(files, prefix / vendor->wheel_package, "*/lib")) {
      make_link(dir.parent() / "lib64", Path("lib"));
      for (const Path& library : glob(files, dir, "lib*.so.*"))
        make_link(dir / (std::string(before(library.name(), ".so.")) + ".so"), Path(library.name()));
    }
  }
}

class Pip : public Installer {
 public:
  Pip(const Host& host, Path python) : host_(host), python_(std::move(python)) {}

  std::string name() const override { return "pip"; }
  Repository repository() const override { return Repository::pypi; }

  Resolution resolve(const PackageSpecs& specs, const ExactPackages& kept) const override {
    const TemporaryDirectory scratch;
    const Path script = scratch.path() / script_files().front().name;
    write_file(script, script_files().front().text);
    Command command = python({script.native_text()}, scratch.path());
    append(command.arguments, requirements_of(specs, kept));
    const Outcome outcome = host_.processes.run(command);
    if (!outcome.succeeded()) return {without_sizes(specs, kept)};
    const ExactPackages packages = map_to(split(outcome.out, "\n"), package_of_line);
    for (const ExactPackage& package : packages) {
      if (package.version == "?")
        refuse_to_go_on(name(), outcome, fmt::format("{}\n{} (from versions: none)", outcome.err, package.name));
      if (package.version == "-")
        return {.refusal = fmt::format("no wheel of {} has a version that fits", package.name)};
    }
    return {packages};
  }

  ExactPackages install(const PackageSpecs& specs, const ExactPackages& resolved, const InstallPlaces& places,
                        const DownloadProgress& progress) const override {
    const Command command = pip_install(places.prefix, places.scratch, requirements_of(specs, resolved));
    const auto downloads = [&] { return glob(host_.files, places.scratch, "pip-unpack-*/*.whl"); };
    const Outcome outcome = run_with_progress(host_, command, downloads, progress);
    if (!outcome.succeeded()) refuse_to_go_on(name(), outcome, outcome.err);
    const PackageSet installed{.packages = installed_in(host_.files, places.prefix)};
    for (const ExactPackage& package : resolved) {
      if (installed.find(package.name) == nullptr)
        refuse_to_go_on(name(), outcome, fmt::format("{}\n{} is not in the prefix", outcome.err, package.name));
    }

    // These are Python scripts that work only within a Python environment. The programs are in cmake/data/bin.
    for (const char* name : {"cmake", "ccmake", "cpack", "ctest"})
      remove_if_file(as_program(places.prefix / "bin" / name));
    if (!host_.is_windows()) add_missing_links(host_.files, places.prefix);
    return installed.packages;
  }

 private:
  // In the project's directory, Python would import the project's modules. Temporary files go with `scratch`.
  Command python(Strings arguments, const Path& scratch) const {
    Command command = installer_command(host_, python_, std::move(arguments));
    command.dir = scratch;
    command.environment.set("TMPDIR", scratch.native_text());
    return command;
  }

  Command pip_install(const Path& target, const Path& scratch, const Strings& requirements) const {
    Command command =
        python({"-m", "pip", "install", "--target", target.native_text(), "--only-binary=:all:", "--no-compile",
                "--no-input", "--no-user", "--disable-pip-version-check"},
               scratch);
    // A user's own `prefix` or `root` would send the files elsewhere.
    command.arguments.emplace_back("--prefix=");
    if (!host_.is_windows()) command.arguments.emplace_back("--root=/");
    append(command.arguments, requirements);
    command.environment.set("PIP_REQUIRE_VIRTUALENV", "false");  // no Python environment is changed
    return command;
  }

  static ExactPackages without_sizes(const PackageSpecs& specs, const ExactPackages& kept) {
    PackageSet set{.packages = kept};
    for (const PackageSpec& spec : specs) {
      if (set.find(spec.name) == nullptr) set.packages.push_back({spec.name});
    }
    return set.packages;
  }

  const Host& host_;
  Path python_;
};

}  // namespace

std::unique_ptr<Installer> find_pip(const Host& host) {
  Paths pythons;
  for (const Path& dir : filtered(host.environment.paths("PATH"), &Path::is_absolute))
    append(pythons, {as_program(dir / "python3"), as_program(dir / "python")});
  for (const char* name : {"pip3", "pip"}) {  // its Python need not be on PATH
    const auto pip = host.find_on_path(name);
    const std::string start = pip && pip->is_absolute() ? host.files.read(*pip, 0, 256).value_or("") : "";
    if (start.starts_with("#!/") && contains(before(start, "\n"), "python"))
      pythons.emplace_back(trim(before(start, "\n").substr(2)));
  }
  const TemporaryDirectory empty;
  for (const Path& python : pythons) {
    const Command has_pip{python, {"-c", "import pip"}, host.environment, empty.path(), "", host.deadline};
    if (is_program(host.files, python) && host.processes.run(has_pip).succeeded())
      return std::make_unique<Pip>(host, python);
  }
  return nullptr;
}

}  // namespace kitprobe
