// What no file of this machine tells about CUDA's releases: which has which nvcc, since the toolkits of conda, wheels
// and distributions have no version.json, and what one is like before it is installed.
#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/lists.h"

namespace kitprobe::nvidia {
namespace {

// nvcc's third number in each update of a release, from update 0 on, as NVIDIA's package cuda-toolkit on PyPI pins it.
// That pins the compiler of 12.5.0 for 12.5.1 too, whose installer has 12.5.82.
struct CompilersOfRelease {
  int major;
  int minor;
  std::array<int, 4> builds;
};

constexpr auto known_releases = std::to_array<CompilersOfRelease>({
    {11, 8, {89}},
    {12, 0, {76, 140}},
    {12, 1, {66, 105}},
    {12, 2, {91, 128, 140}},
    {12, 3, {52, 103, 107}},
    {12, 4, {99, 131}},
    {12, 5, {40, 82}},
    {12, 6, {20, 68, 77, 85}},
    {12, 8, {61, 93, 93}},
    {12, 9, {41, 86, 86}},
    {13, 0, {48, 88, 88, 88}},
    {13, 1, {80, 115, 115}},
    {13, 2, {51, 78, 86}},
    {13, 3, {33, 73}},
    {13, 4, {0, 59, 92, 92}},
    {13, 5, {37, 79}},
});

// From each release's crt/host_config.h. A row holds until the next one.
HostLimits limits_of(const Version& release) {
  struct Row {
    Version from;
    int newest_gcc, newest_clang, oldest_msc, newest_msc;
  };
  static const std::vector<Row> rows{
      {{12, 0}, 12, 14, 1910, 1939}, {{12, 1}, 12, 15, 1910, 1939}, {{12, 2}, 12, 16, 1910, 1939},
      {{12, 4}, 13, 17, 1910, 1949}, {{12, 6}, 13, 18, 1910, 1949}, {{12, 8}, 14, 19, 1910, 1949},
      {{13, 0}, 15, 20, 1920, 1949}, {{13, 1}, 15, 21, 1920, 1949}, {{13, 2}, 15, 21, 1920, 1959},
      {{13, 4}, 16, 22, 1920, 1959},
  };
  const Row row = filtered(rows, [&](const Row& one) { return one.from <= release; }).back();
  HostLimits limits{.newest_gcc = row.newest_gcc,
                    .newest_clang = row.newest_clang,
                    .refuses_libcxx = true,
                    .oldest_msc = row.oldest_msc,
                    .newest_msc = row.newest_msc};
  if (release < Version{13}) limits.math_clashes[{2, 41}] = "cospi";
  if (release < Version{13, 2}) limits.math_clashes[{2, 42}] = "rsqrt";
  return limits;
}

// From each release's `nvcc --help`.
struct ArchitectureSpan {
  std::string_view names;
  Version first;  // empty if it is older than CUDA 12
  Version removed_in;
};

const std::vector<ArchitectureSpan>& architecture_spans() {
  static const std::vector<ArchitectureSpan> spans{{"50 52 53 60 61 62 70 72", {}, {13, 0}},
                                                   {"75 80 86 87 89 90 90a"},
                                                   {"100 100a 120 120a", {12, 8}},
                                                   {"101 101a", {12, 8}, {13, 0}},
                                                   {"101f", {12, 9}, {13, 0}},
                                                   {"100f 103 103a 103f 120f 121 121a 121f", {12, 9}},
                                                   {"88 110 110a 110f", {13, 0}},
                                                   {"107 107a 107f", {13, 4}}};
  return spans;
}

Toolkit described_by_tables(const Version& compiler, const Version& package) {
  ToolkitFacts facts{.version = compiler, .standards = {11, 14, 17, 20}};
  if (compiler >= Version{13, 3}) facts.standards.push_back(23);
  for (const auto& [names, first, removed_in] : architecture_spans()) {
    if (compiler < first || (!removed_in.empty() && compiler >= removed_in)) continue;
    for (const std::string_view name : split(names, " "))
      facts.architectures.push_back(Architecture::parse(name).value_or(Architecture()));
  }
  std::ranges::sort(facts.architectures);
  return {.backend = &backend(),
          .product = "CUDA",
          .package_version = package,
          .limits = limits_of(compiler),
          .facts = facts};
}

}  // namespace

std::vector<Toolkit> released_toolkits(Repository repository, const std::vector<Version>& later) {
  // conda-forge has no nvcc of CUDA 11, and the wheels of CUDA 12 have only its ptxas.
  const int oldest_major = repository == Repository::conda_forge ? 12 : 13;
  std::vector<Toolkit> toolkits;
  for (const auto& [major, minor, builds] : known_releases) {
    for (int update = 0; const int build : builds) {
      if (build != 0 && major >= oldest_major)
        toolkits.push_back(described_by_tables({major, minor, build}, {major, minor, update}));
      ++update;
    }
  }
  std::vector<Version> sorted = later;
  std::ranges::sort(sorted);
  for (const Version& version : sorted) {
    if (version > toolkits.back().version()) toolkits.push_back(described_by_tables(version, {}));
  }
  std::ranges::reverse(toolkits);
  return toolkits;
}

Version first_release_for(const Architecture& architecture) {
  const ArchitectureSpan* span = first_where(architecture_spans(), [&](const ArchitectureSpan& one) {
    return has(split(one.names, " "), architecture.name());
  });
  return span == nullptr ? Version() : span->first;
}

std::vector<Version> releases_with_compiler(const Version& compiler) {
  std::vector<Version> releases;
  for (const auto& [major, minor, builds] : known_releases) {
    for (int update = 0; const int build : builds) {
      if (build != 0 && compiler == Version{major, minor, build}) releases.push_back({major, minor, update});
      ++update;
    }
  }
  return releases;
}

}  // namespace kitprobe::nvidia
