#include "probe/diagnose/build_dirs.h"

#include "presets/toolchain_file.h"
#include "probe/project/build_dir.h"
#include "probe/system/disk.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/backend_choice.h"

namespace kitprobe {
namespace {

// Build directories are near the top of a project, but sub-builds are deep inside them.
constexpr int deepest_build = 3;
constexpr int deepest_sub_build = 7;
constexpr std::size_t most_entries = 50'000;

class BuildDirWalk {
 public:
  BuildDirWalk(const Host& host, const Inventory& inventory, const std::vector<SetupRecord>& kits, bool was_set_up)
      : host_(host), inventory_(inventory), kits_(kits), was_set_up_(was_set_up) {}

  const Findings& findings() const { return findings_; }

  void visit(const Path& dir, const SetupRecord* kit, int levels_left, bool is_in_matching_build) {
    const Strings names = host_.files.list(dir);
    if (has(names, "CMakeCache.txt")) {
      const std::string cache = read_text(host_.files, dir / "CMakeCache.txt").value_or("");
      if (kit == nullptr) {
        const std::string mark = cache_entry_in(cache, build_mark_variable).value_or("");
        kit = first_where(kits_, [&](const SetupRecord& one) { return before(mark, "+") == one.id; });
        if (kit == nullptr) kit = kits_.data();
        levels_left = deepest_sub_build;
      }
      const std::size_t findings_before = findings_.size();
      check(dir, cache, *kit, is_in_matching_build);
      is_in_matching_build = findings_.size() == findings_before;
    }
    for (const std::string& name : levels_left == 0 ? Strings() : names) {
      if (name.starts_with('.') || name == "CMakeFiles" || name == "node_modules" || ++entries_ > most_entries)
        continue;
      if (is_directory(host_.files, dir / name) && !is_link(dir / name))
        visit(dir / name, kit, levels_left - 1, is_in_matching_build);
    }
  }

 private:
  void check(const Path& dir, std::string_view cache, const SetupRecord& kit, bool is_in_matching_build) {
    const Backend& backend = *kit.backend;
    const std::vector<Toolkit> toolkits = toolkits_for(backend, inventory_);
    const Toolkit* toolkit =
        first_where(toolkits, [&](const Toolkit& one) { return one.search_path() == kit.toolkit; });
    const Compiler* compiler = inventory_.compiler_at(host_.files, kit.compiler);
    Strings foreign;
    bool is_gone = false;
    const auto check = [&](std::string_view name, const auto& is_the_kits) {
      const Path path(cache_entry_in(cache, name).value_or(""), dir.syntax());
      if (!path.is_absolute() || is_the_kits(path)) return;
      is_gone = is_gone || !exists(host_.files, path);
      foreign.push_back(fmt::format("{} is {}{}", name, path, exists(host_.files, path) ? "" : ", which is gone"));
    };
    // A kit's tools may be missing from the inventory, if only the kit's own requirements name their paths.
    const auto is_its_toolkit = [&](const Path& path) {
      if (toolkit != nullptr) return backend.vendor->is_named_by(host_, *toolkit, path);
      return !kit.toolkit.empty() && exists(host_.files, path) &&
             resolve(host_.files, path).is_within(kit.toolkit.parent().parent());
    };
    const auto is_its_compiler = [&](const Path& path) {
      return compiler != nullptr ? compiler->answers_to(host_.files, path)
                                 : exists(host_.files, path) && same_file(host_.files, path, kit.compiler);
    };
    check("CMAKE_CXX_COMPILER", is_its_compiler);
    check(backend.cmake_variable("HOST_COMPILER"), is_its_compiler);
    check(backend.cmake_variable("COMPILER"),
          [&](const Path& path) { return is_its_toolkit(path) || is_its_compiler(path); });
    check(backend.vendor->cmake_package + "_BIN_DIR", is_its_toolkit);
    const bool only_findcuda_may_differ = foreign.empty() && cache_entry_in(cache, backend.cmake_variable("COMPILER"));
    for (const std::string& name : backend.legacy_toolkit_variables) check(name, is_its_toolkit);

    const std::string fix =
        fmt::format("Delete {}, and configure through a preset from `kitprobe setup`.", dir / "CMakeCache.txt");
    if (!foreign.empty()) {
      // Before setup has chosen a kit, a consistent build directory only gets a note.
      const bool is_split = only_findcuda_may_differ || is_in_matching_build;
      findings_.push_back({only_findcuda_may_differ ? Code::findcuda_other_toolkit : Code::stale_cmake_cache,
                           fmt::format("{} was configured with a different toolkit or compiler than {}.", dir, kit.kit),
                           join(foreign, "\n"), fix,
                           was_set_up_ || is_gone || is_split ? Severity::warning : Severity::note});
    } else if (cache_entry_in(cache, backend.cmake_variable("ARCHITECTURES")) == "") {
      findings_.push_back({Code::architectures_empty, fmt::format("{} has an empty list of architectures.", dir),
                           backend.cmake_variable("ARCHITECTURES"), fix, Severity::warning});
    }
  }

  const Host& host_;
  const Inventory& inventory_;
  const std::vector<SetupRecord>& kits_;
  bool was_set_up_;
  Findings findings_;
  std::size_t entries_ = 0;
};

}  // namespace

Findings check_build_dirs(const Host& host, const Inventory& inventory, const Path& dir,
                          const std::vector<SetupRecord>& kits) {
  BuildDirWalk walk(host, inventory, kits, is_directory(host.files, dir / ".kitprobe"));
  if (!kits.empty()) walk.visit(dir, nullptr, deepest_build, false);
  return walk.findings();
}

}  // namespace kitprobe
