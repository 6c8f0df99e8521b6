#include <cstdlib>
#include <map>

#include "probe/diagnose/default_build.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/libraries/detect.h"
#include "toolchains/platforms/wrappers.h"

namespace kitprobe {
namespace {

// A library that programs link.
struct Linked {
  std::string label;
  std::string load_name;
  Path file;  // empty for the driver, and for a library that a default build would not find
  Version version;
  Code if_mixed = Code::library_version_mix;
};

constexpr std::string_view driver_label = "driver";

// The copy whose headers a build finds without any -I flag, or null.
const Library* default_copy(const Host& host, const Inventory& inventory, const LibraryKind& kind,
                            const Toolkit* toolkit) {
  Paths dirs;
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "INCLUDE"})
    append(dirs, host.environment.paths(variable));
  if (toolkit != nullptr) append(dirs, {toolkit->include_dir, toolkit->root / "include"});
  if (!host.is_windows()) {
    append(dirs, {host.path("/usr/local/include"), host.path("/usr/include/" + host.processor + "-linux-gnu"),
                  host.path("/usr/include")});
  }
  const auto first_of_kind = [&](const auto& test) {
    return first_where(inventory.libraries, [&](const Library& one) { return one.kind == &kind && test(one); });
  };
  if (kind.is_part_of_toolkit())
    return first_of_kind([&](const Library& one) { return toolkit != nullptr && one.toolkit == toolkit->root; });
  if (const Library* hinted =
          first_of_kind([](const Library& one) { return one.provenance.priority == priority::hinted; }))
    return hinted;
  for (const Path& dir : dirs) {
    const Path real = resolve(host.files, dir);
    if (const Library* library = first_of_kind([&](const Library& one) { return one.include_dir == real; }))
      return library;
  }
  return nullptr;
}

std::vector<Linked> linked_by(const Host& host, const Inventory& inventory, const DefaultBuild& build) {
  const Vendor& vendor = *default_backend().vendor;
  std::vector<Linked> all{
      {std::string(driver_label), host.is_windows() ? vendor.windows_driver_library : vendor.linux_driver_library}};
  const Toolkit* toolkit = build.toolkit != nullptr && !build.takes_wrong_toolkit
                               ? build.toolkit
                               : first_where(inventory.toolkits, std::mem_fn(&Toolkit::usable));
  if (toolkit != nullptr) {
    const Paths runtimes = host.is_windows()
                               ? glob(host.files, toolkit->dll_dir, vendor.runtime_library + "64_*.dll")
                               : glob(host.files, toolkit->library_dir, "lib" + vendor.runtime_library + ".so.*");
    if (!runtimes.empty())
      all.push_back({vendor.product + " runtime", load_name_of(host.files, runtimes.front()), runtimes.front()});
  }
  for (const LibraryKind& kind : library_kinds()) {
    if (kind.is_stub) continue;  // programs are meant to load the driver's library in its place
    // Ignore a copy in a wheel or in another environment, which only its own programs load.
    const Library* separate = first_where(inventory.libraries, [&](const Library& one) {
      return one.kind == &kind && one.toolkit.empty() && one.provenance.priority != priority::none;
    });
    if (const Library* one = default_copy(host, inventory, kind, toolkit)) {
      all.push_back(
          {one->name(), load_name_of(host.files, one->loaded_file()), one->loaded_file(), one->version, kind.if_mixed});
    } else if (separate != nullptr) {
      all.push_back({separate->name(), load_name_of(host.files, separate->loaded_file())});
    }
  }
  return all;
}

// Whether two files are the same build. The first page holds a library's build id, or a DLL's link time.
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

// `right` is the file that should be loaded. It is empty if unknown, or if the loader would find it next anyway.
std::string how_to_avoid(const Host& host, const LoadedLibrary& loaded, const Path& right) {
  const std::string_view variable = host.is_windows() ? "PATH" : "LD_LIBRARY_PATH";
  const Path dir = loaded.files.front().parent();
  if (loaded.is_preloaded) return fmt::format("Take {} off LD_PRELOAD.", loaded.files.front());
  if (loaded.is_by_variable) {
    return fmt::format("Take {} off {}{}.", dir.native_text(), variable,
                       right.empty() ? "" : fmt::format(", and put {} there", right.parent().native_text()));
  }
  if (host.is_windows()) return fmt::format("Remove {}.", loaded.files.front().native_text());
  if (right.empty()) return fmt::format("Take {} out of /etc/ld.so.conf.d, and run `ldconfig`.", dir);
  return fmt::format("Put {} on {}, or remove the other copy.", right.parent(), variable);
}

std::optional<Finding> check_loaded_copy(const Host& host, const Inventory& inventory, const Linked& linked,
                                         const LoadedLibrary& loaded) {
  const Path taken = resolve(host.files, loaded.files.front());
  if (linked.label == driver_label && inventory.gpu.fault) return std::nullopt;  // already reported
  if (linked.label == driver_label && taken.parent().name() == "stubs") {
    return Finding{Code::driver_stub,
                   fmt::format("The loader picks {}, a stub for linking, instead of the driver.", taken),
                   loaded.files.front().text(), how_to_avoid(host, loaded, {}), Severity::warning};
  }
  if (!linked.file.empty() && !is_same_release(host, inventory, linked, taken)) {
    // CMake gives programs a run path, which only LD_LIBRARY_PATH and LD_PRELOAD override.
    const bool beats_run_path = loaded.is_by_variable || loaded.is_preloaded || host.is_windows();
    const bool comes_next =
        loaded.is_by_variable && loaded.files.size() > 1 && are_alike(host.files, loaded.files[1], linked.file);
    return Finding{linked.if_mixed,
                   fmt::format("Programs load a different {} than the headers belong to.", linked.label),
                   fmt::format("linked {}, loaded {}", resolve(host.files, linked.file), taken),
                   how_to_avoid(host, loaded, comes_next ? Path() : linked.file),
                   beats_run_path ? Severity::warning : Severity::note};
  }
  const Path* hidden = first_where(loaded.files, [&](const Path& file) { return !are_alike(host.files, taken, file); });
  if (hidden == nullptr) return std::nullopt;
  return Finding{
      Code::library_shadowed,
      fmt::format("{} hides another {} in {}.", taken.parent(), linked.label, resolve(host.files, *hidden).parent()),
      fmt::format("{} hides {}", taken, resolve(host.files, *hidden)), ""};
}

std::optional<Finding> check_libstdcxx(const Host& host, const Loader& loader, const Compiler& compiler) {
  if (!compiler.facts || contains(compiler.facts->target, "conda")) return std::nullopt;  // conda's add a run path
  const CompilerFacts& facts = *compiler.facts;
  const LoadedLibrary loaded = loader.find("libstdc++.so.6");
  const auto is_too_old = [&](std::size_t at) { return is_too_old_for(host.files, loaded.files[at], facts); };
  if (loaded.files.empty() || !is_too_old(0)) return std::nullopt;
  const bool is_by_user = loaded.is_by_variable || loaded.is_preloaded;
  const Path own =
      is_by_user && loaded.files.size() > 1 && !is_too_old(1) ? Path() : own_libstdcxx(host.files, compiler);
  return Finding{Code::libstdcxx_runtime_too_old,
                 fmt::format("The loader picks an older libstdc++ than that of {}.", compiler.label()),
                 resolve(host.files, loaded.files.front()).text(),
                 is_by_user || !own.empty() ? how_to_avoid(host, loaded, own) : "Link with `-static-libstdc++`.",
                 Severity::warning};
}

std::optional<Finding> check_memory(const Host& host) {
  constexpr double least_gib_for_a_job = 1;
  const auto number_in = [&](const char* file, std::string_view marker) {
    return std::strtod(
        std::string(after(read_text(host.files, host.path(file)).value_or(""), marker).value_or("")).c_str(), nullptr);
  };
  double gib = number_in("/proc/meminfo", "MemTotal:") / 0x1p20;
  for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (const double limit = number_in(file, "") / 0x1p30; limit > 0) gib = std::min(gib, limit);
  }
  if (gib <= 0 || gib >= least_gib_for_a_job * host.jobs) return std::nullopt;
  return Finding{Code::build_out_of_memory,
                 fmt::format("{} jobs would share {:.1f} GiB, and one CUDA source can take 4.", host.jobs, gib),
                 "/proc/meminfo, and the cgroup's limit",
                 fmt::format("Build with `--parallel {0}`, or MAX_JOBS={0}.", std::max(1, static_cast<int>(gib / 4))),
                 Severity::note};
}

}  // namespace

DefaultBuildDiagnosis diagnose_default_build(const Host& host, const Inventory& inventory) {
  const Compiler* cxx = inventory.compiler_at(host.files, program_from(host, "CXX", {"c++", "g++", "cl"}));
  DefaultBuildDiagnosis diagnosis{default_backend().default_build(host, inventory, cxx)};
  Findings& found = diagnosis.build.findings;
  const auto add = [&](const std::optional<Finding>& finding) {
    if (finding) found.push_back(*finding);
  };
  if (inventory.gpu.sign_of_gpu.empty() && inventory.vendor_gpus.empty() && is_container(host))
    add(general_finding(Code::container_without_gpu, "it has no GPU's device node"));
  if (diagnosis.build.toolkit != nullptr && diagnosis.build.toolkit->usable()) add(check_memory(host));
  const auto cl = host.is_windows() ? find_program(host.files, host.environment.paths("PATH"), "cl") : std::nullopt;
  if (cl && host.environment.get("INCLUDE").empty()) {
    found.push_back({Code::vcvars_missing, "cl.exe is on PATH without the rest of MSVC's environment.",
                     fmt::format("{} is found, and INCLUDE is not set", *cl),
                     "Use `kitprobe exec`, a preset from `kitprobe setup`, or a developer prompt.", Severity::warning});
  }

  const Loader loader(host);
  // One directory in the wrong place is one fault, however many libraries it holds.
  std::map<std::pair<Path, bool>, std::size_t> finding_of_dir;
  for (const Linked& linked : linked_by(host, inventory, diagnosis.build)) {
    const LoadedLibrary& loaded = diagnosis.loaded.emplace_back(loader.find(linked.load_name));
    const auto finding = loaded.files.empty() ? std::nullopt : check_loaded_copy(host, inventory, linked, loaded);
    if (!finding) continue;
    const auto [place, is_new] = finding_of_dir.try_emplace(
        {loaded.files.front().parent(), finding->code == Code::library_shadowed}, found.size());
    if (is_new) {
      add(finding);
    } else {
      found[place->second].evidence += "\n" + finding->evidence;
    }
  }
  if (cxx != nullptr && !host.is_windows()) add(check_libstdcxx(host, loader, *cxx));
  return diagnosis;
}

}  // namespace kitprobe
