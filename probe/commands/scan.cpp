#include "presets/catalog.h"
#include "presets/user_files.h"
#include "probe/commands/command.h"
#include "probe/diagnose/build_dirs.h"
#include "probe/diagnose/default_build.h"
#include "probe/images/image.h"
#include "probe/pipeline/kits.h"
#include "toolchains/base/format.h"
#include "toolchains/kits/discover.h"
#include "toolchains/kits/missing_installs.h"
#include "toolchains/libraries/loader.h"

namespace kitprobe {
namespace {

// The kits that setup wrote in the project, the chosen one first. Without any, the kit that setup would choose.
std::vector<SetupRecord> kits_of_project(const Host& host, Invocation invocation, const Inventory& inventory) {
  invocation.default_gpu_mode = GpuMode::off;
  const Project project = open_project(host, invocation);
  if (!project.config.record) {
    const std::vector<Kit> kits = project.pairing(host, inventory).all_kits();
    return kits.empty() || kits.front().is_rejected() ? std::vector<SetupRecord>()
                                                      : std::vector{record_of(kits.front(), {})};
  }
  std::vector records{*project.config.record};
  for (const Preset& preset : project.catalog.presets) {
    if (auto record = find_record(host, project.catalog, preset.name())) records.push_back(std::move(*record));
  }
  return records;
}

Findings stale_build_dirs(const Host& host, const Invocation& invocation, const Inventory& inventory) {
  if (!exists(host.files, invocation.dir / "CMakeLists.txt") && !exists(host.files, invocation.dir / "CMakeCache.txt"))
    return {};
  try {
    return check_build_dirs(host, inventory, invocation.dir, kits_of_project(host, invocation, inventory));
  } catch (const Stop& stop) {
    return {stop.finding().as(Severity::warning)};  // a broken project file must not hide the inventory
  }
}

// Why the inventory has no kit for some entry of the config.
Findings missing_kits(const Host& host, const Inventory& inventory, const Config& config, const Path& dir) {
  const Project project{.config = config, .cmake_needs = cmake_needs_of(host.files, {.dir = dir})};
  const Pairing pairing = project.pairing(host, inventory);
  Findings causes = why_no_kit(pairing, pairing.all_kits());
  append(causes, why_further_requests_are_unmet(host, project, inventory));
  return causes;
}

// On Alpine or a Mac, this says why the inventory has no toolkit.
Findings note_on_system(const Host& host, const Inventory& inventory) {
  const auto unsupported = why_system_has_no_toolkit({host, inventory, {}, {}, {}, &default_backend()});
  return unsupported ? Findings{unsupported->as(Severity::note)} : Findings();
}

void scan_this_machine(const Host& host, const Arguments& arguments, Run& run) {
  const Invocation invocation = invocation_of(host, arguments);
  require_directory(host.files, invocation.dir);
  run.config = invocation.config_file ? load_config(host, invocation) : merge_config(invocation, {}, true, {});
  const bool has_requirements = invocation.config_file || run.config.wanted().gpu == GpuMode::require;
  if (!has_requirements) run.config.goal = Goal::describe;

  const Inventory& inventory = take_inventory(host, run.config.search_options(), run);
  DefaultBuildDiagnosis diagnosis = diagnose_default_build(host, inventory);
  run.details = ScanDetails{.loaded = std::move(diagnosis.loaded)};
  const Findings on_system = note_on_system(host, inventory);
  // Where there can be no toolkit, the advice to install one would mislead.
  run.add(filtered(diagnosis.build.findings,
                   [&](const Finding& one) { return on_system.empty() || one.code != Code::toolkit_missing; }));
  run.add(on_system);
  run.add(stale_build_dirs(host, invocation, inventory));
  if (has_requirements) run.add(missing_kits(host, inventory, run.config, invocation.dir));
  if (!invocation.config_file && exists(host.files, invocation.dir / "kitprobe.json")) {
    run.add({{Code::requirement_not_checked, "A scan checks kitprobe.json only when `--config` names it.", "", "",
              Severity::note}});
  }
}

// Takes the inventory, with the driver that the image's files hold.
DriverFiles take_inventory_of_image(const Host& host, Run& run) {
  const Vendor& vendor = *default_backend().vendor;
  Inventory inventory = discover(host, run.config.search_options());
  DriverFiles driver;
  if (!host.is_windows()) driver = vendor.read_driver_files(host, Loader(host).find(vendor.linux_driver_library).files);
  inventory.gpu.driver_library = driver.library;
  inventory.gpu.driver_version = driver.version;
  run.add(inventory.problems());
  run.add(driver.findings);
  run.evidence.inventory = std::make_shared<const Inventory>(std::move(inventory));
  return driver;
}

// A requirement on the driver that the files settle is taken out of the config. `decide` reports the others as not
// checked. An image with no kernel gets the driver of the machine that runs it, so its own can fail, but not pass.
void check_driver_requirements(const DriverFiles& driver, const Inventory& inventory, Run& run) {
  if (driver.version.empty()) return;
  const RequirementRow& row = row_of(Requirement::driver);
  for (std::size_t number = 0; number < run.config.kit_requests.size(); ++number) {
    Requirements& kit = run.config.kit_requests[number];
    if (run.config.backend_for(inventory, number).vendor != inventory.gpu.vendor) continue;
    const Findings unmet = row.check_gpus(kit, inventory.gpu);
    for (Finding finding : unmet) {
      finding.evidence += ", in " + driver.library.text();
      finding.fix = "Install such a driver in the image, or change the requirements.";
      add_once(run.evidence.findings, kit.with_origin(finding, Requirement::driver));
    }
    if (!unmet.empty() || driver.has_kernel) row.assign(kit, {});
  }
}

Finding note_on_files(const Image& image, const DriverFiles& driver) {
  const std::string& compiler = default_backend().compiler_name;
  return {Code::files_only,
          fmt::format("Nothing in the image{} was run, and its files do not show whether a tool works.",
                      image.label.empty() ? "" : " " + image.label),
          fmt::format("also unknown: {}the GPUs, {}and {}'s architectures and standards",
                      driver.version.empty() ? "the driver, " : "whether the driver loads, ",
                      image.label.empty() ? "the image's own variables and registry, " : "", compiler),
          fmt::format("They do not show the GPUs or {}'s architectures either; `kitprobe validate` in the image does.",
                      compiler)};
}

// The paths of `--search`, and those in the `--config` file, are paths inside the image.
void scan_image(const Host& real, const Path& root, const Arguments& arguments, Run& run) {
  run.details = ScanDetails{.root = root};
  const Image image = open_image(real, root, arguments.all("--image"));
  const Host& host = *image.host;
  ConfigLayer asked;
  if (const auto name = arguments.last("--config")) {
    const Path file = real.path(*name);
    const auto text = read_saved_file(real.files, file);
    if (!text) throw Stop(missing_file(file, "`--config`"));
    asked = parse_config(host, *text, host.path(file.name()), Origin::Source::named_file);
  }
  const Paths search = map_to(arguments.all("--search"), [&](const std::string& dir) { return host.path(dir); });
  run.config = merge_config({.search = search, .default_gpu_mode = GpuMode::off}, asked, false, {});
  if (!arguments.has("--config")) run.config.goal = Goal::describe;

  const DriverFiles driver = take_inventory_of_image(host, run);
  const Inventory& inventory = *run.evidence.inventory;
  check_driver_requirements(driver, inventory, run);
  run.add(note_on_system(host, inventory));
  run.add({note_on_files(image, driver)});
  const std::string& compiler = default_backend().compiler_name;
  if (std::ranges::any_of(run.config.kit_requests,
                          [](const Requirements& kit) { return kit.architectures || kit.standard; })) {
    run.add({{Code::requirement_not_checked,
              fmt::format("Whether {} knows the architectures and the standard was not checked.", compiler),
              "only running it can show that", "Run `kitprobe validate --gpu off` in the image."}});
  }
  for (Requirements& kit : run.config.kit_requests) {
    if (kit.architecture_set) row_of(Requirement::arch).assign(kit, {});
  }
  if (arguments.has("--config")) run.add(missing_kits(host, inventory, run.config, host.working_dir));
}

void run_scan(const Context& context, const Arguments& arguments, Run& run) {
  const auto root = arguments.last("--root");
  if (root && (root->empty() || arguments.has("DIR")))
    throw Stop({Code::usage, "`--root` takes one image, and no project's directory.", "",
                "Write `kitprobe scan --root PATH`."});
  if (!root && arguments.has("--image"))
    throw Stop({Code::usage, "`--image` chooses among the images of `--root`.", "", "Add `--root PATH`."});
  if (root) {
    scan_image(context.host, context.host.path(*root), arguments, run);
  } else {
    scan_this_machine(context.host, arguments, run);
  }
}

}  // namespace

CommandSpec scan_command() {
  return {.name = "scan",
          .use = Use::machine,
          .summary = "List this machine's toolkits, compilers and GPUs, and any problems",
          .examples = "kitprobe scan --search /opt/toolchains\nkitprobe scan --root /mnt/image --config kitprobe.json",
          .flags = {{"--config", "FILE", "Fail unless the machine meets the requirements in FILE"},
                    flag_for(Requirement::gpu),
                    {.name = "--root",
                     .value = "PATH",
                     .help = "Scan a machine image (a directory or an archive) without running it",
                     .excludes = {"--gpu"}},
                    {.name = "--image",
                     .value = "NAME",
                     .help = "Choose among several images at --root, by name or platform",
                     .repeats = true}},
          .run = run_scan,
          .details = ScanDetails(),
          .is_read_only = true};
}

}  // namespace kitprobe
