#include "toolchains/kits/discover.h"

#include <future>
#include <tuple>

#include "toolchains/backends/backend.h"
#include "toolchains/base/lists.h"
#include "toolchains/compilers/cross.h"
#include "toolchains/compilers/msvc/toolsets.h"
#include "toolchains/compilers/windows_compilers.h"
#include "toolchains/host/caching_files.h"
#include "toolchains/libraries/detect.h"

namespace kitprobe {
namespace {

bool compiler_comes_first(const Compiler& a, const Compiler& b) {
  const CompilerFacts unknown;
  const CompilerFacts& of_a = a.facts ? *a.facts : unknown;
  const CompilerFacts& of_b = b.facts ? *b.facts : unknown;
  return std::tie(a.provenance.priority, of_a.family, of_b.version, a.cxx) <
         std::tie(b.provenance.priority, of_b.family, of_a.version, b.cxx);
}

bool toolkit_comes_first(const Toolkit& a, const Toolkit& b) {
  return std::tuple(a.provenance.priority, b.version(), a.root) <
         std::tuple(b.provenance.priority, a.version(), b.root);
}

void add_visual_studio(const Host& host, Inventory& inventory, Places& dirs) {
  inventory.visual_studios = locate_visual_studios(host);
  inventory.windows_sdks = detect_windows_sdks(host);
  for (VisualStudio& studio : inventory.visual_studios) {
    read_instance(host.files, studio);
    for (const Path& bundled : {studio.cmake, studio.ninja, studio.clang_cl}) {
      if (!bundled.empty()) dirs.push_back({bundled.parent(), {{studio.label()}}});
    }
  }
}

// Sets only `vendor_toolkits` and `vendor_gpus`. Returns the directories in which their toolkits imitate CUDA.
Paths add_other_vendors(const Host& host, const ToolkitSearch& search, Inventory& inventory) {
  Paths imitations;
  for (const Vendor* vendor : vendors()) {
    if (vendor == default_backend().vendor) continue;
    std::vector<Toolkit> toolkits = vendor->find_toolkits(host, search);
    std::ranges::sort(toolkits, toolkit_comes_first);
    append(inventory.vendor_toolkits, toolkits);
    for (const Toolkit& toolkit : toolkits) append(imitations, vendor->imitations_of_cuda(host, toolkit));
    if (GpuSurvey survey = vendor->survey_gpus(host, host.environment); !survey.sign_of_gpu.empty())
      inventory.vendor_gpus.push_back(std::move(survey));
  }
  return imitations;
}

// What only has the name of CUDA's compiler, driver or libraries must not be reported as CUDA's.
void remove_imitations(const Host& host, const Paths& dirs, Inventory& inventory) {
  const auto is_imitation = [&](const Path& file) {
    return std::ranges::any_of(dirs, [&](const Path& dir) { return resolve(host.files, file).is_within(dir); });
  };
  std::erase_if(inventory.toolkits, [&](const Toolkit& one) {
    return !dirs.empty() && !one.usable() && is_script(host.files, one.real_compiler);  // it only prints a version
  });
  std::erase_if(inventory.libraries,
                [&](const Library& one) { return one.kind->needs_toolkit() && is_imitation(one.file); });
  GpuSurvey& survey = inventory.gpu;
  const auto made_its_gpus = [&](const Vendor* vendor) {
    return vendor != survey.vendor && !survey.gpus.empty() && survey.gpus.front().name.starts_with(vendor->title);
  };
  if (std::ranges::any_of(vendors(), made_its_gpus) ||
      (!survey.driver_library.empty() && is_imitation(survey.driver_library)))
    survey = {.vendor = survey.vendor};
}

// `search` and `hint_variables` are those of the search for this machine's own tools.
Inventory cross_inventory(const Host& host, const std::string& processor, const Inventory& native,
                          const SearchOptions& options, const ToolkitSearch& search, const Strings& hint_variables) {
  Inventory inventory{.build_tools = native.build_tools,
                      .gpu = {.vendor = native.gpu.vendor},
                      .frameworks = native.frameworks,
                      .distribution = native.distribution,
                      .system = native.system,
                      .cross_processor = processor};
  if (host.is_windows()) return inventory;
  inventory.compilers = detect_cross_compilers(host, processor, search.program_dirs, options.compilers, hint_variables);
  std::ranges::sort(inventory.compilers, compiler_comes_first);
  inventory.toolkits = default_backend().cross_toolkits(host, native, processor);

  Paths prefixes = search.prefixes;
  for (const Compiler& compiler : inventory.compilers) {
    if (const auto& dirs = compiler.target_dirs; dirs && !dirs->libc_root.empty()) add_once(prefixes, dirs->libc_root);
  }
  Host of_target = host;
  of_target.processor = processor;
  inventory.libraries =
      filtered(detect_libraries(of_target, search.program_dirs, prefixes, inventory.toolkits, options.libraries),
               [&](const Library& one) { return processor_of_binary(host.files, one.file) == processor; });
  return inventory;
}

}  // namespace

Inventory discover(const Host& machine, const SearchOptions& options) {
  const CachingFiles cached_files(machine.files);
  const bool is_cached = dynamic_cast<const CachingFiles*>(&machine.files) != nullptr;
  const Host host = is_cached ? machine : machine.with(cached_files, machine.environment);
  // Query the driver in the background: it takes longer than everything else, and uses little CPU.
  auto gpu =
      std::async(std::launch::async, [&] { return default_backend().vendor->survey_gpus(host, host.environment); });
  Paths prefixes = options.dirs;
  for (const Path& dir : host.environment.paths("KITPROBE_SEARCH_PATH")) prefixes.push_back(host.path(dir.text()));
  Places dirs = program_dirs(host, prefixes, vendor_places());
  Inventory inventory{.distribution = distribution_of(host), .system = {host.processor, libc_of(host)}};
  if (host.is_windows()) add_visual_studio(host, inventory, dirs);
  auto frameworks = std::async(options.pythons.empty() ? std::launch::deferred : std::launch::async,
                               [&] { return detect_frameworks(host, options.pythons); });
  auto build_tools = std::async(std::launch::async, [&] { return detect_build_tools(host, dirs, options.cmakes); });
  ToolkitSearch search{dirs, options.toolkits, {}, prefixes};
  auto imitations = std::async(std::launch::async, [&, search] { return add_other_vendors(host, search, inventory); });

  Strings hint_variables{"CXX"};
  for (const Backend* backend : backends()) append(hint_variables, backend->host_compiler_variables);
  inventory.compilers = host.is_windows() ? msvc_compilers(host, inventory.visual_studios, inventory.windows_sdks)
                                          : detect_compilers(host, dirs, options.compilers, hint_variables);
  if (!host.is_windows())
    set_aside_cross_compilers(host, inventory.system.libc, options.processors, inventory.compilers);
  std::ranges::sort(inventory.compilers, compiler_comes_first);
  if (host.is_windows())
    inventory.compilers = with_clang_cl_and_mingw(host, std::move(inventory.compilers), dirs, options.compilers);
  const Compiler* any_compiler = first_where(inventory.compilers, std::mem_fn(&Compiler::usable));
  if (any_compiler != nullptr) search.host_compiler = any_compiler->cxx;
  search.ignored = imitations.get();
  inventory.toolkits = default_backend().vendor->find_toolkits(host, search);
  std::ranges::sort(inventory.toolkits, toolkit_comes_first);
  inventory.frameworks = frameworks.get();
  for (const Framework& framework : inventory.frameworks) {
    if (!framework.problem)
      prefixes.push_back(framework.root.parent() / default_backend().vendor->places.wheel_package);
  }
  inventory.libraries = detect_libraries(host, dirs, prefixes, inventory.toolkits, options.libraries);
  inventory.build_tools = build_tools.get();
  inventory.gpu = gpu.get();
  remove_imitations(host, search.ignored, inventory);
  // Beside NVIDIA's, a GPU with no toolkit is most likely a processor's own, which only drives a screen.
  std::erase_if(inventory.vendor_gpus, [&](const GpuSurvey& survey) {
    const auto is_for_it = [&](const Toolkit& one) { return one.backend->vendor == survey.vendor; };
    return !inventory.gpu.sign_of_gpu.empty() && std::ranges::none_of(inventory.vendor_toolkits, is_for_it);
  });
  for (const std::string& processor : options.processors) {
    if (processor != host.processor && !has(map_to(inventory.cross, &Inventory::cross_processor), processor))
      inventory.cross.push_back(cross_inventory(host, processor, inventory, options, search, hint_variables));
  }
  return inventory;
}

}  // namespace kitprobe
