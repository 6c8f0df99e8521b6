// Where to look for tools, and how much the user's environment favours each place.
#pragma once

#include <string>
#include <vector>

#include "toolchains/host/host.h"

namespace kitprobe {

// Lower comes first. Hints count up from `hinted`, and the directories of PATH from `on_path`.
namespace priority {
constexpr int pinned = 0;
constexpr int hinted = 1;
constexpr int on_path = 100;
constexpr int none = 1'000'000;
}  // namespace priority

// How an install was found. One install under several names gathers them all.
struct Provenance {
  Strings found_by;
  int priority = priority::none;

  void merge(const Provenance& other);
};

struct Place {
  Path path;
  Provenance provenance;
};

using Places = std::vector<Place>;

// What the user named, which is looked at whether or not a search would reach it.
struct SearchOptions {
  Paths dirs;  // install prefixes, or directories of them
  Paths toolkits;
  Paths compilers;
  Paths cmakes;
  Strings libraries;
  Paths pythons;
};

// A place where installs are commonly found.
struct InstallPattern {
  std::string_view variable;  // that names the directory to start from; empty for the root
  std::string_view prefix;    // under that directory; '*' stands for any part of one name
  std::string_view source;    // for `found_by`
};

// Where one vendor's software is installed, beside the places that hold compilers and build tools.
struct VendorPlaces {
  std::vector<InstallPattern> programs;
  std::vector<InstallPattern> libraries;
  Strings under_search_dir;
  Strings under_module_tree;
  std::string wheel_package;  // the directory of site-packages that holds its Python wheels
  std::string under_wheels;
};
using VendorPlacesList = std::vector<const VendorPlaces*>;

Paths prefixes_matching(const Host& host, const InstallPattern& pattern);

// Every directory that may hold programs: PATH in its order, then the bin directory of each known install prefix.
Places program_dirs(const Host& host, const Paths& extra_prefixes, const VendorPlacesList& vendors);

// The directories named `package` in the site-packages of each Python among `program_dirs`.
Paths wheel_dirs(const Host& host, const Places& program_dirs, std::string_view package);

// The programs that the user pinned, as places.
Places pinned_places(const Paths& paths);

}  // namespace kitprobe
