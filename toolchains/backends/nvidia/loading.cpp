#include <map>

#include "probe/diagnose/default_build.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// A library, as programs are linked with it.
struct Linked {
  std::string label;
  std::string load_name;
  Path file;  // empty for the driver, and where the build must name one of its own choice
  Version version;
};

constexpr std::string_view driver_label = "driver";

// The copy whose headers a build gets without naming any, or null.
const Library* default_copy(const Host& host, const Inventory& inventory, const LibraryKind& kind,
                            const Toolkit* toolkit) {
  Paths folders;
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "INCLUDE"})
    append(folders, host.environment.paths(variable));
  if (toolkit != nullptr) append(folders, {toolkit->include_folder, toolkit->root / "include"});
  if (!host.is_windows()) {
    append(folders, {host.path("/usr/local/include"), host.path("/usr/include/" + host.processor + "-linux-gnu"),
                     host.path("/usr/include")});
  }
  const auto first_of_kind = [&](const auto& test) {
    return first_where(inventory.libraries, [&](const Library& one) { return one.kind == &kind && test(one); });
  };
  if (kind.is_part_of_toolkit())
    return first_of_kind([&](const Library& one) { return toolkit != nullptr && one.toolkit == toolkit->root; });
  if (const Library* hinted = first_of_kind([](const Library& one) { return one.provenance.favour == favour::hinted; }))
    return hinted;
  for (const Path& folder : folders) {
    const Path real = resolve(host.files, folder);
    if (const Library* library = first_of_kind([&](const Library& one) { return one.include_folder == real; }))
      return library;
  }
  return nullptr;
}

std::vector<Linked> linked_by(const Host& host, const Inventory& inventory, const PlainBuild& build) {
  std::vector<Linked> all{{std::string(driver_label), host.is_windows() ? "nvcuda.dll" : "libcuda.so.1"}};
  const Toolkit* toolkit =
      build.toolkit != nullptr ? build.toolkit : first_where(inventory.toolkits, std::mem_fn(&Toolkit::usable));
  if (toolkit != nullptr) {
    const Paths runtimes = host.is_windows() ? glob(host.files, toolkit->dll_folder, "cudart64_*.dll")
                                             : glob(host.files, toolkit->library_folder, "libcudart.so.*");
    if (!runtimes.empty())
      all.push_back({"CUDA runtime", load_name_of(host.files, runtimes.front()), runtimes.front()});
  }
  for (const LibraryKind& kind : library_kinds()) {
    // A wheel's or another environment's copy is for its own programs.
    const Library* separate = first_where(inventory.libraries, [&](const Library& one) {
      return one.kind == &kind && one.toolkit.empty() && one.provenance.favour != favour::none;
    });
    if (const Library* one = default_copy(host, inventory, kind, toolkit)) {
      all.push_back({one->name(), load_name_of(host.files, one->loaded_file()), one->loaded_file(), one->version});
    } else if (separate != nullptr) {
      all.push_back({separate->name(), load_name_of(host.files, separate->loaded_file())});
    }
  }
  return all;
}

// Two copies of one build are no fault. Its first page holds a library's build id, or a DLL's time of linking.
bool are_alike(const Files& files, const Path& one, const Path& other) {
  constexpr std::size_t page = 4096;
  const std::string name = resolve(files, one).name();
  const auto size = [&](const Path& file) { return files.info(file).value_or(FileInfo()).size; };
  return (fits_pattern(name, "*.so.*.*.*") && name == resolve(files, other).name()) ||
         (size(one) == size(other) && files.read(one, 0, page) == files.read(other, 0, page));
}

bool is_same_release(const Host& host, const Inventory& inventory, const Linked& linked, const Path& file) {
  return are_alike(host.files, file, linked.file) || std::ranges::any_of(inventory.libraries, [&](const Library& one) {
           return !one.version.empty() && one.version == linked.version &&
                  same_file(host.files, one.loaded_file(), file);
         });
}

// `right` is the file that should be taken, where that is known and the loader does not come to it next.
std::string how_to_pass_over(const Host& host, const LoadedLibrary& loaded, const Path& right) {
  const std::string_view variable = host.is_windows() ? "PATH" : "LD_LIBRARY_PATH";
  const Path folder = loaded.files.front().parent();
  if (loaded.is_preloaded) return fmt::format("Take {} off LD_PRELOAD.", loaded.files.front());
  if (loaded.is_by_variable) {
    return fmt::format("Take {} off {}{}.", folder.native_text(), variable,
                       right.empty() ? "" : fmt::format(", and put {} there", right.parent().native_text()));
  }
  if (host.is_windows()) return fmt::format("Remove {}.", loaded.files.front().native_text());
  if (right.empty()) return fmt::format("Take {} out of /etc/ld.so.conf.d, and run `ldconfig`.", folder);
  return fmt::format("Put {} on {}, or remove the other copy.", right.parent(), variable);
}

std::optional<Finding> judge_one(const Host& host, const Inventory& inventory, const Linked& linked,
                                 const LoadedLibrary& loaded) {
  const Path taken = resolve(host.files, loaded.files.front());
  if (linked.label == driver_label && inventory.gpu.fault) return std::nullopt;  // which tells of it already
  if (linked.label == driver_label && taken.parent().name() == "stubs") {
    return Finding{Code::driver_stub,
                   fmt::format("The loader takes {}, a stub for linking, in place of the driver.", taken),
                   loaded.files.front().text(), how_to_pass_over(host, loaded, {}), Severity::warning};
  }
  if (!linked.file.empty() && !is_same_release(host, inventory, linked, taken)) {
    // CMake gives programs a run path, which beats all but the variables.
    const bool beats_run_path = loaded.is_by_variable || loaded.is_preloaded || host.is_windows();
    const bool comes_next =
        loaded.is_by_variable && loaded.files.size() > 1 && are_alike(host.files, loaded.files[1], linked.file);
    return Finding{linked.label == "cudnn" ? Code::cudnn_version_mix : Code::library_version_mix,
                   fmt::format("Programs load another {} than the headers belong to.", linked.label),
                   fmt::format("linked {}, loaded {}", resolve(host.files, linked.file), taken),
                   how_to_pass_over(host, loaded, comes_next ? Path() : linked.file),
                   beats_run_path ? Severity::warning : Severity::note};
  }
  const Path* hidden = first_where(loaded.files, [&](const Path& file) { return !are_alike(host.files, taken, file); });
  if (hidden == nullptr) return std::nullopt;
  return Finding{
      Code::library_shadowed,
      fmt::format("{} hides another {} in {}.", taken.parent(), linked.label, resolve(host.files, *hidden).parent()),
      fmt::format("{} hides {}", taken, resolve(host.files, *hidden)), ""};
}

std::optional<Finding> judge_libstdcxx(const Host& host, const Loader& loader, const Compiler& compiler) {
  if (!compiler.facts || contains(compiler.facts->target, "conda")) return std::nullopt;  // conda's add a run path
  const CompilerFacts& facts = *compiler.facts;
  const LoadedLibrary loaded = loader.find("libstdc++.so.6");
  const auto is_too_old = [&](std::size_t at) { return is_too_old_for(host.files, loaded.files[at], facts); };
  if (loaded.files.empty() || !is_too_old(0)) return std::nullopt;
  const bool is_by_user = loaded.is_by_variable || loaded.is_preloaded;
  const Path own =
      is_by_user && loaded.files.size() > 1 && !is_too_old(1) ? Path() : own_libstdcxx(host.files, compiler);
  return Finding{Code::libstdcxx_runtime_too_old,
                 fmt::format("The loader takes an older libstdc++ than that of {}.", compiler.label()),
                 resolve(host.files, loaded.files.front()).text(),
                 is_by_user || !own.empty() ? how_to_pass_over(host, loaded, own) : "Link with `-static-libstdc++`.",
                 Severity::warning};
}

}  // namespace

std::vector<LoadedLibrary> libraries_loaded_by(const Host& host, const Inventory& inventory) {
  const Loader loader(host);
  return map_to(linked_by(host, inventory, plain_build_of(host, inventory)),
                [&](const Linked& linked) { return loader.find(linked.load_name); });
}

Findings judge_loading(const Host& host, const Inventory& inventory, const PlainBuild& build) {
  const Loader loader(host);
  Findings found;
  // One folder in the wrong place is one fault, however many libraries it holds.
  std::map<std::pair<Path, bool>, std::size_t> place_by_folder;
  for (const Linked& linked : linked_by(host, inventory, build)) {
    const LoadedLibrary loaded = loader.find(linked.load_name);
    const auto finding = loaded.files.empty() ? std::nullopt : judge_one(host, inventory, linked, loaded);
    if (!finding) continue;
    const auto [place, is_new] = place_by_folder.try_emplace(
        {loaded.files.front().parent(), finding->code == Code::library_shadowed}, found.size());
    if (is_new) {
      found.push_back(*finding);
    } else {
      found[place->second].evidence += "\n" + finding->evidence;
    }
  }
  if (build.compiler == nullptr || host.is_windows()) return found;
  if (const auto finding = judge_libstdcxx(host, loader, *build.compiler)) found.push_back(*finding);
  return found;
}

}  // namespace kitprobe
