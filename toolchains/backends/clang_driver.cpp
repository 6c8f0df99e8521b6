#include "toolchains/backends/clang_driver.h"

#include <array>

#include "toolchains/base/lists.h"
#include "toolchains/host/tool_query.h"

namespace kitprobe {
namespace {

// Read from the device's -cc1 command, where they arrive however they were spelled and wherever they were set.
Strings float_flags_in(const Strings& words) {
  constexpr auto spellings = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"-ffast-math", "-ffast-math"},
       {"-fdenormal-fp-math-f32=preserve-sign,preserve-sign", "-fgpu-flush-denormals-to-zero"},
       {"-fgpu-approx-transcendentals", "-fgpu-approx-transcendentals"},
       {"-fcuda-approx-transcendentals", "-fgpu-approx-transcendentals"},
       {"-ffp-contract=off", "-ffp-contract=off"},
       {"-fno-hip-fp32-correctly-rounded-divide-sqrt", "-fno-hip-fp32-correctly-rounded-divide-sqrt"}});
  Strings flags;
  for (const auto& [of_cc1, of_driver] : spellings) {
    if (has(words, of_cc1)) add_once(flags, std::string(of_driver));
  }
  return flags;
}

// Such as gfx90a:xnack-. CUDA's architectures are read from the fat binary, which shows whether each has PTX.
void add_gfx_target(const Strings& words, Architectures& list) {
  Strings features;
  for (const std::string& feature : option_values(words, {"-target-feature"})) {
    if (feature.ends_with("xnack") || feature.ends_with("sramecc"))
      features.push_back(":" + feature.substr(1) + feature[0]);
  }
  std::ranges::sort(features);
  for (const std::string& processor : option_values(words, {"-target-cpu"})) {
    if (const auto one = Architecture::parse(processor + join(features, "")); one && one->is_gfx())
      list.push_back(*one);
  }
}

// --image=profile=compute_90,file=… or --image3=kind=ptx,sm=90,file=…
void add_fat_binary_image(std::string_view word, Architectures& list) {
  const std::string_view image = before(word, ",file=");
  auto one = Architecture::parse(image.substr(image.rfind('=') + 1));
  if (!word.starts_with("--image") || !one) return;
  one->ptx = contains(image, "kind=ptx") || contains(image, "compute_");
  one->machine_code = !one->ptx;
  list.push_back(*one);
}

}  // namespace

CompilerTrace read_clang_trace(const Files&, std::string_view build_log) {
  CompilerTrace trace;
  Path cuda;
  Path hip;
  bool is_hip = false;
  for (const std::string_view line : lines_of(build_log)) {
    const auto take_root = [&](std::string_view heading, Path& root) {
      if (line.starts_with(heading)) root = Path(before(line.substr(heading.size()), ", version"));
    };
    take_root("Found CUDA installation: ", cuda);
    take_root("Found HIP installation: ", hip);
    const Strings words = line.starts_with(" \"") ? shell_words(line) : Strings();
    if (words.empty()) continue;
    const Path program(words.front());
    trace.helpers[program.name()] = program;
    for (const std::string& word : words) add_fat_binary_image(word, trace.architectures);
    if (!has(words, "-fcuda-is-device")) continue;
    is_hip = has(option_values(words, {"-x"}), "hip");
    add_gfx_target(words, trace.architectures);
    trace.float_flags = float_flags_in(words);
    for (const std::string& library : option_values(words, {"-mlink-builtin-bitcode"}))
      trace.helpers[Path(library).name()] = Path(library);
  }
  trace.toolkit = is_hip ? hip : cuda;
  trace.architectures = normalized(trace.architectures);
  return trace;
}

Architectures architectures_in_clang_flags(const Strings& flags) {
  const std::string named = join(option_values(flags, {"--offload-arch", "--cuda-gpu-arch", "--amdgpu-target"}), ",");
  const Strings without_ptx = option_values(flags, {"--no-cuda-include-ptx"});
  Architectures found;
  for (const std::string_view name : split(named, ",")) {
    auto one = Architecture::parse(name);
    if (!one) return {};  // `native`
    one->ptx = one->is_gfx() || (!has(without_ptx, name) && !has(without_ptx, "all"));
    found.push_back(*one);
  }
  return normalized(found);
}

std::string why_clang_refuses_flags(const Host& host, const Kit& kit, const Strings& flags) {
  Strings arguments{"-###"};  // only prints what it would run
  append(arguments, flags);
  const Outcome outcome = query_tool(host, {.program = kit.device_program(), .arguments = arguments});
  const auto lines = lines_of(outcome.err);
  const auto* refusal = first_where(lines, [](std::string_view line) {
    return contains(line, "error: unknown argument") || contains(line, "error: unsupported option '");
  });
  return refusal == nullptr ? "" : excerpt(*refusal);
}

CalledFiles files_called_by_clang(const Host&, const Toolkit& toolkit, const Path&) {
  CalledFiles called;
  for (const auto& [name, helper] : toolkit.helpers) called.push_back({helper, !name.ends_with(".bc")});
  return called;
}

std::string flags_text(const Strings& flags) {
  return join(map_to(flags, shell_quote), " ");
}

}  // namespace kitprobe
