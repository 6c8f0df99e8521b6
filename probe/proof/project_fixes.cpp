#include "probe/proof/project_fixes.h"

#include "presets/architecture_macros.h"
#include "presets/listfile/scopes.h"
#include "probe/config/option_names.h"
#include "probe/diagnose/log/log_reader.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/settings.h"

namespace kitprobe {
namespace {

bool has_any(const Strings& words, const Strings& wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

// The text of CMake's first error, without its heading and its call stack, which hold the names of files.
std::string_view first_message(std::string_view errors) {
  const std::string_view text = after(after(errors, "CMake Error").value_or(""), "\n").value_or("");
  return before(before(before(text, "Call Stack"), "\nCMake "), "\n\n\n");
}

}  // namespace

Strings switches_that_are_off(const CacheVariables& cache, const Backend& backend) {
  Strings switches;
  for (const auto& [name, entry] : cache) {
    if (entry.type == "BOOL" && listfile::is_off(entry.value) && has_any(words_of(name), backend.cmake_model.words))
      switches.push_back(name);
  }
  std::ranges::stable_sort(switches, {}, [&](const std::string& name) {
    return std::tuple(!names_gpu_switch(name, backend), !contains(name, backend.language), name.size());
  });
  return switches;
}

std::vector<ProjectFix> fixes_for(const Findings& findings, const CacheVariables& cache, const Kit& kit) {
  const Backend& backend = backend_of(kit);
  const Strings of_kit = map_to(finder_variables(kit), &Setting::name);
  std::vector<ProjectFix> fixes;
  const auto codes = map_to(findings, &Finding::code);
  for (const std::string& name :
       has(codes, Code::project_without_cuda) ? switches_that_are_off(cache, backend) : Strings()) {
    if (names_gpu_switch(name, backend)) fixes.push_back({Code::project_without_cuda, {NeededOption{name, "ON"}}});
  }
  for (const auto& [name, entry] : has(codes, Code::project_overrides_arch) ? cache : CacheVariables()) {
    if (entry.type != "STRING" || !names_architectures(name, backend) || has(of_kit, name)) continue;
    const std::string macro = architecture_macro(likely_spellings(entry.value, backend).front(), "");
    fixes.push_back({Code::project_overrides_arch, {NeededOption{name, macro}}});
  }
  return fixes;
}

RefusedPart refused_part(std::string_view errors, const Backend& backend) {
  const Strings words = words_of(first_message(errors));
  const bool is_about_version =
      has_any(words, {"VERSION", "LEAST", "UNSUPPORTED", "SUPPORTED", "NEWER", "OLDER", "LATER", "OLD", "HIGHER",
                      "ABOVE", "REQUIRES", "REQUIRE", "REQUIRED", "MINIMUM"});
  // A toolchain's own fault, such as a header that the compiler cannot read, may lie with either of the two.
  const auto cause = cause_in(read_log(errors));
  if (contains(first_message(errors), backend.language + "::") ||
      (is_about_version &&
       has_any(words, {backend.language, uppercase(backend.vendor->cmake_package), uppercase(backend.compiler_name)}) &&
       !has(words, "CMAKE")))
    return RefusedPart::toolkit;
  if (is_about_version && has_any(words, {"GCC", "GNU", "CLANG", "MSVC", "COMPILER"})) return RefusedPart::compiler;
  return cause && facts_of(cause->code).topic == Topic::pairing ? RefusedPart::pair : RefusedPart::nothing;
}

}  // namespace kitprobe
