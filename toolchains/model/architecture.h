#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "toolchains/base/version.h"

namespace kitprobe {

// One entry of CMake's list of architectures: CUDA's 90, 90a or 80-real, or AMD's gfx90a.
struct Architecture {
  enum class Reach : std::uint8_t { general, family, exact };  // no suffix, f, a

  int number = 0;  // AMD's are as its driver numbers them: 90010 is gfx90a
  Reach reach = Reach::general;
  bool machine_code = true;
  bool ptx = true;
  std::string gfx;  // the whole name of one of AMD's, such as gfx90a:xnack-; the three members above are then unused

  // Also takes the spellings of other tools: 9.0, sm_90, compute_90.
  static std::optional<Architecture> parse(std::string_view text);
  static Architecture of(const Version& compute_capability);
  static Architecture of_gfx_number(int number);

  bool is_gfx() const { return !gfx.empty(); }
  Version capability() const { return {number / 10, number % 10}; }
  // Without -real or -virtual.
  std::string name() const;
  std::string text() const;

  // A GPU such as Jetson's, which shares no machine code with the others of its generation.
  bool is_embedded() const;
  bool has_machine_code_for(const Version& gpu) const;
  bool has_ptx_for(const Version& gpu) const;

  auto operator<=>(const Architecture&) const = default;
};

using Architectures = std::vector<Architecture>;

// The words that CMAKE_CUDA_ARCHITECTURES takes in place of a list: `native`, `all-major` and `all`.
enum class ArchitectureSet : std::uint8_t { native, all_major, all };

// Sorts the list, and merges the machine code and PTX entries of each architecture.
Architectures normalized(Architectures list);

std::string text_of(const Architectures& list, std::string_view separator);

}  // namespace kitprobe
