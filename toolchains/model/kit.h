#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolchains/model/inventory.h"

namespace kitprobe {

constexpr int default_standard = 17;

// One toolkit, or none, with one compiler, and all that was chosen for the pair.
struct Kit {
  std::optional<Toolkit> toolkit;
  Compiler compiler;
  BuildTool cmake;
  Generator generator = Generator::ninja;
  BuildTool build_program;
  Architectures architectures;
  int standard = default_standard;
  std::vector<Library> libraries;
  std::vector<Framework> frameworks;
  Paths foreign_folders;  // of other toolkits, where find modules look unasked

  std::string name;
  Findings findings;

  bool is_rejected() const { return first_error(findings) != nullptr; }
};

// Such as "cuda12.4-gcc8". Two kits can have the same.
std::string plain_name(const Kit& kit);

// Eight hex digits of the kit's real tool paths, versions and choices.
std::string id_of(const Kit& kit);

// The id, with the state of every tool and variable that decides what the kit builds.
std::string fingerprint_of(const Files& files, const Environment& environment, const Kit& kit);

// The programs of a kit, and the files that configure them.
Paths tool_files(const Kit& kit);

// NAME=value for each variable that compilers, linkers or CMake read.
Strings build_variables(const Environment& environment);

// Whether it may work, but with a doubt that another kit need not have.
bool has_caveat(const Kit& kit);

}  // namespace kitprobe
