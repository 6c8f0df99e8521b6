#include "presets/clangd_file.h"

#include "presets/catalog.h"
#include "presets/json.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// A JSON string is a YAML string too.
std::string yaml_list(const Strings& items) {
  return join(map_to(items, [](const std::string& item) { return "\n    - " + compact_text(item); }), "");
}

}  // namespace

ClangdFiles clangd_files(const Kit& kit, const Path& project_dir, const std::string& build_dir) {
  ClangdFiles files{
      fmt::format("{} To keep an edit, delete this line and run `kitprobe setup --forget clangd`.\n"
                  "CompileFlags:\n  CompilationDatabase: {}\n",
                  generated_mark, compact_text(build_dir))};
  if (!kit.toolkit) return files;
  ClangdSettings settings = backend_of(kit).clangd_settings(*kit.toolkit);
  if (settings.sources.empty()) return files;
  settings.added.push_back("-idirafter" + (project_dir / own_dir_name).text());
  for (const auto& [name, text] : settings.headers)
    files.headers.push_back({name, fmt::format("//{} Only clangd reads it.\n{}", generated_mark, text)});
  files.text += fmt::format("---\nIf:\n  PathMatch: {}\nCompileFlags:\n  Compiler: clang++\n  Remove:{}\n  Add:{}\n",
                            compact_text(settings.sources), yaml_list(settings.removed), yaml_list(settings.added));
  return files;
}

}  // namespace kitprobe
