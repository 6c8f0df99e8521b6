// Makes a vendor and a back end of each row of the table. None of a vendor's programs is ever run.

#include "toolchains/backends/others/others.h"

#include "toolchains/base/format.h"

namespace kitprobe::others {
namespace {

Version version_in(const Files& files, const Path& file, std::string_view marker) {
  const std::string text = lowercase(read_or_empty(files, file));
  for (const std::string_view word : split(after(text, marker).value_or(""), " \t\r\n:=-_v")) {
    if (const auto version = Version::parse_start(word); version && version->size() > 1) return *version;
  }
  return {};
}

Path compiler_of(const Host& host, const Row& row, const Path& root) {
  Paths roots{root};
  for (const std::string& variable : row.compiler_variables) append(roots, prefixes_matching(host, {variable}));
  const Path* found = first_where(roots, [&](const Path& one) {
    return is_program(host.files, one / row.compiler) && exists(host.files, one / row.compiler_landmark);
  });
  return found == nullptr ? Path() : resolve(host.files, *found) / row.compiler;
}

std::vector<Toolkit> find_toolkits(const Row& row, const Backend& backend, const Host& host,
                                   const ToolkitSearch& search) {
  return map_to(find_roots(host, search, row.roots), [&](const Place& root) {
    const Path compiler = compiler_of(host, row, root.path);
    return Toolkit{.backend = &backend,
                   .product = row.product,
                   .root = root.path,
                   .compiler = compiler,
                   .real_compiler = compiler,
                   .data_files = {root.path / row.version_file},
                   .provenance = root.provenance,
                   .facts = ToolkitFacts{version_in(host.files, root.path / row.version_file, row.version_marker)}};
  });
}

Paths imitations_of(const Row& row, const Host& host, const Toolkit& toolkit) {
  Paths dirs = toolkit.is_in_system_dirs() ? Paths() : Paths{toolkit.root};
  for (const InstallPattern& pattern : row.imitations) {
    for (const Path& dir : prefixes_matching(host, pattern)) dirs.push_back(resolve(host.files, dir));
  }
  return dirs;
}

Paths devices_of(const Row& row, const Host& host) {
  if (host.is_windows()) return {};
  if (row.node_prefix.empty())
    return exists(host.files, host.path(row.shared_node)) ? glob(host.files, host.path("/"), row.device_dirs) : Paths();
  const auto number = [&](const Path& node) { return parse_int(node.name().substr(row.node_prefix.size())); };
  Paths nodes = filtered(glob(host.files, host.path("/dev"), row.node_prefix + "*"), number);
  std::ranges::sort(nodes, {}, number);
  return nodes;
}

GpuSurvey survey_gpus(const Row& row, const Vendor& vendor, const Host& host) {
  GpuSurvey survey{.vendor = &vendor};
  for (int ordinal = 0; const Path& device : devices_of(row, host)) {
    survey.gpus.push_back({.name = row.title + " device", .uuid = device.name(), .ordinal = ordinal++});
    survey.sign_of_gpu = device.text() + " exists";
  }
  if (!survey.gpus.empty() && !row.driver_version_file.empty())
    survey.driver_version = version_in(host.files, host.path(row.driver_version_file), "");
  return survey;
}

ToolkitSettings settings_of(const Row& row, const Toolkit& toolkit) {
  ToolkitSettings all;
  for (Setting setting : row.environment) {
    const bool is_of_compiler = setting.value == "$COMPILER_ROOT";
    if (is_of_compiler && toolkit.compiler.empty()) continue;
    setting.value = is_of_compiler ? toolkit.compiler.parent().parent().text()
                                   : replace_all(setting.value, "$ROOT", toolkit.root.text());
    // A preset cannot add to a list that may be empty, and the loader takes an empty entry for the current directory.
    (setting.name == "LD_LIBRARY_PATH" ? all.direct_build_environment : all.environment).push_back(setting);
  }
  return all;
}

Finding why_no_toolkit(const Inventory&, const Vendor& vendor) {
  return {Code::toolkit_missing, fmt::format("No {} {} toolkit was found.", vendor.title, vendor.product), "",
          fmt::format("Install it from {}", vendor.title)};
}

// The interfaces take plain functions, so each row gets its own.
template <std::size_t index>
const Backend& backend_of_row() {
  static const Row& row = table().at(index);
  static const Vendor vendor{
      .name = row.vendor,
      .title = row.title,
      .product = row.product,
      .find_toolkits =
          [](const Host& host, const ToolkitSearch& search) {
            return find_toolkits(row, backend_of_row<index>(), host, search);
          },
      .is_named_by = is_root_or_compiler,
      .imitations_of_cuda = [](const Host& host, const Toolkit& toolkit) { return imitations_of(row, host, toolkit); },
      .survey_gpus = [](const Host& host,
                        const Environment&) { return survey_gpus(row, *backend_of_row<index>().vendor, host); }};
  static const Backend backend{
      .name = row.backend,
      .id = row.backend,
      .vendor = &vendor,
      .kit_names = lowercase(row.product) + "*",
      .why_no_toolkit = why_no_toolkit,
      .path_hazards = {{":", PathHazard::toolkit, "PATH takes it for a separator"}},
      .settings = [](const Kit&, const Toolkit& toolkit) { return settings_of(row, toolkit); }};
  return backend;
}

}  // namespace

std::vector<const Backend*> backends() {
  const auto all = []<std::size_t... index>(std::index_sequence<index...>) {
    return std::vector{&backend_of_row<index>()...};
  };
  return all(std::make_index_sequence<std::tuple_size_v<Table>>());
}

}  // namespace kitprobe::others
