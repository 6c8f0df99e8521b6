#include <cmath>

#include "presets/json.h"
#include "probe/report/daemon_json.h"
#include "probe/report/formats.h"
#include "probe/report/soak_json.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr int schema = 1;

// An unknown value is written as null.
template <typename Value>
Json text_or_null(const Value& value) {
  return value.empty() ? Json() : Json(value.text());
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

double to_microseconds(double seconds) {
  return std::round(seconds * 1e6) / 1e6;
}

Json toolkit_json(const Toolkit& toolkit, const Inventory& inventory) {
  const ToolkitFacts facts = toolkit.facts.value_or(ToolkitFacts());
  Strings libraries;
  for (const Library& library : inventory.libraries) {
    if (library.toolkit == toolkit.root) add_once(libraries, library.name());
  }
  return {{"version", text_or_null(toolkit.version())},
          {"root", toolkit.root.text()},
          {toolkit.backend->compiler_name, toolkit.compiler.text()},
          {"usable", toolkit.usable()},
          {"found_by", toolkit.provenance.found_by},
          {"include_dir", text_or_null(toolkit.include_dir)},
          {"library_dir", text_or_null(toolkit.library_dir)},
          {"target_dir", text_or_null(toolkit.target_dir)},
          {"architectures", map_to(facts.architectures, &Architecture::name)},
          {"standards", facts.standards},
          {"newest_gcc", or_null(toolkit.limits.newest_gcc)},
          {"newest_clang", or_null(toolkit.limits.newest_clang)},
          {"newest_msc_ver", or_null(toolkit.limits.newest_msc)},
          {"dll_dir", text_or_null(toolkit.dll_dir)},
          {"libraries", libraries}};
}

Json vendor_toolkit_json(const Toolkit& toolkit) {
  return {{"vendor", toolkit.backend->vendor->name},
          {"product", toolkit.product},
          {"version", text_or_null(toolkit.version())},
          {"root", toolkit.root.text()},
          {"compiler", text_or_null(toolkit.compiler)},
          {"usable", toolkit.usable()},
          {"found_by", toolkit.provenance.found_by},
          {"architectures", map_to(toolkit.facts.value_or(ToolkitFacts()).architectures, &Architecture::name)}};
}

Json compiler_json(const Compiler& compiler) {
  const auto& facts = compiler.facts;
  return {{"family", facts ? Json(name_of(facts->family)) : Json()},
          {"version", facts ? text_or_null(facts->version) : Json()},
          {"cxx", compiler.cxx.text()},
          {"cc", text_or_null(compiler.cc)},
          {"usable", compiler.usable()},
          {"filesystem", facts ? Json(name_of(facts->filesystem())) : Json()},
          {"found_by", compiler.provenance.found_by},
          {"other_names", map_to(compiler.other_names, &Path::text)},
          {"launcher", text_or_null(compiler.launcher)},
          {"target", facts ? Json(facts->target) : Json()},
          {"standard_library", facts ? Json(name_of(facts->library)) : Json()},
          {"standard_library_release", facts ? Json(facts->library_release) : Json()},
          {"glibc", facts ? text_or_null(facts->glibc) : Json()},
          {"libc", facts ? Json(name_of(facts->libc)) : Json()},
          {"sdk", compiler.mac() != nullptr ? text_or_null(compiler.mac()->sdk) : Json()}};
}

Json studio_json(const VisualStudio& studio) {
  const Toolset* usual = first_where(studio.toolsets, std::mem_fn(&Toolset::is_default));
  return {{"version", studio.version.text()},
          {"root", studio.root.text()},
          {"vcvars64", studio.toolsets.empty() ? Json() : text_or_null(studio.vcvars64)},
          {"toolsets", map_to(studio.toolsets, [](const Toolset& toolset) { return toolset.version.text(); })},
          {"default_toolset", usual ? Json(usual->version.text()) : Json()},
          {"edition", studio.edition},
          {"preview", studio.is_preview},
          {"complete", studio.is_complete},
          {"cmake", text_or_null(studio.cmake)},
          {"ninja", text_or_null(studio.ninja)},
          {"clang_cl", text_or_null(studio.clang_cl)},
          {"cuda_integrations", map_to(studio.cuda_integrations, &Version::text)},
          {"found_by", studio.provenance.found_by}};
}

Json sdk_json(const WindowsSdk& sdk) {
  return {{"version", sdk.version.text()}, {"root", sdk.root.text()}};
}

Json build_tool_json(const BuildTool& tool) {
  return {{"name", name_of(tool.kind)},
          {"version", text_or_null(tool.version.value_or(Version()))},
          {"path", tool.path.text()},
          {"usable", tool.usable()},
          {"found_by", tool.provenance.found_by}};
}

Json library_json(const Library& library) {
  return {{"name", library.name()},
          {"version", text_or_null(library.version)},
          {"file", library.file.text()},
          {"dll", text_or_null(library.dll)},
          {"include_dir", library.include_dir.text()},
          {"cuda_major", or_null(library.cuda_major)}};
}

Json gpus_json(const Inventory& inventory) {
  Json list = Json::array();
  for (const GpuSurvey& survey : inventory.surveys()) {
    for (const Gpu& gpu : survey.gpus) {
      const auto architecture = gpu.architecture();
      Json health = Json::object();
      GpuCounters::each(gpu.counters, [&](const char* key, const auto& value) { health[key] = or_null(value); });
      list.push_back({{"name", gpu.name},
                      {"compute_capability", gpu.compute_capability.text()},
                      {"memory_bytes", gpu.memory_bytes},
                      {"uuid", gpu.uuid},
                      {"ordinal", or_null(gpu.ordinal)},
                      {"vendor", survey.vendor->name},
                      {"integrated", gpu.is_integrated},
                      {"architecture", architecture ? Json(architecture->name()) : Json()},
                      {"pci_address", text_or_null(gpu.pci_address)},
                      {"index", or_null(gpu.index)},
                      {"busy", gpu.is_in_use},
                      {"health", health}});
    }
  }
  return list;
}

Json vendor_driver_json(const GpuSurvey& survey) {
  return {{"vendor", survey.vendor->name}, {"version", text_or_null(survey.driver_version)}};
}

Json driver_json(const GpuSurvey& survey) {
  if (survey.driver_library.empty() && survey.driver_version.empty()) return {};
  return {{"version", text_or_null(survey.driver_version)},
          {"cuda_version", text_or_null(survey.api_version)},
          {"library", text_or_null(survey.driver_library)}};
}

Json system_json(const Inventory& inventory) {
  if (inventory.system.processor.empty()) return {};
  const JetsonRelease jetson = inventory.gpu.jetson.value_or(JetsonRelease());
  return {{"processor", inventory.system.processor},
          {"libc", name_of(inventory.system.libc)},
          {"l4t", text_or_null(jetson.l4t)},
          {"jetpack", text_or_null(jetson.jetpack)}};
}

Json check_json(const Check& check) {
  Json json{{"name", check.name}, {"status", name_of(check.status)}, {"seconds", to_microseconds(check.seconds)}};
  if (check.gpu) json["gpu"] = *check.gpu;
  if (check.rate) json.update({{"rate", *check.rate}, {"unit", check.unit}});
  if (check.baseline) json["baseline"] = *check.baseline;
  if (const auto& coverage = check.coverage)
    json.update({{"tested_bytes", coverage->tested_bytes}, {"free_bytes", coverage->free_bytes}});
  if (check.cached) json["cached"] = true;
  if (!check.message.empty()) json["message"] = check.message;
  return json;
}

Json loaded_json(const LoadedLibrary& library) {
  const Strings files = map_to(library.files, &Path::text);
  return {{"name", library.name},
          {"file", files.empty() ? Json() : Json(files.front())},
          {"hides", files.empty() ? files : Strings(files.begin() + 1, files.end())}};
}

Json framework_json(const Framework& one) {
  return {{"name", one.name()},
          {"version", one.version},
          {"python", one.python.text()},
          {"root", one.root.text()},
          {"cuda", text_or_null(one.cuda)},
          {"architectures", map_to(one.architectures, &Architecture::text)},
          {"standard", one.standard},
          {"cxx11_abi", one.has_cxx11_abi}};
}

Json group_json(const MachineGroup& group) {
  const auto difference_json = [](const Difference& one) {
    return Json{{"part", one.part}, {"usual", one.usual}, {"found", one.found}};
  };
  const auto gpu_json = [](const OddGpu& gpu) {
    return Json{{"report", gpu.report},
                {"host_name", text_or_null(gpu.host_name)},
                {"index", or_null(gpu.identity.number)},
                {"uuid", text_or_null(gpu.identity.uuid)},
                {"pci_address", text_or_null(gpu.identity.pci_address)},
                {"reasons", gpu.reasons}};
  };
  return {{"reports", group.reports},
          {"differences", map_to(group.differences, difference_json)},
          {"gpus", map_to(group.gpus, gpu_json)},
          {"broken", group.is_broken}};
}

Json bundle_json(const BundleFacts& bundle) {
  return {{"path", bundle.dir.text()},
          {"kit", bundle.kit},
          {"backend", bundle.backend != nullptr ? Json(bundle.backend->name) : Json()},
          {"target", bundle.target.text()},
          {"versions", bundle.versions},
          {"architectures", map_to(bundle.architectures, &Architecture::text)},
          {"level", bundle.level == Level::full ? "full" : "quick"}};
}

Json kit_json(const KitReport& entry) {
  const auto& kit = entry.kit;
  Json json{{"name", entry.name},
            {"verdict", name_of(entry.verdict)},
            {"toolkit", kit && kit->toolkit ? Json(kit->toolkit->root.text()) : Json()},
            {"compiler", kit ? Json(kit->compiler.cxx.text()) : Json()},
            {"fingerprint", entry.fingerprint}};
  if (kit) {
    json.update({{"id", id_of(*kit)},
                 {"backend", kit->toolkit ? Json(kit->toolkit->backend->name) : Json()},
                 {"target", kit->compiler.cross ? Json(kit->compiler.cross->target.text()) : Json()},
                 {"target_dir", text_or_null(kit->cross_target_dir())},
                 {"cmake", text_or_null(kit->cmake.path)},
                 {"generator", name_of(kit->generator)},
                 {"architectures", map_to(kit->architectures, &Architecture::text)},
                 {"standard", kit->standard},
                 {"libraries", map_to(kit->libraries, library_json)}});
  }
  if (entry.is_partial) json["partial"] = true;
  if (!entry.preset.empty()) json["preset"] = entry.preset;
  if (!entry.build_dir.empty()) json["build_dir"] = entry.build_dir.text();
  if (entry.proof && !entry.proof->log.empty()) json["log"] = entry.proof->log.text();
  if (entry.proof) json["seconds"] = to_microseconds(entry.proof->seconds);
  if (entry.proof && !entry.proof->spared_gpus.empty()) json["spared_gpus"] = entry.proof->spared_gpus;
  if (entry.proof && entry.proof->soak) json["soak"] = soak_json(*entry.proof->soak);
  json["findings"] = map_to(entry.findings, finding_json);
  json["checks"] = map_to(entry.checks, check_json);
  return json;
}

Json install_json(const InstallEvent& event) {
  constexpr std::array actions{"planned", "installed", "listed", "removed"};
  const PackageSet& set = event.install.packages;
  Json json{{"name", event.install.name()},
            {"path", event.install.dir.text()},
            {"action", actions.at(static_cast<std::size_t>(event.action))}};
  json.update(to_json(set));
  if (event.installer.empty()) {
    json["disk_bytes"] = event.disk_bytes;
    return json;
  }
  json.update({{"installer", event.installer}, {"download_bytes", or_null(download_bytes(set.packages))}});
  if (!event.licence_notice.empty()) json["licence_notice"] = event.licence_notice;
  for (std::size_t index = 0; const ExactPackage& package : set.packages) {
    Json& entry = json["packages"][index++];
    entry["bytes"] = or_null(package.bytes);
    if (!package.licence.empty()) entry["licence"] = package.licence;
  }
  return json;
}

void add_setup(Json& json, const SetupDetails& setup) {
  for (const FileChange& change : setup.files) {
    Json& file = json["files"].emplace_back(Json{{"path", change.file.text()}, {"action", name_of(change.action)}});
    if (setup.shows_file_texts) file["text"] = change.text;
  }
  json["written"] = setup.files_written;
  if (!setup.remembered.empty()) json["remembered"] = setup.remembered;
  if (!setup.next.empty()) json["next"] = setup.next;
}

void add_details(Json& json, const Report& report) {
  if (const auto* scan = report.as<ScanDetails>()) {
    if (!scan->loaded.empty()) json["loader"] = map_to(scan->loaded, loaded_json);
    if (!scan->root.empty()) json["root"] = scan->root.text();
  }
  if (const auto* setup = report.as<SetupDetails>()) add_setup(json, *setup);
  const auto* install = report.as<InstallDetails>();
  if (install != nullptr || !report.installs.empty()) json["installs"] = map_to(report.installs, install_json);
  if (install != nullptr && !install->next.empty()) json["next"] = install->next;
  if (const auto* used = report.as<ValidateDetails>(); used && used->bundle)
    json["bundle"] = bundle_json(*used->bundle);
  if (const auto* made = report.as<BundleDetails>(); made && made->bundle) json["bundle"] = bundle_json(*made->bundle);
  if (const auto* output = report.as<OutputDetails>()) {
    for (const Export& one : output->exports.value_or(Exports())) json["environment"][one.name] = one.value;
  }
  if (const auto* daemon = report.as<DaemonDetails>()) json["daemon"] = daemon_json(*daemon);
}

}  // namespace

std::string as_json(const Report& report) {
  if (const auto* daemon = report.as<DaemonDetails>(); daemon && !daemon->relayed_json.empty())
    return daemon->relayed_json;
  const Inventory none;
  const Inventory& inventory = report.inventory ? *report.inventory : none;
  Json json{{"schema", schema},
            {"kitprobe", KITPROBE_VERSION},
            {"command", report.command},
            {"exit", static_cast<int>(report.exit)},
            {"system", system_json(inventory)},
            {"toolkits", map_to(inventory.toolkits, [&](const Toolkit& one) { return toolkit_json(one, inventory); })},
            {"compilers", map_to(inventory.all_compilers(), compiler_json)},
            {"visual_studio", map_to(inventory.visual_studios, studio_json)},
            {"windows_sdks", map_to(inventory.windows_sdks, sdk_json)},
            {"build_tools", map_to(inventory.build_tools, build_tool_json)},
            {"libraries", map_to(inventory.libraries, library_json)},
            {"driver", driver_json(inventory.gpu)},
            {"gpus", gpus_json(inventory)},
            {"vendor_toolkits", map_to(inventory.vendor_toolkits, vendor_toolkit_json)},
            {"vendor_drivers", map_to(inventory.vendor_gpus, vendor_driver_json)},
            {"findings", map_to(report.findings, finding_json)}};
  if (report.is_partial()) json["partial"] = true;
  if (report.time) json.update({{"host_name", report.host_name}, {"time", time_json(report.time)}});

  for (const Framework& framework : inventory.frameworks) {
    if (!framework.problem) json["frameworks"].push_back(framework_json(framework));
  }
  if (!report.groups().empty()) json["groups"] = map_to(report.groups(), group_json);
  if (const auto* kits = report.as<KitsDetails>()) json["matrix"] = kits->matrix;
  if (const auto output = report.output()) json["output"] = *output;
  if (report.has_kits()) json["kits"] = map_to(report.kits, kit_json);
  if (report.has_kits()) json["needs"] = map_to(report.needs, [](const Need& need) { return to_json(need, Path()); });
  add_details(json, report);
  // Escape ##, so that a CI system does not read the JSON in its log as a command. The value is unchanged.
  return replace_all(indented_text(json), "##", "\\u0023\\u0023") + "\n";
}

}  // namespace kitprobe
