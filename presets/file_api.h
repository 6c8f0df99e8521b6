// Reading what CMake reports about a configure: the file API's replies, and the JSON trace.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "presets/options.h"
#include "toolchains/host/files.h"

namespace kitprobe {

// The empty file to create before configuring, to request a reply of a kind such as "codemodel-v2".
Path query_file(const Path& build_dir, std::string_view kind);

// The first reply whose file name starts with `name`. Null where there is none.
nlohmann::ordered_json read_reply(const Files& files, const Path& build_dir, std::string_view name);

// A flag, directory or library, with the project's FILE:LINE that added it, if CMake reports one.
struct Traced {
  std::string text;
  std::string origin;
};

// Sources of one target that share a language and flags.
struct CompileGroup {
  std::string target;
  std::string language;
  Traced standard;
  std::vector<Traced> flags;
};

struct Codemodel {
  std::vector<CompileGroup> groups;
  std::vector<Traced> paths;           // every include directory and linked file
  std::vector<Strings> link_commands;  // for each linked target, its flags and libraries
  Paths sources;
  CacheVariables cache;
};

// The words of a command as CMake writes it on this system.
Strings command_words(std::string_view line);

// The query files to create before configuring, for read_codemodel.
Paths codemodel_queries(const Path& build_dir);
// Reads the named configuration, or the first if there is no such one.
Codemodel read_codemodel(const Files& files, const Path& build_dir, const std::string& configuration);

// Reads the output of `cmake --trace-format=json-v1`. Returns the FILE:LINE in `project_dir` that last set each of
// `names`, as a variable or a target property.
std::map<std::string, std::string> places_that_set(const Files& files, const Path& trace, const Path& project_dir,
                                                   const Strings& names);

}  // namespace kitprobe
