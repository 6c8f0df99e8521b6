#include "probe/config/config.h"
#include "presets/json.h"
#include "tests/unit/fake_host.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

using Source = Origin::Source;

ConfigLayer layer(const std::string& text, Source source) {
  return parse_config(FakeHost().host, text, posix("/p/kitprobe.json"), source);
}

// The config of a run with these flags and this kitprobe.json, after a setup with `recorded` flags under
// `earlier_file`.
Config merged(const std::string& flags, const std::string& file, const std::string& recorded = "{}",
              const std::string& earlier_file = "{}") {
  SetupRecord record{.request = merge_config({}, layer(earlier_file, Source::project_file), true, {}).request};
  record.request.remembered = layer(recorded, Source::record);
  return merge_config({.flags = layer(flags, Source::flag), .default_gpu_mode = GpuMode::require},
                      layer(file, Source::project_file), true, record);
}

Source source_of(const Config& config, Requirement requirement) {
  return config.wanted().origins.at(requirement).source;
}

}  // namespace

TEST_CASE("a flag beats the record, which beats the file until the file changes") {
  const std::string file = R"({"std": 17})";
  CHECK(source_of(merged(R"({"std": 23})", file, R"({"std": 20})", file), Requirement::standard) == Source::flag);
  CHECK(source_of(merged("{}", file, R"({"std": 20})", file), Requirement::standard) == Source::record);
  const Config changed = merged("{}", "{\n\n" + file.substr(1), R"({"std": 20, "arch": 80})");
  CHECK(changed.wanted().origins.at(Requirement::standard).text == "/p/kitprobe.json, line 3");
  CHECK(source_of(changed, Requirement::arch) == Source::record);
}

TEST_CASE("no CUDA turns the GPU mode off only over a weaker source") {
  const std::string none = R"({"cuda": "none"})";
  const std::string gpus = R"({"gpus": {"count": 8}})";
  CHECK(merged(none, gpus).wanted().gpu == GpuMode::off);
  CHECK(merged("{}", gpus, none, gpus).wanted().gpu == GpuMode::off);
  CHECK(merged("{}", gpus, none).wanted().gpu == GpuMode::automatic);
  CHECK(merged("{}", R"({"cuda": "none", "driver": 550})").wanted().gpu == GpuMode::automatic);
  CHECK(merged(none, R"({"gpu": "require"})").skips_required_gpu_proof);
  CHECK_FALSE(merged("{}", R"({"gpu": "require"})", none).wanted().wants_no_cuda());
  CHECK(code_of(stop_of([&] { merged(R"({"gpu": "require"})", none); })) == "usage");
}

TEST_CASE("in a list of kits, those with a toolkit answer for the hardware") {
  const Config config = merged("{}", R"({"driver": 550, "kits": [{"cuda": "none"}, {"cuda": 12}]})");
  CHECK((config.kit_requests.at(0).gpu == GpuMode::off && !config.kit_requests.at(0).driver));
  CHECK((config.kit_requests.at(1).gpu == GpuMode::require && config.kit_requests.at(1).driver));
}

}  // namespace kitprobe
