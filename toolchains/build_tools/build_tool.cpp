#include "toolchains/build_tools/build_tool.h"

#include <array>
#include <tuple>

#include "toolchains/base/format.h"
#include "toolchains/base/parallel.h"
#include "toolchains/host/tool_query.h"
#include "toolchains/platforms/wrappers.h"

namespace kitprobe {
namespace {

struct KindRow {
  std::string_view name;
  std::string_view other_name;  // on some distributions
  std::string_view before_version;
};

constexpr std::array<KindRow, 3> kinds{{
    {"cmake", "cmake3", " version "},
    {"ninja", "ninja-build", ""},
    {"make", "gmake", "GNU Make "},
}};

constexpr std::array generator_names{"Ninja",
                                     "Ninja Multi-Config",
                                     "Unix Makefiles",
                                     "Visual Studio",
                                     "Visual Studio 15 2017",
                                     "Visual Studio 16 2019",
                                     "Visual Studio 17 2022",
                                     "Visual Studio 18 2026"};

const KindRow& row_of(ToolKind kind) {
  return kinds.at(static_cast<std::size_t>(kind));
}

// Resolves links, unless the target has another name: it may dispatch on the name it is called by, as snap does.
std::optional<Path> real_tool(const Host& host, ToolKind kind, const Path& program) {
  const auto unwrapped = unwrap(host, as_program(program));
  if (!unwrapped) return std::nullopt;
  const Path real = resolve(host.files, unwrapped->program);
  return contains(real.name(), row_of(kind).name) ? real : unwrapped->program;
}

void add_tools(const Host& host, ToolKind kind, Places programs, const Places& dirs, std::vector<BuildTool>& tools) {
  const KindRow& row = row_of(kind);
  for (const Place& dir : dirs) {
    programs.push_back({dir.path / row.name, dir.provenance});
    programs.push_back({dir.path / row.other_name, dir.provenance});
  }
  const auto on_path = host.find_on_path(row.name);
  const auto default_tool = on_path ? real_tool(host, kind, *on_path) : std::nullopt;
  for (const Place& program : programs) {
    if (const auto path = real_tool(host, kind, program.path))
      add_or_merge(tools, {kind, *path, *path == default_tool, program.provenance}, &BuildTool::path);
  }
}

// Takes the version from the name of CMake's module directory, such as share/cmake-3.25.
Version cmake_version_from_files(const Files& files, const Path& cmake) {
  Version newest;
  for (const Path& modules : glob(files, cmake.parent().parent(), "share/cmake-*/Modules/CMake.cmake")) {
    newest =
        std::max(newest, Version::parse(after(modules.parent().parent().name(), "-").value_or("")).value_or(Version()));
  }
  return version_in_program(files, cmake, newest);
}

void identify(const Host& host, BuildTool& tool) {
  const ToolQuery query{.program = tool.path, .arguments = {"--version"}};
  const Outcome answer = query_tool(host, query);
  if (answer.ending == Ending::refused) {
    tool.version = tool.kind == ToolKind::cmake ? cmake_version_from_files(host.files, tool.path) : Version();
    return;
  }
  const KindRow& row = row_of(tool.kind);
  if (answer.succeeded()) tool.version = Version::parse_start(after(answer.out, row.before_version).value_or(""));
  if (tool.version) return;
  tool.problem = {Code::tool_broken, fmt::format("{} does not answer as {}.", tool.path, row.name),
                  describe_outcome(query, answer), "Reinstall it, or remove it."};
}

}  // namespace

std::string_view name_of(ToolKind kind) {
  return row_of(kind).name;
}

std::string_view name_of(Generator generator) {
  return generator_names.at(static_cast<std::size_t>(generator));
}

std::optional<Generator> parse_generator(std::string_view name) {
  const std::string wanted = lowercase(trim(name));
  for (std::size_t index = 0; index < generator_names.size(); ++index) {
    if (wanted == lowercase(generator_names.at(index))) return static_cast<Generator>(index);
  }
  return wanted == "make" ? std::optional(Generator::make) : std::nullopt;
}

ToolKind tool_of(Generator generator) {
  return generator == Generator::make ? ToolKind::make : ToolKind::ninja;
}

std::vector<BuildTool> detect_build_tools(const Host& host, const Places& dirs, const Paths& pinned_cmakes) {
  std::vector<BuildTool> tools;
  add_tools(host, ToolKind::cmake, pinned_places(pinned_cmakes), dirs, tools);
  add_tools(host, ToolKind::ninja, {}, dirs, tools);
  if (!host.is_windows()) add_tools(host, ToolKind::make, {}, dirs, tools);
  in_parallel(tools.size(), host.jobs, [&](std::size_t i) { identify(host, tools[i]); });
  std::ranges::sort(tools, [](const BuildTool& a, const BuildTool& b) {
    return std::tie(a.kind, a.provenance.priority, b.version, a.path) <
           std::tie(b.kind, b.provenance.priority, a.version, b.path);
  });
  return tools;
}

bool is_named_by(const Host& host, const BuildTool& tool, const Path& path) {
  return real_tool(host, tool.kind, path) == tool.path;
}

}  // namespace kitprobe
