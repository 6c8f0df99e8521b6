#include "toolchains/compilers/msvc/toolsets.h"

#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/parallel.h"
#include "toolchains/compilers/msvc/vcvars.h"
#include "toolchains/host/tool_query.h"

namespace kitprobe {
namespace {

// The toolset of the developer prompt around kitprobe; else what vcvars takes unasked; and a preview last.
Provenance provenance_of(const Host& host, const VisualStudio& studio, const Toolset& toolset) {
  Provenance provenance{studio.provenance.found_by,
                        priority::on_path + (toolset.is_default ? 0 : 1) + (studio.is_preview ? 2 : 0)};
  const Path active(host.environment.get("VCToolsInstallDir"), Syntax::windows);
  if (active.is_absolute() && same_file(host.files, active, toolset.dir))
    provenance.merge({{"VCToolsInstallDir"}, priority::hinted});
  return provenance;
}

Compiler examine(const Host& host, const VisualStudio& studio, const Toolset& toolset,
                 const std::vector<WindowsSdk>& sdks) {
  const Vcvars vcvars =
      sdks.empty() ? Vcvars{.problem = no_windows_sdk()} : capture_vcvars(host, studio, toolset, sdks);
  Compiler compiler{.cxx = toolset.cl,
                    .cc = toolset.cl,
                    .provenance = provenance_of(host, studio, toolset),
                    .problem = vcvars.problem};

  const ToolQuery query{.program = toolset.cl, .hidden_variables = {"CL", "_CL_"}};
  const Outcome answer = query_tool(host, query);
  const auto cl = read_cl_version(answer.err + answer.out);
  if (!cl && answer.ending != Ending::refused) {
    compiler.problem = {Code::tool_broken, fmt::format("{} does not answer as MSVC.", toolset.cl),
                        describe_outcome(query, answer), "Repair that instance in the Visual Studio Installer."};
  }

  const MsvcFacts msvc{
      .cl = cl.value_or(Version{19, toolset.version.minor()}),
      .least_cuda = read_least_cuda(read_text(host.files, toolset.dir / "include/yvals_core.h").value_or("")),
      .sdk = answer.ending == Ending::refused && !sdks.empty() ? sdks.front().version
                                                               : vcvars.sdk,  // vcvars takes the newest
      .environment = vcvars.variables,
      .studio = studio};
  Strings identity{msvc.cl.text()};
  for (const auto& [name, value] : msvc.environment) identity.insert(identity.end(), {name, value});
  compiler.facts = {.family = Family::msvc,
                    .version = toolset.version,
                    .target = "x86_64-pc-windows-msvc",
                    .library = StandardLibrary::msvc,
                    .library_release = msvc.msc_ver(),
                    .compiler_proper = toolset.cl.parent() / "c1xx.dll",
                    .include_dirs = {toolset.dir / "include"},
                    .signature = digest(identity),
                    .msvc = msvc};
  return compiler;
}

}  // namespace

std::optional<Version> read_cl_version(std::string_view banner) {
  for (auto at = banner.find("19."); at != std::string_view::npos; at = banner.find("19.", at + 1)) {
    if (const auto version = Version::parse_start(banner.substr(at)); version && version->size() >= 3)
      return version->first(3);
  }
  return std::nullopt;
}

Version read_least_cuda(std::string_view header) {
  return Version::parse_start(after(header, "expected CUDA ").value_or("")).value_or(Version());
}

std::vector<Compiler> msvc_compilers(const Host& host, const std::vector<VisualStudio>& studios,
                                     const std::vector<WindowsSdk>& sdks) {
  std::vector<std::pair<const VisualStudio*, const Toolset*>> places;
  for (const VisualStudio& studio : studios) {
    for (const Toolset& toolset : studio.toolsets) {
      if (!studio.vcvars64.empty()) places.emplace_back(&studio, &toolset);
    }
  }
  std::vector<Compiler> compilers(places.size());
  in_parallel(places.size(), host.jobs,
              [&](std::size_t i) { compilers[i] = examine(host, *places[i].first, *places[i].second, sdks); });
  return compilers;
}

}  // namespace kitprobe
