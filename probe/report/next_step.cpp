#include "probe/report/next_step.h"

#include "presets/emit.h"
#include "probe/report/export_formats.h"
#include "probe/report/lines.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

struct Shell {
  std::string (*quote)(std::string_view);
  std::string_view before_program;  // where its path is in quotes
  std::string_view change_dir;
  std::string_view separator;
};

std::string quoted_for_cmd(std::string_view word) {
  return fmt::format("\"{}\"", word);
}

// PowerShell takes typographic quotes for plain ones.
std::string quoted_for_powershell(std::string_view word) {
  return "'" + replace_each(std::string(word), {{"'", "''"}, {"‘", "‘‘"}, {"’", "’’"}, {"‚", "‚‚"}, {"‛", "‛‛"}}) + "'";
}

Shell shell_of(const Environment& environment) {
  switch (usual_shell(environment)) {
    case ExportFormat::cmd:
      return {quoted_for_cmd, "", "cd /d", " && "};
    // The PowerShell that comes with Windows has no &&.
    case ExportFormat::powershell:
      return {quoted_for_powershell, "& ", "cd -LiteralPath", "; "};
    default:
      return {shell_quote, "", "cd", " && "};
  }
}

}  // namespace

std::string next_step(const Host& host, const Path& dir, const Kit& kit) {
  const Shell shell = shell_of(host.environment);
  const std::string& here = host.working_dir.text();
  const Path shown = dir.is_within(host.working_dir) && !here.ends_with('/')
                         ? Path("." + dir.text().substr(here.size()), dir.syntax())
                         : dir;
  Strings steps;
  if (shown.text() != ".") steps.push_back(fmt::format("{} {}", shell.change_dir, shell.quote(shown.native_text())));

  if (exists(host.files, dir / "CMakeLists.txt")) {
    const std::string cmake =
        kit.cmake.is_default ? "cmake" : std::string(shell.before_program) + shell.quote(kit.cmake.path.native_text());
    steps.push_back(fmt::format("{} --preset {}", cmake, alias_name));
    steps.push_back(fmt::format("{} --build --preset {}", cmake, alias_name));
  } else {
    const bool is_python = exists(host.files, dir / "setup.py") || exists(host.files, dir / "pyproject.toml");
    steps.emplace_back(is_python ? "kitprobe exec -- pip install ." : "kitprobe exec -- make");
  }
  return join(steps, shell.separator);
}

}  // namespace kitprobe
