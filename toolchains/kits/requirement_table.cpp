#include "toolchains/kits/requirement_table.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/choices.h"
#include "toolchains/kits/comparisons.h"
#include "toolchains/kits/frameworks.h"
#include "toolchains/kits/pins.h"

namespace kitprobe {
namespace {

using R = Requirements;
using Form = RequirementRow::Form;

std::string parse_text(std::string_view text) {
  return std::string(trim(text));
}

template <typename Value>
std::string written(const Value& value) {
  return value.text();
}
std::string written(const std::string& text) {
  return text;
}
std::string written(int number) {
  return std::to_string(number);
}
std::string written(double number) {
  return fmt::format("{:#}", number);
}
std::string written(Generator generator) {
  return std::string(name_of(generator));
}
std::string written(GpuMode mode) {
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
      return value ? map_to(*value, [](const auto& item) { return written(item); }) : Strings();
    } else {
      return value ? Strings{written(*value)} : Strings();
    }
  }
  static bool is_set(const R& wanted) { return (wanted.*member).has_value(); }
  static void copy(const R& from, R& into) { into.*member = from.*member; }
  static constexpr RequirementRow::Value value{form, parse, texts, is_set, copy};
};

// clang-format off
constexpr auto rows = std::to_array<RequirementRow>({
    {Requirement::cuda, "cuda", {"--cuda", "VERSION", "12.4, '>=12.4,<13', a toolkit's path, or none"},
     Access<&R::cuda, parse_cuda_pin>::value, enforce_toolkit, check_built_toolkit},
    {Requirement::compiler, "compiler", {"--compiler", "NAME", "gcc, gcc@8, 'clang@>=14', msvc@14.44, or a compiler's path"},
     Access<&R::compiler, parse_compiler_pin>::value, enforce_compiler, check_built_compiler},
    {Requirement::arch, "arch", {"--arch", "LIST", "Architectures, such as 80,90a (default: the GPUs')"},
     Access<&R::architectures, parse_architectures, Form::list>::value, enforce_architectures, check_built_architectures},
    {Requirement::standard, "std", {"--std", "YEAR", "17, 20 or 23 (default: 17)"},
     Access<&R::standard, parse_standard, Form::number>::value, enforce_standard, check_built_standard},
    {Requirement::with, "with", {"--with", "LIST", "Libraries, such as cublas,'cudnn>=9','tensorrt?'"},
     Access<&R::libraries, parse_library_needs, Form::list>::value, choose_libraries, check_built_libraries},
    {Requirement::generator, "generator",
     {"--generator", "NAME", "Ninja, 'Ninja Multi-Config', 'Unix Makefiles' or 'Visual Studio'"},
     Access<&R::generator, parse_generator_name>::value, choose_generator, check_built_generator},
    {Requirement::cmake, "cmake",
     {"--cmake", "PATH", "The CMake to use, or its version, as in '>=3.25' (default: the one on PATH)"},
     Access<&R::cmake, parse_cmake_pin>::value, choose_cmake},
    {Requirement::visual_studio, "visual_studio", {},
     Access<&R::visual_studio, parse_versions>::value, enforce_visual_studio},
    {Requirement::windows_sdk, "windows_sdk", {}, Access<&R::windows_sdk, parse_versions>::value, enforce_windows_sdk},
    {Requirement::match_python, "match_python",
     {"--match-python", "PYTHON", "Fit the PyTorch or PaddlePaddle that this Python has"},
     Access<&R::python, parse_program>::value, enforce_frameworks},
    {Requirement::gpu, "gpu", {"--gpu", "MODE", "require a proof on the GPU, auto where there is one, or off"},
     Access<&R::gpu, parse_gpu_mode>::value, nullptr, nullptr, check_gpu_is_there},
    {Requirement::driver, "driver", {}, Access<&R::driver, parse_versions>::value, nullptr, nullptr, check_driver},
    {Requirement::gpu_count, "gpus.count", {},
     Access<&R::gpu_count, parse_gpu_count, Form::number>::value, nullptr, nullptr, check_gpu_count},
    {Requirement::gpu_name, "gpus.name", {}, Access<&R::gpu_name, parse_text>::value, nullptr, nullptr, check_gpu_name},
    {Requirement::gpu_memory, "gpus.memory_gib", {},
     Access<&R::gpu_memory_gib, parse_gibibytes, Form::number>::value, nullptr, nullptr, check_gpu_memory},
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

void enforce(const RequirementRow& row, const Pairing& pairing, Kit& kit) {
  const std::size_t earlier = kit.findings.size();
  row.enforce(pairing, kit);
  for (Finding& finding : std::span(kit.findings).subspan(earlier)) {
    // A back end checks its toolkit against the compiler and the frameworks in one go.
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
