// CMake's file API, through which a configure describes itself.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "toolchains/host/files.h"

namespace kitprobe {

// The empty file that, made before a configure, asks CMake for a reply of a kind such as "codemodel-v2".
Path query_file(const Path& build_dir, std::string_view kind);

// The first reply whose file name starts with `name`. Null where there is none.
nlohmann::ordered_json read_reply(const Files& files, const Path& build_dir, std::string_view name);

}  // namespace kitprobe
