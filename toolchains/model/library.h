#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "toolchains/host/host.h"
#include "toolchains/model/toolkit.h"
#include "toolchains/platforms/places.h"

namespace kitprobe {

// A row in the table of libraries that `--with` knows.
struct LibraryKind {
  std::string_view name;
  std::string_view file_stem;  // of libSTEM.so
  std::string_view header;     // the one with the version
  std::array<std::string_view, 3> version_macros;
  // What find modules call it, as in CUDNN_ROOT. Empty for a part of the toolkit.
  std::string_view variable_prefix;
  // The file that says which CUDA it was built for, and the text in front of that version.
  std::string_view built_for_file;
  std::string_view built_for_marker;

  bool is_part_of_toolkit() const { return variable_prefix.empty(); }
};

std::span<const LibraryKind> library_kinds();
const LibraryKind* find_library_kind(std::string_view name);

struct Library {
  const LibraryKind* kind = nullptr;
  Version version;
  Path root;
  Path include_folder;
  Path file;     // to link
  Path toolkit;  // the root of the toolkit that it came with or was copied into
  std::optional<int> cuda_major;
  Provenance provenance;
  Path dll;  // on Windows, where `file` is an import library

  const Path& loaded_file() const { return dll.empty() ? file : dll; }
  std::string name() const { return std::string(kind->name); }
};

// Every library that has both its header and its file, the most favoured first and then the newest. Which CUDA it
// was built for takes a search through a large file, so that is found only for those named in `wanted`.
std::vector<Library> detect_libraries(const Host& host, const Places& program_folders, const Paths& extra_prefixes,
                                      const std::vector<Toolkit>& toolkits, const Strings& wanted);

}  // namespace kitprobe
