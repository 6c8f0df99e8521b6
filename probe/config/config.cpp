#include "probe/config/config.h"

#include "presets/user_files.h"
#include "probe/config/remembered.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/backend_choice.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

// What is left of the recorded values once each key of `file` has replaced its own.
ConfigLayer without_keys_of(ConfigLayer recorded, const ConfigLayer& file) {
  for (const RequirementRow& row : requirement_table()) {
    const bool needs_toolkit_now = row.id == Requirement::cuda && recorded.requirements.wants_no_cuda() &&
                                   file.requirements.gpu == GpuMode::require;
    if (row.value.is_set(file.requirements) || needs_toolkit_now) row.assign(recorded.requirements, {});
  }
  ProjectOptions& options = recorded.options;
  std::erase_if(options.cache, [&](const auto& entry) { return file.options.cache.contains(entry.first); });
  std::erase_if(options.environment, [&](const auto& entry) { return file.options.environment.contains(entry.first); });
  std::erase_if(options.origins, [&](const auto& entry) { return file.options.origins.contains(entry.first); });
  if (file.options.inherit) options.inherit.reset();
  if (file.options.build_dir) options.build_dir.reset();
  if (file.options.compiler_cache) options.compiler_cache.reset();
  if (file.options.clangd) options.clangd.reset();
  if (file.options.infer) options.infer.reset();
  return recorded;
}

// Puts what an earlier setup recorded under what is typed now.
void merge_record(Config& config, SetupRequest earlier, const Strings& forgotten, const ConfigLayer& project_layer) {
  SetupRequest& request = config.request;
  bool forgets_requirement = false;
  for (const std::string& name : forgotten) forgets_requirement |= forget(earlier, name);
  config.file_has_changed = earlier.config_digest != request.config_digest;
  ConfigLayer recorded =
      config.file_has_changed ? without_keys_of(earlier.remembered, project_layer) : earlier.remembered;
  if (config.overrides_record) {
    // The target stays, since `--arch` must not turn a cross build into a native one. A kit's name has its own.
    Requirements kept;
    if (!request.remembered.requirements.kit_names) {
      row_of(Requirement::target).assign(kept, recorded.requirements);
      row_of(Requirement::target).assign(recorded.requirements, {});
    }
    config.dropped_flags = flags_of({without_keys_of(recorded, request.remembered).requirements});
    recorded.requirements = kept;
  }
  config.overrides_record |= forgets_requirement;
  config.kept_flags = flags_of(without_keys_of(recorded, request.remembered));
  request.remembered = request.remembered.over(recorded);
  for (const Path& dir : earlier.search) add_once(request.search, dir);
  if (earlier.needs || !config.overrides_record) request.needs = earlier.needs;
}

// `cuda: none` asks for no toolkit at all, so it cannot hold together with a back end. The stronger source decides. In
// one file the kit with no toolkit stays, as in a list of kits under one back end.
void settle_backend_without_toolkit(Requirements& wanted) {
  if (!wanted.backend || !wanted.cuda || !wanted.cuda->none) return;
  const Origin::Source of_cuda = wanted.origins[Requirement::cuda].source;
  const Origin::Source of_backend = wanted.origins[Requirement::backend].source;
  if (of_cuda == Origin::Source::flag && of_backend == Origin::Source::flag)
    throw Stop({Code::usage, "`--cuda none` asks for a kit with no back end.", "", "Drop it, or `--backend`."});
  row_of(of_backend < of_cuda ? Requirement::cuda : Requirement::backend).assign(wanted, {});
}

// A name and a pin are two ways to choose a pair, so the one from the stronger source decides. Each name then becomes a
// request of its own, and that of the preset in hand comes first.
std::vector<Requirements> one_request_per_kit(Requirements wanted, const std::optional<SetupRecord>& record) {
  for (const Requirement pin : {Requirement::cuda, Requirement::compiler, Requirement::backend}) {
    if (!wanted.origins.contains(pin) || !wanted.origins.contains(Requirement::kit)) continue;
    const auto order = wanted.origins.at(pin).source <=> wanted.origins.at(Requirement::kit).source;
    if (std::is_neq(order)) row_of(std::is_lt(order) ? Requirement::kit : pin).assign(wanted, {});
  }
  settle_backend_without_toolkit(wanted);
  if (!wanted.kit_names) return {wanted};
  Strings names = *wanted.kit_names;
  if (record && wanted.origins.at(Requirement::kit).source != Origin::Source::flag)
    std::ranges::stable_partition(names, [&](const std::string& name) { return name == record->kit; });
  return map_to(names, [&](const std::string& name) {
    wanted.kit_names = {name};
    return wanted;
  });
}

// A kit with no CUDA does not look at the GPUs, so `cuda: none` turns the GPU mode off. Hardware requirements still
// hold if they come from the same place as `cuda: none` or one that overrides it, or if kitprobe.json has since
// changed.
void resolve_mode_without_cuda(Config& config, Requirements& wanted) {
  const Origin::Source of_cuda = wanted.origins[Requirement::cuda].source;
  const bool is_outdated = of_cuda == Origin::Source::record && config.file_has_changed;
  const auto is_binding = [&](Requirement id) {
    return wanted.origins.contains(id) && (is_outdated || wanted.origins.at(id).source <= of_cuda);
  };
  if (wanted.gpu == GpuMode::require) {
    if (is_binding(Requirement::gpu) || wanted.origins[Requirement::gpu].source == Origin::Source::named_file) {
      const Finding clash{Code::usage, "A kit with no CUDA cannot be proven on a GPU.",
                          "cuda is none, and gpu is require", "Drop one of the two."};
      throw Stop(wanted.with_origin(wanted.with_origin(clash, Requirement::cuda), Requirement::gpu));
    }
    config.skips_required_gpu_proof = true;
  }
  const bool needs_hardware = std::ranges::any_of(
      requirement_table(), [&](const RequirementRow& row) { return row.is_about_hardware() && is_binding(row.id); });
  wanted.gpu = wanted.gpu != GpuMode::off && needs_hardware ? GpuMode::automatic : GpuMode::off;
}

void resolve_gpu_modes(Config& config, const Invocation& invocation) {
  const bool some_kit_has_cuda = !std::ranges::all_of(config.kit_requests, &Requirements::wants_no_cuda);
  for (Requirements& wanted : config.kit_requests) {
    if (wanted.wants_no_cuda() && some_kit_has_cuda) {  // the CUDA kit checks the hardware
      for (const RequirementRow& row : requirement_table()) {
        if (!row.is_about_kit()) row.assign(wanted, {.gpu = GpuMode::off});
      }
    } else if (wanted.wants_no_cuda()) {
      resolve_mode_without_cuda(config, wanted);
    }
    if (invocation.default_gpu_mode == GpuMode::off && !invocation.flags.requirements.gpu) {
      config.skips_required_gpu_proof |= wanted.gpu == GpuMode::require;
      wanted.gpu = GpuMode::off;
    }
    wanted.gpu = wanted.gpu.value_or(invocation.default_gpu_mode);
  }
}

}  // namespace

const Backend& Config::backend_for(const Inventory& installed, std::size_t request_index) const {
  const bool keeps_record = request_index == 0 && record && !overrides_record && !record->toolkit.empty();
  return choose_backend(installed, kit_requests.at(request_index), keeps_record ? record->backend : nullptr);
}

SearchOptions Config::search_options() const {
  SearchOptions all{.dirs = request.search};
  for (const Requirements& kit : kit_requests) {
    const SearchOptions one = kit.search_options({});
    for (const auto list :
         {&SearchOptions::toolkits, &SearchOptions::compilers, &SearchOptions::cmakes, &SearchOptions::pythons})
      append(all.*list, one.*list);
    append(all.libraries, one.libraries);
    append(all.processors, one.processors);
  }
  return all;
}

Config merge_config(const Invocation& invocation, const ConfigLayer& file, bool is_projects_file,
                    std::optional<SetupRecord> record) {
  // A later run will not know the --config file, so its contents are recorded along with the flags.
  const ConfigLayer typed = is_projects_file ? invocation.flags : invocation.flags.over(file);
  const ConfigLayer project_layer = is_projects_file ? file : ConfigLayer();
  Config config{.dir = invocation.dir,
                .goal = invocation.goal,
                .level = invocation.level,
                .soak = invocation.soak,
                .gpu_choice = invocation.gpu_choice,
                .record = std::move(record),
                .overrides_record = typed.requirements.constrains_kit() || !typed.kits.empty(),
                .request = {.remembered = typed,
                            .search = invocation.search,
                            .config_digest = digest_of(project_layer),
                            .needs = Needs()}};
  SetupRequest& request = config.request;
  if (config.record) {
    merge_record(config, config.record->request, invocation.forgotten, project_layer);
  } else {
    SetupRequest nothing;
    for (const std::string& name : invocation.forgotten) forget(nothing, name);
  }
  const ConfigLayer merged = request.remembered.over(project_layer);
  request.remembered.requirements.gpu.reset();  // `--gpu` applies to one run and is not recorded
  request.parents = merged.options.inherit.value_or(Strings());
  config.options = merged.options;
  config.skips = merged.skips;
  config.severities = merged.severities;
  if (config.options.infer != false) config.needs = request.needs.value_or(Needs());

  // --cuda, --compiler, --backend or --kit replaces a list of kits. Any other flag applies to each entry of the list.
  const Requirements& flags = invocation.flags.requirements;
  if (merged.kits.empty() || flags.cuda || flags.compiler || flags.backend ||
      request.remembered.requirements.kit_names) {
    config.kit_requests = one_request_per_kit(merged.requirements, config.record);
  } else {
    for (const Requirements& entry : merged.kits)
      append(config.kit_requests, one_request_per_kit(flags.over(entry.over(merged.requirements)), {}));
  }
  resolve_gpu_modes(config, invocation);
  if ((config.soak || config.gpu_choice.least_free > 0) && config.wanted().gpu == GpuMode::off) {
    const std::string_view flag = config.soak ? "`--soak`" : "`--free-gpus`";
    throw Stop({Code::usage, fmt::format("{} needs a kit that runs on the GPU.", flag), "gpu is off, or cuda is none",
                fmt::format("Drop {}, or that requirement.", flag)});
  }
  return config;
}

Config load_config(const Host& host, const Invocation& invocation, std::optional<SetupRecord> record) {
  require_directory(host.files, invocation.dir);
  const Path own_file = invocation.dir / "kitprobe.json";
  const Path file = invocation.config_file.value_or(own_file);
  const auto text = read_saved_file(host.files, file);
  if (!text && invocation.config_file) throw Stop(missing_file(file, "`--config`"));
  const bool is_projects_file = same_file(host.files, file, own_file);
  const auto source = is_projects_file ? Origin::Source::project_file : Origin::Source::named_file;
  Config config = merge_config(invocation, text ? parse_config(host, *text, file, source) : ConfigLayer(),
                               is_projects_file, std::move(record));
  config.kit_arguments = kit_arguments_of(host, invocation);
  return config;
}

std::string kit_arguments_of(const Host& host, const Invocation& invocation) {
  Strings words = flags_of({invocation.flags.requirements});
  if (invocation.config_file) words.push_back("--config " + shell_quote(invocation.config_file->text()));
  for (const Path& dir : invocation.search) words.push_back("--search " + shell_quote(dir.text()));
  if (invocation.dir != host.working_dir) words.push_back(shell_quote(invocation.dir.text()));
  return words.empty() ? "" : " " + join(words, " ");
}

void require_directory(const Files& files, const Path& dir) {
  if (is_directory(files, dir)) return;
  throw Stop({Code::usage, fmt::format("{} is not a directory.", dir), "", "Name the directory of a CMake project."});
}

}  // namespace kitprobe
