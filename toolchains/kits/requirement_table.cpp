#include "toolchains/kits/requirement_table.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/choices.h"
#include "toolchains/kits/pins.h"
#include "toolchains/kits/release_numbers.h"

namespace kitprobe {
namespace {

Findings build_lacks(const std::string& needed, const std::string& found) {
  return {{Code::requirement_unmet, fmt::format("The requirements ask for {}.", needed),
           "the preset builds with " + found, "Change the preset or its toolchain file, or the requirements."}};
}

Findings machine_lacks(const std::string& needed, const std::string& found) {
  return {{Code::requirement_unmet, fmt::format("The requirements ask for {}.", needed), "found " + found,
           "Use a machine that has it, or change the requirements."}};
}

Findings check_built_toolkit(const Requirements& wanted, const BuiltWith& built) {
  if (!wanted.cuda || !built.toolkit) return {};
  const Version& version = *built.toolkit;
  if (wanted.cuda->none ? version.empty() : !version.empty() && ToolkitNumbers{version}.are_in(wanted.cuda->versions))
    return {};
  return build_lacks("CUDA " + wanted.cuda->text(), version.empty() ? "none" : version.text());
}

Findings check_built_compiler(const Requirements& wanted, const BuiltWith& built) {
  if (!wanted.compiler || !wanted.compiler->path.empty() || !built.compiler) return {};
  const auto [family, version] = *built.compiler;
  if (family == wanted.compiler->family && wanted.compiler->versions.holds(version)) return {};
  return build_lacks(wanted.compiler->text(), fmt::format("{} {}", name_of(family), version));
}

Findings check_built_architectures(const Requirements& wanted, const BuiltWith& built) {
  if (wanted.wants_no_cuda() || !wanted.architectures) return {};
  if (wanted.architecture_set) {
    if (built.architectures.empty()) return build_lacks("architectures", "none");
    return {{Code::requirement_not_checked,
             fmt::format("The build was not compared with `{}`, whose numbers are not known here.",
                         name_of(*wanted.architecture_set)),
             "it builds " + text_of(built.architectures, ","), "Write the architectures as numbers."}};
  }
  Findings unmet;
  for (const Architecture& one : *wanted.architectures) {
    const auto covers = [&](const Architecture& other) {
      return other.name() == one.name() && (one.machine_code ? other.machine_code : other.ptx);
    };
    if (std::ranges::any_of(built.architectures, covers)) continue;
    append(unmet, build_lacks("architecture " + one.text(),
                              built.architectures.empty() ? "none" : text_of(built.architectures, ",")));
  }
  return unmet;
}

Findings check_built_standard(const Requirements& wanted, const BuiltWith& built) {
  for (const std::string& standard : built.standards) {
    if (wanted.standard && parse_int(standard) != wanted.standard)
      return build_lacks(fmt::format("C++{}", *wanted.standard), "C++" + standard);
  }
  return {};
}

Findings check_built_libraries(const Requirements& wanted, const BuiltWith& built) {
  if (!wanted.libraries || !built.libraries) return {};
  Findings unmet;
  for (const LibraryNeed& need : *wanted.libraries) {
    const auto found = built.libraries->find(std::string(need.kind->name));
    const bool is_there = found != built.libraries->end();
    if (need.optional || (is_there && need.versions.holds(found->second))) continue;
    append(unmet, build_lacks(need.text(), is_there ? found->second.text() : "none"));
  }
  return unmet;
}

Findings check_built_generator(const Requirements& wanted, const BuiltWith& built) {
  const auto generator = parse_generator(built.generator);
  const bool any_year_will_do =
      wanted.generator == Generator::visual_studio && generator && is_visual_studio(*generator);
  if (!wanted.generator || wanted.generator == generator || any_year_will_do) return {};
  return build_lacks(std::string(name_of(*wanted.generator)), built.generator);
}

Findings check_built_backend(const Requirements& wanted, const BuiltWith& built) {
  const std::string name = built.backend == nullptr ? "none" : built.backend->name;
  return !wanted.backend || wanted.backend == name ? Findings() : build_lacks("the back end " + *wanted.backend, name);
}

Findings check_built_target(const Requirements& wanted, const BuiltWith& built) {
  if (!wanted.target || !built.target || wanted.target == built.target) return {};
  return build_lacks("the target " + wanted.target->text(), "a compiler for " + built.target->text());
}

Findings check_gpu_is_there(const Requirements& wanted, const GpuSurvey& survey) {
  if (wanted.gpu != GpuMode::require || !survey.visible().empty()) return {};
  return {general_finding(Code::gpu_missing, "no device node, driver or PCI bus shows one")
              .saying("This machine has no GPU, so no kit can be proven.")};
}

Findings check_driver(const Requirements& wanted, const GpuSurvey& survey) {
  const Version& version = survey.driver_version;
  if (!wanted.driver || (!version.empty() && wanted.driver->holds(version))) return {};
  return machine_lacks("driver " + wanted.driver->text(), version.empty() ? "none" : version.text());
}

Findings check_gpu_count(const Requirements& wanted, const GpuSurvey& survey) {
  const auto found = std::ssize(survey.visible());
  const int least = wanted.gpu_count.value_or(0);
  return found >= least ? Findings()
                        : machine_lacks(fmt::format("{} GPU{}", least, least == 1 ? "" : "s"), std::to_string(found));
}

Findings check_gpu_name(const Requirements& wanted, const GpuSurvey& survey) {
  if (!wanted.gpu_name) return {};
  const std::string needed = "GPUs named " + *wanted.gpu_name;
  Findings unmet = survey.visible().empty() ? machine_lacks(needed, "none") : Findings();
  for (const Gpu& gpu : survey.visible()) {
    if (!contains(lowercase(gpu.name), lowercase(*wanted.gpu_name))) append(unmet, machine_lacks(needed, gpu.name));
  }
  return unmet;
}

Findings check_gpu_memory(const Requirements& wanted, const GpuSurvey& survey) {
  if (!wanted.gpu_memory_gib) return {};
  const std::string needed = fmt::format("{} GiB on each GPU", *wanted.gpu_memory_gib);
  Findings unmet = survey.visible().empty() ? machine_lacks(needed, "none") : Findings();
  for (const Gpu& gpu : survey.visible()) {
    const double gib = static_cast<double>(gpu.memory_bytes) / 0x1p30;
    if (gib < *wanted.gpu_memory_gib)
      append(unmet, machine_lacks(needed, fmt::format("{:.1f} GiB on {}", gib, gpu.name)));
  }
  return unmet;
}

using R = Requirements;
using Form = RequirementRow::Form;

std::string parse_text(std::string_view text) {
  return std::string(trim(text));
}

template <typename Value>
std::string to_text(const Value& value) {
  return fmt::format("{}", value);
}
std::string to_text(double number) {
  return fmt::format("{:#}", number);
}
std::string to_text(Generator generator) {
  return std::string(name_of(generator));
}
std::string to_text(GpuMode mode) {
  return std::array{"auto", "require", "off"}.at(static_cast<std::size_t>(mode));
}

template <auto member, auto parser, Form form = Form::text>
struct Access {
  static void parse(const Host& host, const Path& dir, std::string_view text, R& into) {
    if constexpr (std::is_invocable_v<decltype(parser), std::string_view>) {
      into.*member = parser(text);
    } else {
      into.*member = parser(host, dir, text);
    }
  }
  static Strings texts(const R& wanted) {
    const auto& value = wanted.*member;
    if constexpr (form == Form::list) {
      return value ? map_to(*value, [](const auto& item) { return to_text(item); }) : Strings();
    } else {
      return value ? Strings{to_text(*value)} : Strings();
    }
  }
  static bool is_set(const R& wanted) { return (wanted.*member).has_value(); }
  static void copy(const R& from, R& into) { into.*member = from.*member; }
  static constexpr RequirementRow::Value value{form, parse, texts, is_set, copy};
};

// `arch` is a list of numbers, or one word for a set of them.
struct ArchitecturesAccess {
  using List = Access<&R::architectures, parse_architectures, Form::list>;

  static void parse(const Host&, const Path&, std::string_view text, R& into) {
    into.architecture_set = parse_architecture_set(text);
    into.architectures = into.architecture_set ? Architectures() : parse_architectures(text);
  }
  static Strings texts(const R& wanted) {
    return wanted.architecture_set ? Strings{std::string(name_of(*wanted.architecture_set))} : List::texts(wanted);
  }
  static void copy(const R& from, R& into) {
    into.architectures = from.architectures;
    into.architecture_set = from.architecture_set;
  }
  static constexpr RequirementRow::Value value{Form::list, parse, texts, List::is_set, copy};
};

// clang-format off
constexpr auto rows = std::to_array<RequirementRow>({
    {Requirement::cuda, "cuda", {"--cuda", "VERSION", "The CUDA toolkit: 12.4, '>=12.4,<13', a path, or none"},
     Access<&R::cuda, parse_cuda_pin>::value, enforce_toolkit, check_built_toolkit},
    {Requirement::compiler, "compiler", {"--compiler", "NAME", "The C++ compiler: gcc, gcc@8, 'clang@>=14', msvc@14.44, or a path"},
     Access<&R::compiler, parse_compiler_pin>::value, enforce_compiler, check_built_compiler},
    {Requirement::arch, "arch", {"--arch", "LIST", "GPU architectures, such as 80,90a or native (default: this machine's)"},
     ArchitecturesAccess::value, enforce_architectures, check_built_architectures},
    {Requirement::standard, "std", {"--std", "YEAR", "The C++ standard: 17 (default), 20 or 23"},
     Access<&R::standard, parse_standard, Form::number>::value, enforce_standard, check_built_standard},
    {Requirement::with, "with", {"--with", "LIST", "Libraries, such as cublas,'cudnn>=9','tensorrt?'"},
     Access<&R::libraries, parse_library_needs, Form::list>::value, choose_libraries, check_built_libraries},
    {Requirement::generator, "generator",
     {"--generator", "NAME", "Ninja, 'Ninja Multi-Config', 'Unix Makefiles' or 'Visual Studio'"},
     Access<&R::generator, parse_generator_name>::value, choose_generator, check_built_generator},
    {Requirement::cmake, "cmake",
     {"--cmake", "PATH", "A path to CMake, or a version such as '>=3.25'"},
     Access<&R::cmake, parse_cmake_pin>::value, choose_cmake},
    {Requirement::visual_studio, "visual_studio", {"--visual-studio", "VERSION", "The version of Visual Studio, such as 17.14"},
     Access<&R::visual_studio, parse_versions>::value, enforce_visual_studio},
    {Requirement::windows_sdk, "windows_sdk", {"--windows-sdk", "VERSION", "The version of the Windows SDK, such as 10.0.26100"},
     Access<&R::windows_sdk, parse_versions>::value, enforce_windows_sdk},
    {Requirement::match_python, "match_python",
     {"--match-python", "PYTHON", "Match the PyTorch or PaddlePaddle installed in this Python"},
     Access<&R::python, parse_program>::value, enforce_frameworks},
    {Requirement::gpu, "gpu", {"--gpu", "MODE", "require (fail without a GPU), auto (use one if present), or off"},
     Access<&R::gpu, parse_gpu_mode>::value, nullptr, nullptr, check_gpu_is_there},
    {Requirement::driver, "driver", {}, Access<&R::driver, parse_versions>::value, nullptr, nullptr, check_driver},
    {Requirement::gpu_count, "gpus.count", {},
     Access<&R::gpu_count, parse_gpu_count, Form::number>::value, nullptr, nullptr, check_gpu_count},
    {Requirement::gpu_name, "gpus.name", {}, Access<&R::gpu_name, parse_text>::value, nullptr, nullptr, check_gpu_name},
    {Requirement::gpu_memory, "gpus.memory_gib", {},
     Access<&R::gpu_memory_gib, parse_gibibytes, Form::number>::value, nullptr, nullptr, check_gpu_memory},
    {Requirement::kit, "kit", {"--kit", "NAME", "A kit's name from `kits -v`, such as cuda12.4-gcc12"},
     Access<&R::kit_names, parse_kit_names, Form::list>::value, enforce_name},
    {Requirement::backend, "backend", {"--backend", "NAME", "How GPU code is compiled, such as clang-cuda or hip"},
     Access<&R::backend, parse_backend_name>::value, enforce_backend, check_built_backend},
    {Requirement::target, "target", {"--target", "TRIPLE", "Cross-compile for this system, such as aarch64-linux-gnu"},
     Access<&R::target, parse_target>::value, enforce_target, check_built_target},
});
// clang-format on

template <typename Check, typename Facts>
Findings unmet(Check RequirementRow::* column, const Requirements& wanted, const Facts& facts) {
  Findings found;
  for (const RequirementRow& row : rows) {
    if (row.*column == nullptr) continue;
    for (const Finding& finding : (row.*column)(wanted, facts)) add_once(found, wanted.with_origin(finding, row.id));
  }
  return found;
}

}  // namespace

void RequirementRow::assign(Requirements& into, const Requirements& from) const {
  value.copy(from, into);
  into.origins.erase(id);
  if (from.origins.contains(id)) into.origins[id] = from.origins.at(id);
}

void RequirementRow::read(const Host& host, const Path& dir, std::string_view text, Origin origin,
                          Requirements& into) const {
  value.parse(host, dir, text, into);
  into.origins[id] = std::move(origin);
}

std::span<const RequirementRow> requirement_table() {
  return rows;
}

const RequirementRow& row_of(Requirement id) {
  return *std::ranges::find(rows, id, &RequirementRow::id);
}

void apply_to_kit(const RequirementRow& row, const Pairing& pairing, Kit& kit) {
  const std::size_t earlier = kit.findings.size();
  row.apply_to_kit(pairing, kit);
  for (Finding& finding : std::span(kit.findings).subspan(earlier)) {
    // A back end's check_kit also checks the frameworks, so attribute those errors to `--match-python`.
    const bool is_of_framework = facts_of(finding.code).topic == Topic::python;
    if (finding.is_error())
      finding = pairing.wanted.with_origin(std::move(finding), is_of_framework ? Requirement::match_python : row.id);
  }
}

Findings unmet_by_build(const Requirements& wanted, const BuiltWith& built) {
  return unmet(&RequirementRow::check_build, wanted, built);
}

Findings unmet_by_gpus(const Requirements& wanted, const GpuSurvey& survey) {
  return unmet(&RequirementRow::check_gpus, wanted, survey);
}

}  // namespace kitprobe
