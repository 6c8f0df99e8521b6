#include "probe/project/workspace.h"

#include "presets/json.h"
#include "presets/project.h"
#include "presets/user_files.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::string_view config_name = "kitprobe.json";

[[noreturn]] void refuse_to_prove_without_cuda() {
  throw Stop({Code::usage, "A kit with no CUDA cannot be proven on a GPU.", "cuda is none, and gpu is require",
              "Drop one of the two."});
}

// Within one source, `--cuda none` settles the GPU mode too, so that a weaker source cannot contradict it.
Config settled(Config config) {
  Requirements& wanted = config.requirements;
  if (!wanted.wants_no_cuda()) return config;
  if (wanted.gpu == GpuMode::require) refuse_to_prove_without_cuda();
  wanted.gpu = GpuMode::off;
  return config;
}

std::optional<Config> read_config(const Host& host, const Path& file) {
  const auto text = read_saved_file(host.files, file);
  return text ? std::optional(parse_config(host, *text, file)) : std::nullopt;
}

struct Sources {
  Config flags;  // with a file that --config names, which a later run will not be told of
  Config file;
};

Sources sources_of(const Host& host, const Invocation& invocation) {
  const Path own_file = invocation.folder / config_name;
  if (!invocation.config_file) return {invocation.flags, read_config(host, own_file).value_or(Config())};
  const auto named = read_config(host, *invocation.config_file);
  if (!named)
    throw Stop(
        {Code::file_unreadable, fmt::format("{} does not exist.", *invocation.config_file), "", "Correct `--config`."});
  if (same_file(host.files, *invocation.config_file, own_file)) return {invocation.flags, *named};
  return {invocation.flags.over(*named), {}};
}

// `--cuda none` implies its own GPU mode, over that of a weaker source.
Config layered(const Config& stronger, const Config& weaker) {
  return settled(settled(stronger).over(weaker));
}

// What the file now speaks of is no longer the recorded flags' to say.
Config without(const Host& host, const Config& recorded, const Config& file, const Path& folder) {
  Json kept = to_json(recorded);
  const Json spoken = to_json(file);
  for (const auto& [key, value] : spoken.items()) {
    if (!kept.contains(key)) continue;
    if (key != "cache" && key != "environment") {
      kept.erase(key);
      continue;
    }
    for (const auto& [name, ignored] : value.items()) kept[key].erase(name);
  }
  return parse_config(host, kept.dump(), folder / config_name);
}

Request request_of(const Host& host, const Invocation& invocation, const Sources& sources, const Workspace& workspace,
                   const std::string& config_digest) {
  Request request{.flags = sources.flags, .search = invocation.search, .config_digest = config_digest};
  request.flags.requirements.gpu.reset();  // it belongs to one run
  if (!workspace.record) return request;

  const Request& earlier = workspace.record->request;
  Config recorded =
      workspace.config_changed ? without(host, earlier.flags, sources.file, invocation.folder) : earlier.flags;
  if (workspace.flags_choose) recorded.requirements = {};
  request.flags = request.flags.over(recorded);
  for (const Path& folder : earlier.search) add_once(request.search, folder);
  return request;
}

// A parent that was there for an earlier setup may go, as Conan's do with the build folder. Any other must exist.
Strings living_parents(Workspace& workspace, const Strings& wanted) {
  Strings living;
  for (const std::string& name : wanted) {
    const Preset* parent = workspace.catalog.find(PresetKind::configure, name);
    if (parent != nullptr && parent->is_ours()) {
      throw Stop({Code::usage, fmt::format("\"{}\" is kitprobe's own preset, and cannot be its parent.", name), "",
                  "Name one of the project's presets."});
    }
    if (parent != nullptr) {
      add_once(living, name);
    } else if (workspace.record && has(workspace.record->request.parents, name)) {
      workspace.findings.push_back({Code::parent_missing,
                                    fmt::format("The parent preset \"{}\" is gone, and is left out.", name), "",
                                    "Run `kitprobe setup` again once it is back, or drop it with `--fresh`."});
    } else {
      throw Stop({Code::preset_missing, fmt::format("There is no configure preset \"{}\" to inherit.", name),
                  workspace.catalog.folder.text(),
                  "Correct the name; if a package manager writes that preset, run it first."});
    }
  }
  return living;
}

}  // namespace

void require_folder(const Files& files, const Path& folder) {
  if (is_folder(files, folder)) return;
  throw Stop({Code::usage, fmt::format("{} is not a folder.", folder), "", "Name the folder of a CMake project."});
}

Config config_of(const Host& host, const Invocation& invocation) {
  require_folder(host.files, invocation.folder);
  const Sources sources = sources_of(host, invocation);
  return layered(sources.flags, sources.file);
}

std::vector<Requirements> wanted_kits(const Config& config, const Requirements& flags) {
  if (config.kits.empty() || flags.cuda || flags.compiler) return {config.requirements};
  auto kits = map_to(config.kits, [&](const Requirements& entry) {
    Requirements wanted = flags.over(entry.over(config.requirements));
    if (entry.wants_no_cuda()) wanted.gpu = GpuMode::off;
    // The top's `"cuda": "none"` has implied a mode that is not this entry's.
    if (config.requirements.wants_no_cuda() && !wanted.wants_no_cuda()) wanted.gpu = flags.gpu;
    return wanted;
  });
  if (config.requirements.gpu == GpuMode::require && std::ranges::all_of(kits, &Requirements::wants_no_cuda))
    refuse_to_prove_without_cuda();
  // Where another kit answers for the hardware, a CPU kit must not say that it went unchecked.
  const auto looks_at_gpus = [](const Requirements& wanted) { return wanted.gpu != GpuMode::off; };
  for (Requirements& wanted : kits) {
    if (looks_at_gpus(wanted) || std::ranges::none_of(kits, looks_at_gpus)) continue;
    wanted.driver.reset();
    wanted.gpus.reset();
  }
  return kits;
}

SearchOptions search_options_of(const std::vector<Requirements>& kits, const Paths& folders) {
  SearchOptions all{.folders = folders};
  for (const Requirements& wanted : kits) {
    const SearchOptions one = wanted.search_options({});
    for (const auto list :
         {&SearchOptions::toolkits, &SearchOptions::compilers, &SearchOptions::cmakes, &SearchOptions::pythons})
      append(all.*list, one.*list);
    append(all.libraries, one.libraries);
  }
  return all;
}

Requirements with_gpu_mode(Requirements wanted, GpuMode otherwise) {
  wanted.gpu = wanted.gpu.value_or(otherwise);
  return wanted;
}

Workspace open_workspace(const Host& host, const Invocation& invocation, std::string_view preset, GpuMode usual_mode) {
  require_folder(host.files, invocation.folder);
  const Sources sources = sources_of(host, invocation);
  const std::string spoken = compact_text(to_json(sources.file));
  const std::string config_digest = spoken == "{}" ? "" : digest({spoken}, 8);

  Workspace workspace{.catalog = load_catalog(host, invocation.folder),
                      .flags_choose = sources.flags.requirements.choose_a_kit() || !sources.flags.kits.empty()};
  if (!invocation.fresh) workspace.record = find_record(host, workspace.catalog, preset);
  workspace.config_changed = workspace.record && workspace.record->request.config_digest != config_digest;
  workspace.needs = cmake_needs_of(host.files, workspace.catalog);

  Request request = request_of(host, invocation, sources, workspace, config_digest);
  Config flags = request.flags;
  flags.requirements.gpu = sources.flags.requirements.gpu;
  Config config = layered(flags, sources.file);
  for (const Requirements& wanted : wanted_kits(config, invocation.flags.requirements))
    workspace.other_kits.push_back(with_gpu_mode(wanted, usual_mode));
  workspace.wanted = workspace.other_kits.front();
  workspace.other_kits.erase(workspace.other_kits.begin());
  workspace.skips = config.skips;

  request.parents = config.options.inherit.value_or(Strings());
  config.options.inherit = living_parents(workspace, request.parents);
  workspace.plan = {.folder = invocation.folder,
                    .options = config.options,
                    .request = request,
                    .pins_standard = workspace.wanted.standard.has_value()};
  return workspace;
}

void Workspace::gather_heritage(const Host& host) {
  plan.heritage = heritage_of(host, catalog, plan.options, record ? record->request.ambient_toolchain : Path());
  if (plan.heritage.toolchain_is_ambient) plan.request.ambient_toolchain = plan.heritage.toolchain_file;
}

// The recorded tools are looked at even where this run's PATH would not lead to them.
SearchOptions Workspace::search_options(const Files& files) const {
  std::vector<Requirements> kits = other_kits;
  kits.insert(kits.begin(), wanted);
  SearchOptions options = search_options_of(kits, plan.request.search);
  if (!record || flags_choose) return options;
  if (is_program(files, record->device_compiler)) options.toolkits.push_back(record->device_compiler);
  if (is_program(files, record->compiler)) options.compilers.push_back(record->compiler);
  Paths others = record->libraries;
  others.push_back(record->build_program);
  for (const Path& file : others) {
    const Path prefix = file.parent().parent();
    if (exists(files, file) && !has(Strings{"/", "/usr", "/usr/lib"}, prefix.text())) add_once(options.folders, prefix);
  }
  return options;
}

Pairing Workspace::pairing(const Host& host, const Inventory& inventory, const Requirements& of_kit) const {
  return {host, inventory, of_kit.over(preferences_of(plan.heritage, plan.options)), needs};
}

}  // namespace kitprobe
