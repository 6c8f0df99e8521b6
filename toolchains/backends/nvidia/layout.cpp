#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/platforms/prefixes.h"

namespace kitprobe::nvidia {
namespace {

constexpr std::string_view debian_dir = "/usr/lib/nvidia-cuda-toolkit";

// The first of `dirs` that contains `landmark`.
Path dir_with(const Files& files, const Paths& dirs, std::string_view landmark) {
  const Path* found = first_where(dirs, [&](const Path& dir) { return exists(files, dir / landmark); });
  return found == nullptr ? Path() : resolve(files, *found);
}

Paths usual_dirs(const Host& host, const Path& root, const Strings& names) {
  Paths bases =
      map_to(target_dirs_for(host.processor), [&](const std::string& name) { return root / "targets" / name; });
  bases.push_back(root);
  Paths dirs;
  for (const Path& base : bases) {
    for (const std::string& name : names) dirs.push_back(base / name);
  }
  return dirs;
}

// Nix installs each component in a prefix of its own, which only the environment names. This leaves out other
// toolkits, and the paths that a shell would misread between double quotes, which is how nvcc passes them on.
Paths prefixes_in_environment(const Host& host, const Path& real_nvcc) {
  Paths prefixes = map_to(hinted_paths(host), &Place::path);
  append(prefixes, map_to(loaded_prefixes(host), &Place::path));
  return filtered(prefixes, [&](const Path& prefix) {
    const auto nvcc = host.files.real_path(prefix / "bin/nvcc");
    const std::string passed_on = resolve(host.files, prefix).text() + resolve(host.files, prefix / "lib").text();
    return (!nvcc || nvcc == real_nvcc) && passed_on.find_first_of("\"$`\\;") == std::string::npos;
  });
}

// Those of `prefixes` that have a header or a binary of the toolkit's. Empty if none has the runtime's header.
Paths components_among(const Files& files, const Paths& prefixes) {
  Strings landmarks{"include/cuda_runtime.h", "include/crt", "include/nv/target", "lib/libcudart_static.a"};
  for (const LibraryKind& kind : filtered(vendor().libraries, &LibraryKind::is_part_of_toolkit))
    append(landmarks, {fmt::format("include/{}", kind.header), fmt::format("lib/lib{}.so", kind.file_stem)});
  Paths components;
  for (const Path& prefix : dir_with(files, prefixes, landmarks.front()).empty() ? Paths() : prefixes) {
    if (std::ranges::any_of(landmarks, [&](const std::string& name) { return exists(files, prefix / name); }))
      add_once(components, resolve(files, prefix));
  }
  return components;
}

Paths subdirs(const Paths& prefixes, std::string_view name) {
  return map_to(prefixes, [&](const Path& prefix) { return prefix / name; });
}

// Searches only the toolkit's own directories. If a helper is missing, nvcc silently takes another from PATH.
std::optional<Path> own_helper(const Host& host, const Toolkit& toolkit, const NvccTrace& trace,
                               const std::string& name) {
  const Path bin = toolkit.real_compiler.parent();
  Paths dirs{bin, bin.parent() / "nvvm/bin", toolkit.root / "bin"};
  if (const Path named(trace.variable("CICC_PATH"), bin.syntax()); !named.empty()) dirs.insert(dirs.begin(), named);
  const auto found = find_program(host.files, dirs, name);
  return found ? std::optional(resolve(host.files, *found)) : std::nullopt;
}

// NVIDIA's installers write version.json. Some put a date in place of the update's number, as in 12.2.20230823.
Version read_package_version(const Files& files, const Path& root) {
  const std::string text = read_or_empty(files, root / "version.json");
  const auto words = split(after(after(text, "\"cuda\"").value_or(""), "\"version\"").value_or(""), "\": \r\n");
  const Version version = Version::parse(words.empty() ? "" : words.front()).value_or(Version());
  return version < Version{version.major(), version.minor(), 100} ? version : Version();
}

void read_windows_parts(const Files& files, Toolkit& toolkit) {
  for (const char* dir : {"bin/x64", "bin/x86_64", "bin"}) {
    if (toolkit.dll_dir.empty() && !glob(files, toolkit.root / dir, "cudart64_*.dll").empty())
      toolkit.dll_dir = toolkit.root / dir;
  }
  toolkit.has_msbuild_files = is_directory(files, toolkit.root / "extras/visual_studio_integration/MSBuildExtensions");
  // From 13.0, cudart.lib only loads the runtime that comes with the display driver.
  toolkit.may_use_drivers_runtime = toolkit.header_version >= Version{13};
  const auto guard = read_text(files, toolkit.include_dir / "cccl/cuda/std/__cccl/preprocessor.h");
  toolkit.needs_standard_preprocessor =
      toolkit.header_version >= Version{13, 2} || contains(guard.value_or(""), "with traditional preprocessor is used");
}

std::string_view runtime_file(const Host& host) {
  return host.is_windows() ? "cudart_static.lib" : "libcudart_static.a";
}

// Reads the headers and finds the helpers of a toolkit whose directories are known, and notes what it lacks.
void read_parts(const Host& host, const NvccTrace& trace, const Paths& includes, Toolkit& toolkit) {
  Strings missing;
  if (toolkit.library_dir.empty()) missing.emplace_back(runtime_file(host));
  if (toolkit.include_dir.empty()) {
    missing.emplace_back("cuda_runtime.h");
  } else {
    if (toolkit.home().parent().name() == "targets") toolkit.target_dir = toolkit.home().name();
    const Path with_crt = dir_with(host.files, includes, "crt/host_config.h");
    if (with_crt.empty()) missing.emplace_back("crt/host_config.h");
    if (toolkit.is_split() && !with_crt.empty()) add_once(toolkit.component_prefixes, with_crt.parent());
    read_headers(host, (with_crt.empty() ? toolkit.include_dir : with_crt) / "crt", toolkit);
    if (host.is_windows()) read_windows_parts(host.files, toolkit);
  }
  for (const std::string& name : nvcc_helper_names()) {
    if (const auto helper = own_helper(host, toolkit, trace, name)) {
      toolkit.helpers[name] = *helper;
    } else {
      missing.push_back(name);
    }
  }
  if (!missing.empty()) {
    const auto evidence = fmt::format("{} is there, and those files are in none of its directories", toolkit.compiler);
    toolkit.problem = general_finding(Code::toolkit_incomplete, evidence)
                          .saying(fmt::format("The toolkit in {} lacks {}.", toolkit.root, join(missing, ", ")));
  }
}

}  // namespace

Toolkit read_layout(const Host& host, const Path& real_nvcc, const NvccTrace& trace) {
  Toolkit toolkit{.backend = &backend(), .product = "CUDA", .compiler = real_nvcc, .real_compiler = real_nvcc};
  toolkit.root = real_nvcc.parent().parent();
  if (toolkit.root.text() == debian_dir) {  // CMake finds Debian's headers only via the /usr/bin script
    toolkit.root = host.path("/usr");
    toolkit.compiler = toolkit.root / "bin/nvcc";
  }

  toolkit.data_files = {real_nvcc.parent() / "nvcc.profile", toolkit.root / "nvvm/libdevice/libdevice.10.bc"};
  // The HPC SDK keeps the libraries of cuda/12.4 in math_libs/12.4 and comm_libs/12.4.
  const Path sdk = toolkit.root.parent().parent();
  toolkit.library_prefixes = {sdk / "math_libs" / toolkit.root.name(),
                              sdk / "comm_libs" / toolkit.root.name() / "nccl"};
  toolkit.package_version = read_package_version(host.files, toolkit.root);
  toolkit.is_from_conda = is_directory(host.files, toolkit.root / "conda-meta");

  Paths includes = trace.dirs("INCLUDES", "-I");
  append(includes, usual_dirs(host, toolkit.root, {"include"}));
  if (!host.is_windows() && dir_with(host.files, includes, "cuda_runtime.h").empty())
    toolkit.component_prefixes = components_among(host.files, prefixes_in_environment(host, real_nvcc));
  append(includes, subdirs(toolkit.component_prefixes, "include"));
  toolkit.include_dir = dir_with(host.files, includes, "cuda_runtime.h");

  const std::string_view runtime = runtime_file(host);
  toolkit.library_dir = dir_with(host.files, trace.dirs("LIBRARIES", "-L"), runtime);
  if (toolkit.library_dir.empty()) {
    const Strings names{"lib64", "lib", "lib/" + host.processor + "-linux-gnu", "lib/x64"};
    Paths dirs = usual_dirs(host, toolkit.root, names);
    append(dirs, subdirs(toolkit.component_prefixes, "lib"));
    toolkit.library_dir = dir_with(host.files, dirs, runtime);
    toolkit.finds_own_libraries = trace.lines.empty() || toolkit.is_in_system_dirs();
  }

  read_parts(host, trace, includes, toolkit);
  return toolkit;
}

Toolkit read_cross_layout(const Host& host, const Toolkit& native, const Path& dir) {
  Toolkit toolkit = native;
  toolkit.component_prefixes = toolkit.library_prefixes = {};
  toolkit.is_cross = toolkit.finds_own_libraries = true;
  toolkit.include_dir = dir_with(host.files, {dir / "include"}, "cuda_runtime.h");
  toolkit.library_dir = dir_with(host.files, {dir / "lib"}, runtime_file(host));
  // What it lacks for this machine does not matter here.
  if (toolkit.problem && toolkit.problem->code != Code::tool_broken) toolkit.problem.reset();
  read_parts(host, NvccTrace(""), {dir / "include"}, toolkit);
  return toolkit;
}

}  // namespace kitprobe::nvidia
