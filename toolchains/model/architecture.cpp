#include "toolchains/model/architecture.h"

#include <array>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

// The last two letters of gfx90a are its minor version and its step, in hex.
std::optional<int> number_of_processor(std::string_view digits) {
  if (digits.size() < 3 || digits.size() > 4 || digits.find_first_not_of(hex_digits) != std::string_view::npos)
    return std::nullopt;
  const auto major = parse_int(digits.substr(0, digits.size() - 2));
  const auto value = [](char digit) { return static_cast<int>(hex_digits.find(digit)); };
  return major ? std::optional((*major * 10000) + (value(digits[digits.size() - 2]) * 100) + value(digits.back()))
               : std::nullopt;
}

// Of gfx11-generic or gfx10-3-generic.
std::optional<int> number_of_family(std::string_view digits) {
  const auto major = parse_int(before(digits, "-"));
  const auto minor = parse_int(after(digits, "-").value_or("0"));
  if (!major || !minor || *major < 0 || *major > 99 || *minor < 0 || *minor > 15) return std::nullopt;
  return (*major * 10000) + (*minor * 100);
}

std::optional<Architecture> parse_gfx(const std::string& text) {
  constexpr std::string_view generic = "-generic";
  const std::string_view name = before(text, ":").substr(3);
  const auto number = name.ends_with(generic) ? number_of_family(name.substr(0, name.size() - generic.size()))
                                              : number_of_processor(name);
  const auto is_feature = [](std::string_view one) {
    return has(std::array{"sramecc+", "sramecc-", "xnack+", "xnack-"}, one);
  };
  if (number < 60000 || text.ends_with(':') ||
      !std::ranges::all_of(split(after(text, ":").value_or(""), ":"), is_feature))
    return std::nullopt;
  return Architecture{.number = number.value_or(0), .gfx = text};
}

}  // namespace

std::optional<Architecture> Architecture::parse(std::string_view text) {
  std::string rest = lowercase(trim(text));
  if (rest.starts_with("gfx")) return parse_gfx(rest);
  const auto take_prefix = [&](std::string_view prefix) {
    const bool found = rest.starts_with(prefix);
    if (found) rest.erase(0, prefix.size());
    return found;
  };
  const auto take_suffix = [&](std::string_view suffix) {
    const bool found = rest.ends_with(suffix);
    if (found) rest.resize(rest.size() - suffix.size());
    return found;
  };

  Architecture result;
  take_prefix("sm_");
  if (take_prefix("compute_") || take_suffix("-virtual")) {
    result.machine_code = false;
  } else if (take_suffix("-real")) {
    result.ptx = false;
  }
  if (take_suffix("a")) {
    result.reach = Reach::exact;
  } else if (take_suffix("f")) {
    result.reach = Reach::family;
  }
  if (rest.size() > 2 && rest[rest.size() - 2] == '.') rest.erase(rest.size() - 2, 1);
  result.number = parse_int(rest).value_or(0);
  if (result.number < 20 || result.number > 999) return std::nullopt;
  return result;
}

Architecture Architecture::of(const Version& compute_capability) {
  return {.number = (compute_capability.major() * 10) + compute_capability.minor()};
}

Architecture Architecture::of_gfx_number(int number) {
  return {.number = number, .gfx = fmt::format("gfx{}{:x}{:x}", number / 10000, number / 100 % 100, number % 100)};
}

std::string Architecture::name() const {
  if (is_gfx()) return gfx;
  std::string result = std::to_string(number);
  if (reach != Reach::general) result += reach == Reach::exact ? 'a' : 'f';
  return result;
}

std::string Architecture::text() const {
  if (is_gfx() || (machine_code && ptx)) return name();
  return name() + (machine_code ? "-real" : "-virtual");
}

bool Architecture::is_embedded() const {
  return has(std::array{53, 62, 72, 87, 88, 101, 110}, number);
}

bool Architecture::has_machine_code_for(const Version& gpu) const {
  if (number == 101 && gpu == Version{11, 0}) return machine_code;  // Jetson Thor, which CUDA 13 renamed
  if (reach == Reach::exact || is_embedded() || of(gpu).is_embedded()) return machine_code && gpu == capability();
  return machine_code && gpu.major() == capability().major() && gpu >= capability();
}

bool Architecture::has_ptx_for(const Version& gpu) const {
  if (reach == Reach::exact) return ptx && gpu == capability();
  if (reach == Reach::family) return ptx && Architecture{number}.has_machine_code_for(gpu);
  return ptx && gpu >= capability();
}

Architectures normalized(Architectures list) {
  std::ranges::sort(list);
  Architectures result;
  for (const Architecture& entry : list) {
    if (result.empty() || result.back().name() != entry.name()) result.push_back(entry);
    result.back().machine_code |= entry.machine_code;
    result.back().ptx |= entry.ptx;
  }
  return result;
}

std::string text_of(const Architectures& list, std::string_view separator) {
  return join(map_to(list, &Architecture::text), separator);
}

}  // namespace kitprobe
