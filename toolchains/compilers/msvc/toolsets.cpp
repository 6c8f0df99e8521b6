#include "toolchains/compilers/msvc/toolsets.h"

#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"
#include "toolchains/base/text.h"
#include "toolchains/host/tool_query.h"

namespace kitprobe {
namespace {

constexpr std::string_view mark = "KITPROBE-ENVIRONMENT";

// vcvars takes seconds, and far longer the first time that it runs on a CI machine.
constexpr int deadline_factor = 4;

Finding no_windows_sdk() {
  return {Code::windows_sdk_missing, "No Windows SDK was found, and MSVC cannot link without one.",
          "looked for Windows.h with kernel32.lib",
          "In the Visual Studio Installer, add the component Microsoft.VisualStudio.Component.Windows11SDK.26100, or a "
          "later one."};
}

Environment clean_base(const Environment& caller) {
  Environment base(Syntax::windows);
  for (const char* name :
       {"SystemRoot", "SystemDrive", "windir", "OS", "PATHEXT", "PROCESSOR_ARCHITECTURE", "TEMP", "TMP", "USERPROFILE",
        "APPDATA", "LOCALAPPDATA", "ALLUSERSPROFILE", "ProgramData", "ProgramFiles", "ProgramFiles(x86)",
        "ProgramW6432", "CommonProgramFiles", "CommonProgramFiles(x86)"}) {
    if (const auto value = caller.find(name)) base.set(name, *value);
  }
  const std::string windows = caller.find("SystemRoot").value_or(R"(C:\Windows)");
  base.set("ComSpec", windows + R"(\System32\cmd.exe)");
  base.set("PATH", fmt::format(R"({0}\System32;{0};{0}\System32\Wbem;{0}\System32\WindowsPowerShell\v1.0)", windows));
  base.set("VSCMD_SKIP_SENDTELEMETRY", "1");
  return base;
}

std::string ascii_to_utf16(std::string_view ascii) {
  std::string wide;
  for (const char letter : ascii) wide.append({letter, '\0'});
  return wide;
}

// With /u, cmd writes UTF-16 in any display language, but programs that the script starts do not. So decoding begins
// where `start` first appears in UTF-16.
std::string decoded_from(std::string_view bytes, std::string_view start) {
  bytes.remove_prefix(std::min(bytes.find(ascii_to_utf16(start)), bytes.size()));
  return from_utf16(bytes);
}

// Platform breaks some projects, and VCPKG_ROOT would replace the user's own.
bool is_ignored_variable(const std::string& name) {
  return name.empty() || name.starts_with("__") || name.starts_with("WINE") ||
         has(Strings{"PLATFORM", "VCPKG_ROOT", "PROMPT"}, name) || name.find_first_of("(){} $") != std::string::npos;
}

std::map<std::string, std::string> changes_in(std::string_view listing, const Environment& base) {
  std::map<std::string, std::string> changed;
  for (const std::string_view line : lines_of(listing)) {
    const std::string name = uppercase(before(line, "="));
    const auto value = after(line, "=");
    if (value && !is_ignored_variable(name) && base.find(name) != *value) changed[name] = *value;
  }
  // Drop what vcvars appends after the old PATH: bundled tools such as CMake, which the kit chooses itself.
  if (changed.contains("PATH")) {
    const auto prepended = split(before(changed["PATH"], base.get("PATH")), ";");
    changed["PATH"] = join({prepended.begin(), prepended.end()}, ";");
  }
  return changed;
}

// The first error from the compiler's or the SDK's scripts. Errors from extensions don't affect a build.
std::string error_in(std::string_view bytes) {
  const std::string start = ascii_to_utf16("[ERROR:");
  bytes = before(bytes, ascii_to_utf16(mark));
  for (auto at = bytes.find(start); at != std::string_view::npos; at = bytes.find(start, at + 1)) {
    std::string line = excerpt(decoded_from(bytes.substr(at), "[ERROR:"));
    const std::string script = lowercase(before(line, "]"));
    if (contains(script, "vcvars") || contains(script, "winsdk")) return line;
  }
  return "";
}

// vcvars may exit 0 after a failure, so check the variables that it set.
Vcvars check(const Outcome& outcome, const Environment& base, const VisualStudio& studio, const Toolset& toolset) {
  Vcvars vcvars{.variables = changes_in(decoded_from(outcome.out, mark), base)};
  const auto value = [&](const std::string& name) {
    return vcvars.variables.contains(name) ? vcvars.variables.at(name) : "";
  };
  vcvars.sdk = Version::parse_start(value("WINDOWSSDKVERSION")).value_or(Version());

  std::string fault = outcome.ending == Ending::exited ? error_in(outcome.out) : "it " + outcome.ending_text();
  if (fault.empty() && (value("INCLUDE").empty() || value("LIB").empty() || value("PATH").empty())) {
    fault = excerpt(decoded_from(outcome.out, "[ERROR:"));
    if (fault.empty()) fault = "it did not set INCLUDE, LIB and PATH";
  }
  if (fault.empty() && Version::parse(trim(value("VCTOOLSVERSION"))) != toolset.version) {
    fault = fmt::format("it set up the toolset \"{}\"", value("VCTOOLSVERSION"));
  }
  if (!fault.empty()) {
    vcvars.problem = {Code::vcvars_failed,
                      fmt::format("vcvars64.bat of {} does not set up MSVC {}.", studio.label(), toolset.version),
                      fmt::format("{}: {}", studio.vcvars64, fault),
                      "Repair that instance in the Visual Studio Installer; VSCMD_DEBUG=2 makes the script say more."};
  } else if (vcvars.sdk.empty()) {
    vcvars.problem = no_windows_sdk();
  }
  return vcvars;
}

// The active developer prompt's toolset ranks first, then vcvars' default, and previews last.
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

  const std::string library_header = read_or_empty(host.files, toolset.dir / "include/yvals_core.h");
  const MsvcFacts msvc{.toolset = toolset,
                       .cl = cl.value_or(Version{19, toolset.version.minor()}),
                       .least_cuda = read_least_version(library_header, "CUDA"),
                       .least_clang = read_least_version(library_header, "Clang"),
                       .sdk = answer.ending == Ending::refused && !sdks.empty()
                                  ? sdks.front().version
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
                    .msvc = std::make_shared<const MsvcFacts>(msvc),
                    .libc = Libc::msvc};
  return compiler;
}

}  // namespace

Vcvars capture_vcvars(const Host& host, const VisualStudio& studio, const Toolset& toolset,
                      const std::vector<WindowsSdk>& sdks) {
  const Environment base = clean_base(host.environment);
  Strings key{"vcvars", studio.version.text(), toolset.dir.text()};
  append(key, base.assignments());  // under another base, a cached TEMP would look as if vcvars had set it
  for (const Path& file :
       {studio.vcvars64, studio.vcvars64.parent(), studio.root / "Common7/Tools/VsDevCmd.bat", toolset.dir}) {
    key.push_back(stamp_of(host.files, file));
  }
  for (const WindowsSdk& sdk : sdks) key.push_back((sdk.root / sdk.version.text()).text());
  const std::string query = join(key, "\n");
  if (const auto cached = host.tool_cache.look_up(query)) return check(*cached, base, studio, toolset);

  // Run the script from its own directory, so that cmd cannot interpret a % or & in its path.
  const Outcome outcome =
      host.processes.run({.program = Path(base.get("ComSpec"), Syntax::windows),
                          .arguments = {"/d", "/u", "/c", R"(.\vcvars64.bat)", "-vcvars_ver=" + toolset.version.text(),
                                        "&", "echo", std::string(mark), "&", "set"},
                          .environment = base,
                          .dir = studio.vcvars64.parent(),
                          .deadline = host.deadline * deadline_factor});
  if (outcome.ending == Ending::refused) return {};
  Vcvars vcvars = check(outcome, base, studio, toolset);
  if (!vcvars.problem) host.tool_cache.store(query, outcome, {});
  return vcvars;
}

std::optional<Version> read_cl_version(std::string_view banner) {
  for (auto at = banner.find("19."); at != std::string_view::npos; at = banner.find("19.", at + 1)) {
    if (const auto version = Version::parse_start(banner.substr(at)); version && version->size() >= 3)
      return version->first(3);
  }
  return std::nullopt;
}

Version read_least_version(std::string_view header, const std::string& compiler) {
  return Version::parse_start(after(header, "expected " + compiler + " ").value_or("")).value_or(Version());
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
