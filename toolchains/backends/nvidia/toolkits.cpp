#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"
#include "toolchains/host/tool_query.h"
#include "toolchains/platforms/wrappers.h"

namespace kitprobe::nvidia {
namespace {

// The real nvcc for a path, which may be nvcc itself, a bin directory, a root, or a directory under targets/.
std::optional<Path> nvcc_at(const Host& host, const Path& path) {
  const Path root = path.parent().name() == "targets" ? path.parent().parent() : path;
  for (const Path& name : {path, path / "bin/nvcc", path / "nvcc", root / "bin/nvcc"}) {
    const Path program = as_program(name);
    if (!is_program(host.files, program)) continue;
    if (const auto unwrapped = unwrap(host, program)) return resolve(host.files, unwrapped->program);
  }
  return std::nullopt;
}

// The bin directories of toolkits that NVIDIA's Windows installer set up.
Places installer_dirs(const Host& host) {
  Places places;
  const auto add = [&](std::string_view base, std::string_view pattern, const std::string& source) {
    const Path dir(trim(base), Syntax::windows);
    for (const Path& found : dir.is_absolute() ? glob(host.files, dir, pattern) : Paths())
      places.push_back({found, {{source}}});
  };
  const Environment& environment = host.environment;
  for (const auto& [name, value] : environment.variables()) {
    if (name.starts_with("CUDA_PATH_V")) add(value, "bin", name);
  }
  // A shell that was open during an install has none of those variables.
  const std::string key = R"(HKLM\SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA)";
  for (const std::string& version : host.registry == nullptr ? Strings() : host.registry->subkeys(key)) {
    add(host.registry_text(std::string(key).append("\\").append(version), "InstallDir").value_or(""), "bin",
        "registry");
  }
  add(environment.get("ProgramFiles"), "NVIDIA GPU Computing Toolkit/CUDA/*/bin", "default folder");
  return places;
}

Places find_candidates(const Host& host, const Places& dirs, const Paths& pinned) {
  Places places = pinned_places(pinned);
  append(places, hinted_paths(host));
  for (const Place& dir : dirs) {
    if (exists(host.files, as_program(dir.path / "nvcc"))) places.push_back({dir.path / "nvcc", dir.provenance});
  }
  if (host.is_windows()) append(places, installer_dirs(host));

  Places candidates;
  for (const Place& place : places) {
    if (const auto nvcc = nvcc_at(host, place.path)) add_or_merge(candidates, {*nvcc, place.provenance}, &Place::path);
  }
  return candidates;
}

ToolQuery query_for(const Path& nvcc, Strings arguments) {
  return {.program = nvcc,
          .arguments = std::move(arguments),
          .hidden_variables = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "INCLUDES", "LIBRARIES"},
          .dependencies = [nvcc](const Outcome&) { return Paths{nvcc.parent() / "nvcc.profile"}; }};
}

NvccTrace dry_run(const Host& host, const Path& nvcc, const Path& host_compiler) {
  // Skipped on Windows, where it would run vcvars, which takes seconds, and the layout is always the standard one.
  if (host_compiler.empty() || host.is_windows()) return NvccTrace("");
  const Strings arguments{"--dryrun", "-ccbin", host_compiler.text(), "-E", "-x", "cu", "/dev/null"};
  const Outcome answer = query_tool(host, query_for(nvcc, arguments));
  return NvccTrace(answer.succeeded() ? answer.err : "");
}

// The real nvcc behind a script or launcher, such as the HPC SDK's, according to the trace of a dry run.
Path nvcc_behind(const Host& host, const Path& nvcc, const NvccTrace& trace) {
  const std::string dir = trace.variable("_HERE_");
  return dir.empty() ? nvcc : resolve(host.files, host.path(dir) / "nvcc");
}

Finding broken(const ToolQuery& query, const Outcome& answer) {
  return {Code::tool_broken, fmt::format("{} does not answer as nvcc.", query.program), describe_outcome(query, answer),
          "Reinstall that toolkit, or remove it."};
}

// For an nvcc that cannot be run: reads its version from the binary. Architectures and standards stay unknown.
Toolkit described_by_files(const Host& host, Toolkit toolkit) {
  std::optional<Version> version;
  search_file(host.files, toolkit.real_compiler, "Cuda compilation tools, release ", [&](std::string_view rest) {
    return (version = Version::parse_start(after(rest, ", V").value_or(""))).has_value();
  });
  toolkit.facts = {.version = version.value_or(toolkit.header_version)};
  return with_headers_checked(toolkit);
}

Toolkit examine(const Host& host, const Path& nvcc, const Path& host_compiler) {
  const ToolQuery version_query = query_for(nvcc, {"--version"});
  const Outcome version_answer = query_tool(host, version_query);
  const auto version = version_answer.succeeded() ? read_nvcc_version(version_answer.out) : std::nullopt;
  if (!version) {
    Toolkit toolkit = read_layout(host, nvcc, NvccTrace(""));
    if (version_answer.ending == Ending::refused) return described_by_files(host, toolkit);
    toolkit.problem = broken(version_query, version_answer);
    return toolkit;
  }

  const NvccTrace trace = dry_run(host, nvcc, host_compiler);
  Toolkit toolkit = read_layout(host, nvcc_behind(host, nvcc, trace), trace);

  ToolQuery help_query = query_for(toolkit.real_compiler, {"--help"});
  help_query.condense = condense_nvcc_help;
  const Outcome help = query_tool(host, help_query);
  toolkit.facts = {*version, read_nvcc_architectures(help.out), read_nvcc_standards(help.out)};
  if (!help.succeeded() || toolkit.facts->architectures.empty()) toolkit.problem = broken(help_query, help);
  return with_headers_checked(toolkit);
}

}  // namespace

Toolkit with_headers_checked(Toolkit toolkit) {
  if (toolkit.problem || toolkit.header_version == toolkit.release()) return toolkit;
  toolkit.problem = {Code::header_version_mismatch,
                     fmt::format("The toolkit in {} has nvcc {}, but the headers of CUDA {}.", toolkit.root,
                                 toolkit.version(), toolkit.header_version),
                     fmt::format("CUDART_VERSION in {}/cuda_runtime_api.h", toolkit.include_dir),
                     "Install its compiler and its runtime's development package, both of one version.",
                     Severity::warning};
  return toolkit;
}

Places hinted_paths(const Host& host) {
  Places places;
  int position = priority::hinted;
  for (const char* variable : {"CUDACXX", "CUDAToolkit_ROOT", "CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"}) {
    const std::string list = host.environment.get(variable);
    for (const std::string_view value : split(list, ";")) {  // Nix lists every component in CUDAToolkit_ROOT
      const bool may_have_flags = !exists(host.files, host.path(value));
      places.push_back({host.path(may_have_flags ? trim(before(value, " -")) : value), {{variable}, position++}});
    }
  }
  return places;
}

std::vector<Toolkit> find_toolkits(const Host& host, const ToolkitSearch& search) {
  const Places candidates = filtered(find_candidates(host, search.program_dirs, search.pinned), [&](const Place& one) {
    return std::ranges::none_of(search.ignored, [&](const Path& dir) { return one.path.is_within(dir); });
  });
  std::vector<Toolkit> examined(candidates.size());
  in_parallel(candidates.size(), host.jobs, [&](std::size_t i) {
    examined[i] = examine(host, candidates[i].path, search.host_compiler);
    examined[i].provenance = candidates[i].provenance;
  });

  std::vector<Toolkit> toolkits;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    Toolkit& toolkit = add_or_merge(toolkits, examined[i], &Toolkit::real_compiler);
    if (candidates[i].path != toolkit.real_compiler) toolkit.wrappers.push_back(candidates[i].path);
  }
  return toolkits;
}

bool is_named_by(const Host& host, const Toolkit& toolkit, const Path& path) {
  const auto nvcc = nvcc_at(host, path);
  return nvcc && (nvcc == toolkit.real_compiler || nvcc == toolkit.compiler || has(toolkit.wrappers, *nvcc));
}

}  // namespace kitprobe::nvidia
