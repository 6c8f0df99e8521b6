// What a project's own CMake files ask of a kit and its presets.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <variant>

#include "presets/options.h"
#include "toolchains/kits/requirements.h"

namespace kitprobe {

// A cache variable that the project needs to build for the kit: its CUDA switch, or its own list of architectures.
struct NeededOption {
  std::string name;
  std::string value;
};

struct Need {
  std::variant<Preference, NeededOption> what;
  Path file;
  int line = 0;
  bool is_certain = true;  // otherwise it is only shown, with its flag
  std::string language;    // of the kits that it is for, such as "HIP"; empty for the default back end's

  const NeededOption* option() const { return std::get_if<NeededOption>(&what); }
  bool is_for_no_gpu() const { return option() == nullptr && std::get<Preference>(what).is_for_no_gpu; }
  // As kitprobe.json would have it, such as "with" and "cublas", or "cache" and "GGML_CUDA=ON".
  std::string key() const;
  std::string value() const;
  // What a user would type for it.
  std::string flag() const;
  // Such as "cmake/cuda.cmake:12".
  std::string place_in(const Path& dir) const;
};

using Needs = std::vector<Need>;

// For Need::language.
std::string needs_language_of(const Backend& backend);
Needs needs_for(const Backend& backend, const Needs& needs);

// A need for one requirement, from the text of its flag.
Need need_of(const Host& host, Requirement requirement, std::string_view text, const Path& file, int line);

// The keys of the report. A file inside `dir` is written relative to it, unless `dir` is empty.
nlohmann::ordered_json to_json(const Need& need, const Path& dir);
// Leaves out what a later version may have added.
Needs parse_needs(const Host& host, const nlohmann::ordered_json& list, const Path& dir);

}  // namespace kitprobe
