#include "probe/config/record.h"

#include "presets/json.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

const Json& marker_of(const Preset& preset) {
  return member(member(preset.body(), "vendor"), vendor_key);
}

// CUDA is recorded by its compiler.
std::string toolkit_key(const Backend& backend) {
  return backend.vendor == default_backend().vendor ? default_backend().compiler_name : "toolkit";
}

}  // namespace

SetupRecord record_of(const Kit& kit, const SetupRequest& request) {
  SetupRecord record{.kit = kit.name,
                     .id = id_of(kit),
                     .versions = versions_of(kit),
                     .backend = &backend_of(kit),
                     .toolkit = kit.toolkit ? kit.toolkit->search_path() : Path(),
                     .layer = kit.toolkit && kit.toolkit->layer ? kit.toolkit->layer->search_path() : Path(),
                     .target_dir = kit.cross_target_dir(),
                     .compiler = kit.compiler.cxx,
                     .launcher = kit.compiler.launcher,
                     .build_program = kit.build_program.path,
                     .libraries = map_to(kit.libraries, &Library::file),
                     .choices = {.standard = kit.standard, .generator = kit.generator},
                     .request = request};
  if (device_language(kit)) record.choices.architectures = kit.architectures;
  if (kit.compiler.cross) record.choices.target = kit.compiler.cross->target;
  return record;
}

Json to_json(const SetupRecord& record, const Path& project_dir) {
  Json marker{{"format", record_format},
              {"kit", record.kit},
              {"requirements", to_json(ConfigLayer{.requirements = record.request.remembered.requirements})}};
  const auto add = [&](const char* key, const Json& value) {
    if (!value.empty() && value != "") marker[key] = value;
  };
  add("options", to_json(ConfigLayer{.options = record.request.remembered.options}));
  add("search", map_to(record.request.search, &Path::text));
  add("parents", record.request.parents);
  add("ambient_toolchain", record.request.ambient_toolchain.text());
  add("config_digest", record.request.config_digest);
  add("id", record.id);
  add("versions", record.versions);
  add("backend", stored_id(*record.backend));
  add(toolkit_key(*record.backend).c_str(), record.toolkit.text());
  add("layer", record.layer.text());
  add("target_dir", record.target_dir);
  add("compiler", record.compiler.text());
  add("launcher", record.launcher.text());
  add("build_program", record.build_program.text());
  add("libraries", map_to(record.libraries, &Path::text));
  add("choices", to_json(ConfigLayer{.requirements = record.choices}));
  if (const auto& needs = record.request.needs)
    marker["needs"] = map_to(*needs, [&](const Need& need) { return to_json(need, project_dir); });
  return marker;
}

std::optional<SetupRecord> find_record(const Host& host, const PresetCatalog& catalog, std::string_view preset) {
  const Preset* named = catalog.find(PresetKind::configure, preset);
  if (named == nullptr || !named->is_ours()) return std::nullopt;
  const Preset* holder = catalog.find(PresetKind::configure, text_member(marker_of(*named), "kit"));
  if (holder == nullptr || !holder->is_ours()) return std::nullopt;

  const Json& marker = marker_of(*holder);
  const Backend* backend = backend_with_id(text_member(marker, "backend"));
  if (member(marker, "format") != record_format || backend == nullptr) {
    throw Stop({Code::file_invalid, fmt::format("The presets in {} were written by a newer kitprobe.", holder->file()),
                backend == nullptr ? "their back end is " + excerpt(text_member(marker, "backend"))
                                   : "their format is " + excerpt(compact_text(member(marker, "format"))),
                "Update kitprobe, or start again with `kitprobe setup --fresh`."});
  }
  const auto config = [&](std::string_view key) {
    const Json& value = member(marker, key);
    return value.is_null() ? ConfigLayer() : parse_config(host, value.dump(), holder->file(), Origin::Source::record);
  };
  const auto path = [&](const std::string& text) { return Path(text, catalog.dir.syntax()); };
  return SetupRecord{
      .kit = holder->name(),
      .id = text_member(marker, "id"),
      .versions = text_member(marker, "versions"),
      .backend = backend,
      .toolkit = path(text_member(marker, toolkit_key(*backend))),
      .layer = path(text_member(marker, "layer")),
      .target_dir = text_member(marker, "target_dir"),
      .compiler = path(text_member(marker, "compiler")),
      .launcher = path(text_member(marker, "launcher")),
      .build_program = path(text_member(marker, "build_program")),
      .libraries = map_to(texts_member(marker, "libraries"), path),
      .choices = config("choices").requirements,
      .request = {.remembered = {config("requirements").requirements, config("options").options},
                  .search = map_to(texts_member(marker, "search"), path),
                  .config_digest = text_member(marker, "config_digest"),
                  .parents = texts_member(marker, "parents"),
                  .ambient_toolchain = path(text_member(marker, "ambient_toolchain")),
                  .needs = marker.contains("needs") ? std::optional(parse_needs(host, marker.at("needs"), catalog.dir))
                                                    : std::nullopt}};
}

}  // namespace kitprobe
