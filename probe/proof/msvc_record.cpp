#include "probe/proof/msvc_record.h"

#include "presets/file_api.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

bool is_by_msbuild(const MsvcBuild& build) {
  return build.record.value("CMAKE_GENERATOR").starts_with("Visual Studio");
}

// MSBuild records each file that a tool opens in a tracking log. A line that starts with ^ names the tool's inputs.
Paths tracked_files(const MsvcBuild& build, const Strings& logs) {
  Paths found;
  for (const Path& log : is_by_msbuild(build) ? files_under(build.files, build.dir, logs) : Paths()) {
    if (contains(log.text(), "/CMakeFiles/")) continue;  // CMake's own tests of the compilers
    const std::string bytes = build.files.read(log, utf16_mark.size(), longest_text_file).value_or("");
    const std::string text = from_utf16(bytes);
    for (const std::string_view line : lines_of(text)) found.emplace_back(line, Syntax::windows);
  }
  // Every program opens some of Windows' own files.
  const Path windows(build.environment.get("SystemRoot"), Syntax::windows);
  return filtered(found, [&](const Path& file) { return !file.is_within(windows); });
}

// `ninja -t deps` lists headers indented under each object. Paths on the build's drive are relative.
Paths headers_listed_by_ninja(const MsvcBuild& build) {
  Paths headers;
  bool in_list = false;
  for (const std::string_view line : lines_of(build.log)) {
    in_list = contains(line, ": #deps ") || (in_list && line.starts_with("    "));
    if (in_list && line.starts_with(' ')) headers.push_back((build.dir / trim(line)).normal());
  }
  return headers;
}

// Ninja drops the headers under Program Files from cl's list, so every header of the C and C++ libraries counts.
Paths standard_headers(const MsvcBuild& build) {
  Paths headers;
  for (const Path& dir : is_by_msbuild(build) ? Paths() : build.environment.paths("INCLUDE")) {
    if (exists(build.files, dir / "yvals_core.h") || exists(build.files, dir / "corecrt.h"))
      append(headers, glob(build.files, dir, "*"));
  }
  return headers;
}

// link.exe prints a library's path inside a translated sentence, with words on either side.
Path searched_library(std::string_view line) {
  const std::size_t colon = std::min(line.find(":\\"), line.find(":/"));
  const std::size_t suffix = lowercase(line).rfind(".lib");
  if (colon == 0 || suffix == std::string_view::npos || colon > suffix) return {};
  return Path(line.substr(0, suffix + 4).substr(colon - 1), Syntax::windows);
}

// The libraries of one link command, found as link.exe and lld-link find them: each /LIBPATH in order, and then LIB.
Paths libraries_named_in(const MsvcBuild& build, const Strings& command) {
  Strings words = windows_words(build.environment.get("LINK"));
  append(words, command);
  // CMake keeps these in its rule for linking device code's programs, and not with each target.
  for (const std::string& dir : build.record.values(default_backend().cmake_variable("HOST_IMPLICIT_LINK_DIRECTORIES")))
    words.push_back("/libpath:" + dir);
  append(words, windows_words(build.environment.get("_LINK_")));

  Paths dirs{build.dir};
  Strings names;
  for (const std::string& word : words) {
    const std::string lower = lowercase(word);
    if (lower.starts_with("/libpath:") || lower.starts_with("-libpath:")) {
      dirs.push_back(build.dir / after(word, ":").value_or(""));
    } else if (lower.ends_with(".lib") && !lower.starts_with('/') && !lower.starts_with('-')) {
      names.push_back(word);
    }
  }
  if (!is_by_msbuild(build)) append(dirs, build.environment.paths("LIB"));  // MSBuild sets its own

  Paths libraries;
  for (const std::string& name : names) {
    if (const Path* dir = first_where(dirs, [&](const Path& one) { return exists(build.files, one / name); }))
      libraries.push_back((*dir / name).normal());
  }
  return libraries;
}

}  // namespace

Paths headers_read_by(const MsvcBuild& build) {
  Paths headers = headers_listed_by_ninja(build);
  append(headers, standard_headers(build));
  append(headers, tracked_files(build, {"CL.read.1.tlog", "Compile.read.1u.tlog"}));
  return headers;
}

// No one source is complete. The commands lack the libraries that objects ask for, lld-link lists nothing, and the list
// of link.exe is not in UTF-8.
Paths libraries_read_by(const MsvcBuild& build) {
  Paths libraries = map_to(lines_of(build.log), searched_library);
  for (const Strings& command : read_codemodel(build.files, build.dir, build.configuration).link_commands)
    append(libraries, libraries_named_in(build, command));
  append(libraries, tracked_files(build, {"link.read.1.tlog"}));
  return libraries;
}

}  // namespace kitprobe
