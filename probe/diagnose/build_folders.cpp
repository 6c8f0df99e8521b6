#include "probe/diagnose/build_folders.h"

#include "presets/toolchain_file.h"
#include "probe/project/build_folder.h"
#include "probe/system/disk.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// Build folders lie near the top of a project, and sub-builds deep inside them.
constexpr int deepest_build = 3;
constexpr int deepest_sub_build = 7;
constexpr std::size_t most_entries = 50'000;

class Walk {
 public:
  Walk(const Host& host, const Inventory& inventory, const std::vector<Record>& kits, bool was_set_up)
      : host_(host), inventory_(inventory), kits_(kits), was_set_up_(was_set_up) {}

  const Findings& findings() const { return findings_; }

  void visit(const Path& folder, const Record* kit, int levels_left, bool is_in_sound_build) {
    const Strings names = host_.files.list(folder);
    if (has(names, "CMakeCache.txt")) {
      const std::string cache = read_text(host_.files, folder / "CMakeCache.txt").value_or("");
      if (kit == nullptr) {
        const std::string mark = cache_entry_in(cache, build_mark_variable).value_or("");
        kit = first_where(kits_, [&](const Record& one) { return before(mark, "+") == one.id; });
        if (kit == nullptr) kit = kits_.data();
        levels_left = deepest_sub_build;
      }
      const std::size_t findings_before = findings_.size();
      judge(folder, cache, *kit, is_in_sound_build);
      is_in_sound_build = findings_.size() == findings_before;
    }
    for (const std::string& name : levels_left == 0 ? Strings() : names) {
      if (name.starts_with('.') || name == "CMakeFiles" || name == "node_modules" || ++entries_ > most_entries)
        continue;
      if (is_folder(host_.files, folder / name) && !is_link(folder / name))
        visit(folder / name, kit, levels_left - 1, is_in_sound_build);
    }
  }

 private:
  void judge(const Path& folder, std::string_view cache, const Record& kit, bool is_odd_sub_build) {
    const Toolkit* toolkit =
        first_where(inventory_.toolkits, [&](const Toolkit& one) { return one.compiler == kit.device_compiler; });
    const Compiler* compiler = inventory_.compiler_at(host_.files, kit.compiler);
    const Backend& backend = toolkit != nullptr ? *toolkit->backend : default_backend();
    Strings foreign;
    bool is_gone = false;
    const auto check = [&](std::string_view name, const auto& is_the_kits) {
      const Path path(cache_entry_in(cache, name).value_or(""), folder.syntax());
      if (!path.is_absolute() || is_the_kits(path)) return;
      is_gone = is_gone || !exists(host_.files, path);
      foreign.push_back(fmt::format("{} is {}{}", name, path, exists(host_.files, path) ? "" : ", which is gone"));
    };
    // A kit's tools may lie where only its own pins lead.
    const auto is_its_toolkit = [&](const Path& path) {
      if (toolkit != nullptr) return toolkit->backend->is_named_by(host_, *toolkit, path);
      return !kit.device_compiler.empty() && exists(host_.files, path) &&
             resolve(host_.files, path).is_within(kit.device_compiler.parent().parent());
    };
    const auto is_its_compiler = [&](const Path& path) {
      return compiler != nullptr ? compiler->answers_to(host_.files, path)
                                 : exists(host_.files, path) && same_file(host_.files, path, kit.compiler);
    };
    check("CMAKE_CXX_COMPILER", is_its_compiler);
    check(backend.cmake_variable("HOST_COMPILER"), is_its_compiler);
    check(backend.cmake_variable("COMPILER"), is_its_toolkit);
    check(backend.cmake_package + "_BIN_DIR", is_its_toolkit);
    const bool only_findcuda_may_differ = foreign.empty() && cache_entry_in(cache, backend.cmake_variable("COMPILER"));
    for (const std::string& name : backend.legacy_toolkit_variables) check(name, is_its_toolkit);

    const std::string fix =
        fmt::format("Delete {}, and configure through a preset from `kitprobe setup`.", folder / "CMakeCache.txt");
    if (!foreign.empty()) {
      // Until a kit is chosen, a folder that agrees with itself is as good as any.
      const bool is_split = only_findcuda_may_differ || is_odd_sub_build;
      findings_.push_back({only_findcuda_may_differ ? Code::findcuda_other_toolkit : Code::stale_cmake_cache,
                           fmt::format("{} holds another toolkit or compiler than {}.", folder, kit.kit),
                           join(foreign, "\n"), fix,
                           was_set_up_ || is_gone || is_split ? Severity::warning : Severity::note});
    } else if (cache_entry_in(cache, backend.cmake_variable("ARCHITECTURES")) == "") {
      findings_.push_back({Code::architectures_empty, fmt::format("{} has an empty list of architectures.", folder),
                           backend.cmake_variable("ARCHITECTURES"), fix, Severity::warning});
    }
  }

  const Host& host_;
  const Inventory& inventory_;
  const std::vector<Record>& kits_;
  bool was_set_up_;
  Findings findings_;
  std::size_t entries_ = 0;
};

}  // namespace

Findings check_build_folders(const Host& host, const Inventory& inventory, const Path& folder,
                             const std::vector<Record>& kits) {
  Walk walk(host, inventory, kits, is_folder(host.files, folder / ".kitprobe"));
  if (!kits.empty()) walk.visit(folder, nullptr, deepest_build, false);
  return walk.findings();
}

}  // namespace kitprobe
