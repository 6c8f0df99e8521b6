// Where to look for tools, and how much the user's environment favours each place.
#pragma once

#include <string>
#include <vector>

#include "toolchains/host/host.h"

namespace kitprobe {

// Lower comes first. Hints count up from `hinted`, and the folders of PATH from `on_path`.
namespace favour {
constexpr int pinned = 0;
constexpr int hinted = 1;
constexpr int on_path = 100;
constexpr int none = 1'000'000;
}  // namespace favour

// How an install was found. One install under several names gathers them all.
struct Provenance {
  Strings found_by;
  int favour = favour::none;

  void merge(const Provenance& other);
};

struct Place {
  Path path;
  Provenance provenance;
};

using Places = std::vector<Place>;

// What the user named, which is looked at whether or not a search would reach it.
struct SearchOptions {
  Paths folders;  // install prefixes, or folders of them
  Paths toolkits;
  Paths compilers;
  Paths cmakes;
  Strings libraries;
  Paths pythons;
};

// Every folder that may hold programs: PATH in its order, then the bin folder of each known install prefix.
Places program_folders(const Host& host, const Paths& extra_prefixes);

// The folders of Python's `nvidia` wheels that belong to `program_folders`.
Paths wheel_folders(const Host& host, const Places& program_folders);

// The programs that the user pinned, as places.
Places pinned_places(const Paths& paths);

}  // namespace kitprobe
