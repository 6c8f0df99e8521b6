#include "toolchains/kits/requirements.h"

#include <cstdlib>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/requirement_table.h"
#include "toolchains/libraries/detect.h"

namespace kitprobe {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view what, std::string_view examples) {
  throw Stop({Code::usage, fmt::format("\"{}\" is not {}.", text, what), "", fmt::format("Write {}.", examples)});
}

bool looks_like_path(std::string_view text) {
  return text.find_first_of("/\\") != std::string_view::npos;
}

LibraryNeed parse_library_need(std::string_view text) {
  std::string rest = lowercase(trim(text));
  LibraryNeed need;
  need.optional = contains(rest, "?");
  std::erase(rest, '?');
  const auto name_end = std::min(rest.find_first_of("@<>=!"), rest.size());
  need.kind = find_library_kind(trim(rest.substr(0, name_end)));
  if (need.kind == nullptr) {
    const Strings names = map_to(library_kinds(), [](const LibraryKind& kind) { return std::string(kind.name); });
    refuse(text, "a known library", "one of " + join(names, ", "));
  }
  if (name_end < rest.size()) need.versions = parse_versions(rest.substr(name_end + (rest[name_end] == '@' ? 1 : 0)));
  return need;
}

}  // namespace

std::string CudaPin::text() const {
  if (none) return "none";
  return path.empty() ? versions.text() : path.text();
}

std::string CompilerPin::text() const {
  if (!path.empty()) return path.text();
  return fmt::format("{}{}{}", name_of(family), versions.text().empty() ? "" : "@", versions);
}

std::string LibraryNeed::text() const {
  const std::string range = versions.text();
  const bool needs_sign = Version::parse_start(range).has_value();
  return fmt::format("{}{}{}{}", kind->name, needs_sign ? "@" : "", range, optional ? "?" : "");
}

Requirements Requirements::over(const Requirements& weaker) const {
  Requirements merged = weaker;
  for (const RequirementRow& row : requirement_table()) {
    if (row.value.is_set(*this)) row.assign(merged, *this);
  }
  return merged;
}

Finding Requirements::with_origin(Finding finding, Requirement requirement) const {
  if (const auto origin = origins.find(requirement); origin != origins.end())
    finding.evidence += fmt::format("{}asked for by {}", finding.evidence.empty() ? "" : "\n", origin->second.text);
  return finding;
}

bool Requirements::wants_no_cuda() const {
  return cuda ? cuda->none : kit_names && kit_names->front().starts_with("cpu-");
}

bool Requirements::names_hardware() const {
  return std::ranges::any_of(requirement_table(), [&](const RequirementRow& row) {
    return row.is_about_hardware() && row.value.is_set(*this);
  });
}

bool Requirements::needs_toolkit() const {
  const auto needs_one = [](const LibraryNeed& need) { return !need.optional && need.kind->needs_toolkit(); };
  return ((cuda || kit_names) && !wants_no_cuda()) || architectures || gpu == GpuMode::require || names_hardware() ||
         (libraries && std::ranges::any_of(*libraries, needs_one));
}

bool Requirements::constrains_kit() const {
  return std::ranges::any_of(requirement_table(),
                             [&](const RequirementRow& row) { return row.is_about_kit() && row.value.is_set(*this); });
}

SearchOptions Requirements::search_options(const Paths& dirs) const {
  SearchOptions options{.dirs = dirs};
  if (cuda && !cuda->path.empty()) options.toolkits = {cuda->path};
  if (compiler && !compiler->path.empty()) options.compilers = {compiler->path};
  if (cmake && !cmake->path.empty()) options.cmakes = {cmake->path};
  if (python) options.pythons = {*python};
  if (libraries) options.libraries = map_to(*libraries, [](const auto& need) { return std::string(need.kind->name); });
  return options;
}

CudaPin parse_cuda_pin(const Host&, const Path& dir, std::string_view text) {
  text = trim(text);
  if (lowercase(text) == "none") return {.none = true};
  if (looks_like_path(text)) return {.path = (dir / text).normal()};
  const auto versions = VersionRange::parse(text);
  if (!versions) refuse(text, "a CUDA requirement", "12.4, '>=12.4,<13', a toolkit's path, or none");
  return {.versions = *versions};
}

CompilerPin parse_compiler_pin(const Host& host, const Path& dir, std::string_view text) {
  text = trim(text);
  const std::string_view name = trim(text.substr(0, text.find_first_of("@<>=!")));
  for (const Family family : all_families) {
    if (lowercase(name) != name_of(family)) continue;
    const std::string_view range = trim(text.substr(name.size()));
    if (range.empty()) return {.family = family};
    return {.family = family, .versions = parse_versions(range.starts_with('@') ? range.substr(1) : range)};
  }
  if (!looks_like_path(text) && !host.find_on_path(text)) {
    refuse(text, "a compiler", "gcc, gcc@8, 'clang@>=14', or a compiler's path");
  }
  return {.path = parse_program(host, dir, text)};
}

Path parse_program(const Host& host, const Path& dir, std::string_view text) {
  text = trim(text);
  if (text.empty()) refuse(text, "a program", "its path");
  const auto on_path = host.find_on_path(text);
  return as_program((dir / (on_path && !looks_like_path(text) ? on_path->text() : text)).normal());
}

CmakePin parse_cmake_pin(const Host& host, const Path& dir, std::string_view text) {
  const auto versions = VersionRange::parse(text);
  return versions ? CmakePin{*versions} : CmakePin{.path = parse_program(host, dir, text)};
}

Strings parse_kit_names(std::string_view list) {
  Strings names;
  for (const std::string_view name : split(list, ", ")) add_once(names, lowercase(name));
  if (names.empty()) refuse(list, "a kit's name", "one that `kitprobe kits -v` lists, such as cuda12.4-gcc12");
  return names;
}

Architectures parse_architectures(std::string_view list) {
  constexpr std::string_view examples = "numbers, such as 80,90a or 80-real,90; `native` and `all` differ by machine";
  Architectures architectures;
  for (const std::string_view entry : split(list, ",; ")) {
    const auto architecture = Architecture::parse(entry);
    if (!architecture) refuse(entry, "an architecture", examples);
    architectures.push_back(*architecture);
  }
  if (architectures.empty()) refuse(list, "a list of architectures", examples);
  return normalized(architectures);
}

int parse_standard(std::string_view text) {
  const std::string lower = lowercase(trim(text));
  const int year = parse_int(lower.starts_with("c++") ? lower.substr(3) : lower).value_or(0);
  if (!has(std::array{17, 20, 23}, year)) refuse(text, "a C++ standard that kitprobe proves", "17, 20 or 23");
  return year;
}

// A comma separates two libraries, unless a second bound follows it, as in cudnn>=9,<10.
std::vector<LibraryNeed> parse_library_needs(std::string_view list) {
  Strings entries;
  for (const std::string_view piece : split(list, ",")) {
    if (!entries.empty() && trim(piece).find_first_of("<>=!") == 0) {
      entries.back().append(",").append(piece);
    } else if (!trim(piece).empty()) {
      entries.emplace_back(piece);
    }
  }
  return map_to(entries, parse_library_need);
}

Generator parse_generator_name(std::string_view text) {
  const auto generator = parse_generator(text);
  if (!generator)
    refuse(text, "a supported generator", "Ninja, 'Ninja Multi-Config', 'Unix Makefiles' or 'Visual Studio'");
  return *generator;
}

GpuMode parse_gpu_mode(std::string_view text) {
  const std::string word = lowercase(trim(text));
  if (word == "auto") return GpuMode::automatic;
  if (word == "require") return GpuMode::require;
  if (word != "off") refuse(text, "a GPU mode", "auto, require or off");
  return GpuMode::off;
}

VersionRange parse_versions(std::string_view text) {
  const auto versions = VersionRange::parse(text);
  if (!versions) refuse(text, "a version or a range of versions", "12.4 or '>=12.4,<13'");
  return *versions;
}

int parse_gpu_count(std::string_view text) {
  const int count = parse_int(trim(text)).value_or(0);
  if (count <= 0) refuse(text, "a count of GPUs", "a whole number above 0, with no point");
  return count;
}

double parse_gibibytes(std::string_view text) {
  const std::string digits(trim(text));
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  const bool is_in_range = number > 0 && number <= 1e6;  // and so not NaN
  if (*end != '\0' || !is_in_range) refuse(text, "an amount of memory", "a number of GiB above 0");
  return number;
}

}  // namespace kitprobe
