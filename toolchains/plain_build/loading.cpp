#include "toolchains/host/format.h"
#include "toolchains/host/lists.h"
#include "toolchains/plain_build/plain_build.h"

namespace kitprobe {
namespace {

// A library, as programs are linked with it. The driver has no such file.
struct Linked {
  std::string label;
  std::string load_name;
  Path file;
};

std::vector<Linked> linked_by(const Host& host, const Inventory& inventory, const PlainBuild& build) {
  std::vector<Linked> all{{"driver", host.is_windows() ? "nvcuda.dll" : "libcuda.so.1"}};
  const Toolkit* toolkit =
      build.toolkit != nullptr ? build.toolkit : first_where(inventory.toolkits, std::mem_fn(&Toolkit::usable));
  if (toolkit != nullptr) {
    const Paths runtimes = host.is_windows() ? glob(host.files, toolkit->dll_folder, "cudart64_*.dll")
                                             : glob(host.files, toolkit->library_folder, "libcudart.so.*");
    if (!runtimes.empty())
      all.push_back({"CUDA runtime", load_name_of(host.files, runtimes.front()), runtimes.front()});
  }
  for (const LibraryKind& kind : library_kinds()) {
    const Library* own = first_where(inventory.libraries, [&](const Library& one) {
      return one.kind == &kind && toolkit != nullptr && one.toolkit == toolkit->root;
    });
    // A wheel's or another environment's copy is for its own programs.
    const Library* separate = first_where(inventory.libraries, [&](const Library& one) {
      return one.kind == &kind && one.toolkit.empty() && one.provenance.favour != favour::none;
    });
    if (const Library* library = own != nullptr ? own : separate)
      all.push_back({library->name(), load_name_of(host.files, library->loaded_file()), library->loaded_file()});
  }
  return all;
}

// Two copies of one build are no fault.
bool are_alike(const Files& files, const Path& one, const Path& other) {
  const auto size = [&](const Path& file) { return files.info(file).value_or(FileInfo()).size; };
  return same_file(files, one, other) ||
         (size(one) == size(other) && resolve(files, one).name() == resolve(files, other).name());
}

std::string how_to_pass_over(const Host& host, const LoadedLibrary& loaded, const Path& right) {
  const std::string_view variable = host.is_windows() ? "PATH" : "LD_LIBRARY_PATH";
  if (loaded.is_by_variable) return fmt::format("Take {} off {}.", loaded.files.front().parent(), variable);
  return fmt::format("Put {} on {}, or remove the other copy.", right.parent(), variable);
}

std::optional<Finding> judge_one(const Host& host, const Inventory& inventory, const Linked& linked,
                                 const LoadedLibrary& loaded) {
  const Path taken = resolve(host.files, loaded.files.front());
  if (linked.file.empty() && inventory.gpu.fault) return std::nullopt;  // which tells of it already
  if (linked.file.empty() && taken.parent().name() == "stubs") {
    return Finding{Code::driver_stub,
                   fmt::format("The loader takes {}, a stub for linking, in place of the driver.", taken),
                   loaded.files.front().text(), how_to_pass_over(host, loaded, loaded.files.back()), Severity::warning};
  }
  if (!linked.file.empty() && !are_alike(host.files, taken, linked.file)) {
    // CMake gives programs a run path, which beats all but the variable.
    return Finding{linked.label == "cudnn" ? Code::cudnn_version_mix : Code::library_version_mix,
                   fmt::format("Programs load another {} than the headers belong to.", linked.label),
                   fmt::format("linked {}, loaded {}", resolve(host.files, linked.file), taken),
                   how_to_pass_over(host, loaded, linked.file),
                   loaded.is_by_variable || host.is_windows() ? Severity::warning : Severity::note};
  }
  const Path* hidden = first_where(loaded.files, [&](const Path& file) { return !are_alike(host.files, taken, file); });
  if (hidden == nullptr) return std::nullopt;
  return Finding{Code::library_shadowed, fmt::format("{} hides {}.", taken, resolve(host.files, *hidden)),
                 "both are " + loaded.name, ""};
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
  for (const Linked& linked : linked_by(host, inventory, build)) {
    const LoadedLibrary loaded = loader.find(linked.load_name);
    if (const auto finding = loaded.files.empty() ? std::nullopt : judge_one(host, inventory, linked, loaded))
      found.push_back(*finding);
  }

  if (build.compiler == nullptr || !build.compiler->facts || host.is_windows()) return found;
  const LoadedLibrary runtime = loader.find("libstdc++.so.6");
  const bool has_run_path = contains(build.compiler->facts->target, "conda");  // which its compilers add by themselves
  if (runtime.files.empty() || has_run_path ||
      !is_too_old_for(host.files, runtime.files.front(), *build.compiler->facts))
    return found;
  found.push_back({Code::libstdcxx_runtime_too_old,
                   fmt::format("The loader takes an older libstdc++ than that of {}.", build.compiler->label()),
                   resolve(host.files, runtime.files.front()).text(),
                   how_to_pass_over(host, runtime, own_libstdcxx(host.files, *build.compiler)), Severity::warning});
  return found;
}

}  // namespace kitprobe
