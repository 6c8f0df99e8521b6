// CMake's file API, through which a configure describes itself.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "presets/options.h"
#include "toolchains/host/files.h"

namespace kitprobe {

// The empty file that, made before a configure, asks CMake for a reply of a kind such as "codemodel-v2".
Path query_file(const Path& build_dir, std::string_view kind);

// The first reply whose file name starts with `name`. Null where there is none.
nlohmann::ordered_json read_reply(const Files& files, const Path& build_dir, std::string_view name);

// A flag, directory or library, with the line of the project that added it, where CMake tells.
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
  std::vector<Traced> paths;  // every include directory and linked file
  Paths sources;
  CacheVariables cache;
};

// The words of a command as CMake writes it on this system.
Strings command_words(std::string_view line);

// The empty files to make before the configure.
Paths codemodel_queries(const Path& build_dir);
// Of that configuration, or of the first.
Codemodel read_codemodel(const Files& files, const Path& build_dir, const std::string& configuration);

}  // namespace kitprobe
