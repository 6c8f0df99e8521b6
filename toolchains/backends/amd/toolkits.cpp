// ROCm as AMD's packages, archives and wheels lay it out, and as distributions do under /usr.

#include "toolchains/backends/amd/amd.h"
#include "toolchains/backends/roots.h"
#include "toolchains/base/format.h"

namespace kitprobe::amd {
namespace {

constexpr std::string_view devel_wheel = "_rocm_sdk_devel";
constexpr std::string_view core_wheel = "_rocm_sdk_core";

// The matches of each pattern in turn. Of one pattern's, the highest numbers come first.
Paths matches(const Files& files, const Path& root, const Strings& patterns) {
  Paths found;
  for (const std::string& pattern : patterns) {
    const Paths some = glob(files, root, pattern);
    found.insert(found.end(), some.rbegin(), some.rend());
  }
  return found;
}

Version hip_version(const Files& files, const Path& root) {
  const std::string header = read_or_empty(files, root / "include/hip/hip_version.h");
  const std::string list = read_or_empty(files, root / "share/hip/version");
  const auto part = [&](const std::string& name) {
    const auto defined = macro_int(header, "HIP_VERSION_" + name);
    return defined ? defined : int_after(list, "HIP_VERSION_" + name + "=");
  };
  const auto major = part("MAJOR");
  return major ? Version{*major, part("MINOR").value_or(0), part("PATCH").value_or(0)} : Version();
}

// A distribution has several clangs, and its bitcode suits only one. That one holds the bitcode, or hipcc names it.
std::string number_of_clang(const Files& files, const Path& root, const Path& bitcode) {
  auto number = int_after(bitcode.text(), "/clang/");
  if (!number) number = int_after(read_or_empty(files, root / "bin/hipcc.pl"), "/clang++-");
  return number ? std::to_string(*number) : "none";
}

// Not by its link in /usr/bin, from where it would take the lld of another version.
Path find_clang(const Files& files, const Path& root, const Path& bitcode) {
  const std::string number = number_of_clang(files, root, bitcode);
  const Strings dirs{"lib/llvm", "llvm", "lib64/rocm/llvm", "lib/llvm-" + number, "lib64/llvm" + number};
  return find_program(files, map_to(dirs, [&](const std::string& dir) { return root / dir / "bin"; }), "clang++")
      .value_or(Path());
}

Path find_bitcode(const Files& files, const Path& root) {
  const Strings dirs{"lib/llvm/amdgcn",
                     "amdgcn",
                     "lib/llvm/lib/clang/*/lib/amdgcn",
                     "lib64/rocm/llvm/lib/clang/*/amdgcn",
                     "lib64/rocm/llvm/lib/clang/*/lib/amdgcn",
                     "lib/llvm-*/lib/clang/*/amdgcn",
                     "lib/clang/*/amdgcn",
                     "lib/*-linux-gnu/amdgcn",
                     "lib64/amdgcn"};
  const Paths found =
      matches(files, root, map_to(dirs, [](const auto& dir) { return dir + "/bitcode/" + math_library; }));
  return found.empty() ? Path() : found.front().parent();
}

// The bitcode has a small file for each architecture that it supports.
Architectures architectures_in(const Files& files, const Path& bitcode) {
  Architectures found;
  for (const std::string& name : files.list(bitcode)) {
    const std::string_view number = before(after(name, "oclc_isa_version_").value_or(""), ".bc");
    if (const auto one = Architecture::parse(fmt::format("gfx{}", number))) found.push_back(*one);
  }
  return normalized(found);
}

Finding incomplete(const Toolkit& toolkit, const Strings& missing) {
  return {Code::rocm_missing,
          fmt::format("The ROCm in {} lacks {}.", toolkit.root, join(missing, ", ")),
          "",
          toolkit.root.name() == core_wheel
              ? "Install the wheel `rocm[devel]` too, and unpack it with `rocm-sdk init`."
              : "Install its development packages: AMD's `rocm-hip-runtime-dev`, or a distribution's `hipcc`.",
          Severity::error,
          Exit::unmet};
}

Toolkit examine(const Host& host, const Place& place) {
  const Files& files = host.files;
  const Path& root = place.path;
  Toolkit toolkit{.backend = &backend(), .product = "ROCm", .root = root, .provenance = place.provenance};
  toolkit.header_version = hip_version(files, root);
  const auto release = Version::parse_start(trim(read_or_empty(files, root / ".info/version")));
  toolkit.facts = {.version = release.value_or(toolkit.header_version)};
  toolkit.can_be_layer = exists(files, root / "include/hip/nvidia_detail/nvidia_hip_runtime.h");

  Strings missing;
  toolkit.include_dir = root / "include";
  if (!exists(files, toolkit.include_dir / "hip/hip_runtime.h")) missing.emplace_back("HIP's headers");
  const Paths packages =
      matches(files, root, {"lib/cmake/hip-lang", "lib64/cmake/hip-lang", "lib/*-linux-gnu/cmake/hip-lang"});
  if (!packages.empty()) toolkit.library_dir = packages.front().parent().parent();
  if (packages.empty() || !exists(files, toolkit.library_dir / "libamdhip64.so"))
    missing.emplace_back(packages.empty() ? "the CMake package hip-lang" : "libamdhip64.so");
  const Path bitcode = find_bitcode(files, root);
  if (bitcode.empty()) {
    missing.emplace_back("the device libraries");
  } else {
    toolkit.helpers[math_library] = bitcode / math_library;
    toolkit.facts->architectures = architectures_in(files, bitcode);
  }
  if (const Path clang = find_clang(files, root, bitcode); clang.empty()) {
    missing.emplace_back("its clang");
  } else {
    Compiler& own = toolkit.own_compiler.emplace(examine_compiler(host, clang));
    own.provenance = place.provenance;
    toolkit.compiler = toolkit.real_compiler = own.cxx;
    toolkit.problem = own.problem;
  }
  if (!missing.empty()) toolkit.problem = incomplete(toolkit, missing);
  return toolkit;
}

// The development wheel holds all that the core wheel beside it does.
Places wheel_roots(const Host& host, const Places& program_dirs) {
  Places roots;
  for (const Path& core : host.is_windows() ? Paths() : wheel_dirs(host, program_dirs, core_wheel)) {
    const Path devel = core.parent() / devel_wheel;
    roots.push_back({is_directory(host.files, devel / "include") ? devel : core, {{"wheel"}}});
  }
  return roots;
}

}  // namespace

std::vector<Toolkit> find_toolkits(const Host& host, const ToolkitSearch& search) {
  static const RootHints hints{
      .variables = {"ROCM_PATH", "HIP_PATH", "ROCM_HOME", "ROCM_ROOT"},
      .usual = {{"", "opt/rocm*", "/opt"}, {"", "opt/rocm/core-*", "/opt"}, {"", "usr", "system"}},
      .programs = {"hipcc", "hipconfig"},
      .landmarks = {"include/hip/hip_version.h", "share/hip/version"}};
  Places roots = find_roots(host, search, hints);
  for (const Place& wheel : wheel_roots(host, search.program_dirs)) add_or_merge(roots, wheel, &Place::path);

  std::vector<Toolkit> toolkits;
  for (Place root : roots) {
    // From ROCm 7.9, /opt/rocm is a directory of links into the release that is in use.
    const Path behind = resolve(host.files, root.path / "include").parent();
    if (has(map_to(roots, &Place::path), behind)) root.path = behind;
    add_or_merge(toolkits, examine(host, root), &Toolkit::root);
  }
  return toolkits;
}

}  // namespace kitprobe::amd
