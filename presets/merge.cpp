#include "presets/merge.h"

#include "presets/json.h"
#include "presets/json_text.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr int schema_with_toolchain_file = 3;
constexpr int schema_with_include = 4;

bool lists(const Presets& presets, PresetKind kind, const std::string& name) {
  return std::ranges::any_of(presets, [&](const Preset& one) { return one.kind() == kind && one.name() == name; });
}

void refuse_taken_names(const PresetCatalog& catalog, const Presets& ours) {
  for (const Preset& theirs : catalog.presets) {
    if (theirs.is_ours() || !lists(ours, theirs.kind(), theirs.name())) continue;
    throw Stop({Code::preset_name_taken, fmt::format("A preset named \"{}\" exists already.", theirs.name()),
                fmt::format("in \"{}\" of {}", list_key(theirs.kind()), theirs.file()),
                "Rename that preset: CMake refuses every preset when two share a name."});
  }
}

// Stops if one of the user's presets refers to one of ours that would be removed. `root` is needed because the catalog
// has no package presets.
void refuse_orphans(const PresetCatalog& catalog, const Presets& ours, const Json& root) {
  const auto require = [&](const Json& user, PresetKind kind, const std::string& name) {
    const Preset* used = catalog.find(kind, name);
    if (used == nullptr || !used->is_ours() || lists(ours, kind, name)) return;
    throw Stop({Code::preset_in_use,
                fmt::format(R"(Your preset "{}" uses "{}", which would go.)", text_member(user, "name"), name),
                catalog.user_file().text(),
                ours.empty() ? "Change or remove your preset first."
                             : "Use the alias `kitprobe` instead, which always exists."});
  };
  for (const Preset& user : catalog.presets) {
    if (user.is_ours()) continue;
    for (const std::string& parent : user.parents()) require(user.body(), user.kind(), parent);
    require(user.body(), PresetKind::configure, text_member(user.body(), "configurePreset"));
    for (const Json& step : member(user.body(), "steps")) {
      for (const PresetKind kind : preset_kinds) {
        if (list_key(kind) == text_member(step, "type") + "Presets")
          require(user.body(), kind, text_member(step, "name"));
      }
    }
  }
  for (const Json& user : member(root, "packagePresets")) {
    require(user, PresetKind::configure, text_member(user, "configurePreset"));
  }
}

class Merger {
 public:
  explicit Merger(const PresetCatalog& catalog)
      : catalog_(catalog), file_(catalog.user_text.value_or("{\n  \"version\": 3\n}\n")) {
    if (!catalog.user_text) added_.emplace_back("file");
    for (const Preset& preset : catalog.presets) {
      if (!preset.is_ours()) continue;
      for (const std::string& part : texts_member(preset.body().at("vendor").at(vendor_key), "added"))
        add_once(added_, part);
    }
  }

  std::string put(const Presets& ours, bool project_uses_conan) {
    drop_recorded_includes_that_are_gone();
    // Conan updates the file only if it has a "vendor.conan" key, and then adds an "include", which needs schema 4.
    // Don't add the key while one of the user's includes is missing, since Conan would delete that include.
    if (project_uses_conan && vendor("conan") == nullptr && catalog_.missing_includes.empty()) {
      add_to_root("vendor", Json::object());
      file_.append(*root("vendor"), "conan", Json::object());
      add_once<std::string>(added_, "vendor.conan");
    }
    const auto kinds = map_to(ours, &Preset::kind);
    int least = vendor("conan") == nullptr ? schema_with_toolchain_file : schema_with_include;
    if (has(kinds, PresetKind::workflow)) {
      least = schema_with_workflows;
    } else {
      take_back_workflows(least);
    }
    if (file_.value_at(*root("version")) < least) raise_version(least);

    for (const PresetKind kind : preset_kinds) {
      if (has(kinds, kind)) add_to_root(list_key(kind), Json::array());
    }
    for (const PresetKind kind : preset_kinds) update_list(kind, ours);
    if (file_.text() == catalog_.user_text) return file_.text();  // don't rewrite the file only to record includes
    record_includes_of_parents(ours);
    update_list(PresetKind::configure, ours);
    return file_.text();
  }

  std::optional<std::string> remove_ours() {
    erase_all_that_is_ours();
    restore_version();
    const Span everything{.end = file_.text().size()};
    const bool is_bare = file_.root().items.size() == 1 && !file_.holds_comment(everything);
    return has(added_, "file") && is_bare ? std::nullopt : std::optional(file_.text());
  }

 private:
  const Span* root(std::string_view key) const { return file_.root().find(key); }
  const Span* vendor(std::string_view key) const { return root("vendor") ? root("vendor")->find(key) : nullptr; }

  void erase_all_that_is_ours() {
    for (const PresetKind kind : preset_kinds) update_list(kind, {});
    drop_recorded_includes_that_are_gone();
    const Span* includes = root("include");
    if (includes == nullptr || includes->items.empty()) erase_if_added(root("vendor"), "conan", "vendor.conan");
    for (const Span& part : std::vector(file_.root().items.rbegin(), file_.root().items.rend())) {
      erase_if_added(&file_.root(), part.key, part.key);
    }
  }

  // The file's content without anything that kitprobe added. It works on a copy with no comments, since a comment can
  // block a removal.
  Json users_content() const {
    PresetCatalog copy = catalog_;
    copy.user_text = compact_text(parse_json_object(catalog_.user_text.value_or("{}"), catalog_.user_file()));
    Merger bare(copy);
    bare.erase_all_that_is_ours();
    return bare.file_.value_at(bare.file_.root());
  }

  // Records the original schema version with a hash of the user's content. The version is restored only if that content
  // is unchanged, since anything added later may need the higher version.
  static std::string version_label(Json content, int version) {
    content["version"] = version;
    return fmt::format("version {} of {}", version, digest({compact_text(content)}, 8));
  }

  void raise_version(int version) {
    if (catalog_.user_text) {
      const Json content = users_content();
      added_.push_back(version_label(content, content.at("version")));
    }
    file_.replace(*root("version"), version);
  }

  void restore_version() {
    const Json content = file_.value_at(file_.root());
    for (int version = 1; version < schema_with_workflows; ++version) {  // it may have been raised twice
      if (has(added_, version_label(content, version))) file_.replace(*root("version"), version);
    }
  }

  // For a CMake that is too old for them. Only a file that holds nothing of the user's is sure to need no newer schema.
  void take_back_workflows(int least) {
    const std::string key = list_key(PresetKind::workflow);
    if (!has(added_, key)) return;
    update_list(PresetKind::workflow, {});
    erase_if_added(&file_.root(), key, key);
    if (root(key) != nullptr) return;
    if (has(added_, "file") && users_content().size() == 1) file_.replace(*root("version"), least);
    std::erase(added_, key);
  }

  void add_to_root(const std::string& key, const Json& empty) {
    if (root(key) != nullptr) return;
    file_.append(file_.root(), key, empty);
    add_once(added_, key);
  }

  void erase_if_added(const Span* object, const std::string& key, const std::string& label) {
    const Span* part = object == nullptr ? nullptr : object->find(key);
    if (part == nullptr || !has(added_, label) || !part->items.empty() || file_.holds_comment(*part)) return;
    file_.erase(*object, static_cast<std::size_t>(part - object->items.data()));
  }

  // Deleting a build directory also deletes Conan's presets, and CMake then rejects the whole file because of the
  // missing include.
  void drop_recorded_includes_that_are_gone() {
    for (std::size_t left = root("include") ? root("include")->items.size() : 0; left > 0; --left) {
      const Json include = file_.value_at(root("include")->items[left - 1]);
      if (!include.is_string() || !has(catalog_.missing_includes, include.get<std::string>())) continue;
      if (std::erase(added_, "include " + include.get<std::string>()) > 0) file_.erase(*root("include"), left - 1);
    }
  }

  // Records the only includes that kitprobe may remove later: those that Conan wrote, in a file that Conan created, and
  // that hold a parent of `ours`.
  void record_includes_of_parents(const Presets& ours) {
    for (const Preset& preset : has(added_, "vendor.conan") ? Presets() : ours) {
      for (const std::string& name : preset.parents()) {
        const Preset* parent = catalog_.find(preset.kind(), name);
        for (const auto& [spelling, file] : catalog_.conan_includes) {
          if (parent != nullptr && parent->file() == file) add_once(added_, "include " + spelling);
        }
      }
    }
  }

  void refuse_lost_comment(const Span& span, const std::string& name) const {
    if (!file_.holds_comment(span)) return;
    throw Stop({Code::comment_would_be_lost,
                fmt::format("The preset \"{}\" must be rewritten, and holds a comment.", name),
                fmt::format("{}, from line {}", catalog_.user_file(), file_.line_of(span)),
                "Move the comment out of that preset."});
  }

  // The alias preset also records what kitprobe added to the file, so that remove_ours() can undo it.
  Json body_of(const Preset& preset) const {
    Json body = preset.body();
    if (preset.kind() == PresetKind::configure && preset.name() == alias_name && !added_.empty()) {
      body["vendor"][vendor_key]["added"] = added_;
    }
    return body;
  }

  void update_list(PresetKind kind, const Presets& ours) {
    const std::string key = list_key(kind);
    Presets missing = filtered(ours, [&](const Preset& one) { return one.kind() == kind; });
    for (std::size_t left = root(key) ? root(key)->items.size() : 0; left > 0; --left) {
      const Span& span = root(key)->items[left - 1];
      const Preset old(kind, catalog_.user_file(), file_.value_at(span));
      if (!old.is_ours()) continue;
      const auto next = std::ranges::find(missing, old.name(), &Preset::name);
      if (next == missing.end()) {
        refuse_lost_comment(span, old.name());
        file_.erase(*root(key), left - 1);
        continue;
      }
      if (!same_value(old.body(), body_of(*next))) {
        refuse_lost_comment(span, old.name());
        file_.replace(span, body_of(*next));
      }
      missing.erase(next);
    }
    for (const Preset& preset : missing) file_.append(*root(key), "", body_of(preset));
  }

  const PresetCatalog& catalog_;
  JsonText file_;
  Strings added_;
};

}  // namespace

Findings edits_to_be_lost(const PresetCatalog& catalog) {
  Findings found;
  for (const Preset& preset : catalog.presets) {
    if (!preset.is_ours()) continue;
    const std::string written = text_member(preset.body().at("vendor").at(vendor_key), "digest");
    if (written.empty() || written == digest_of_preset(preset.body())) continue;
    Json edited = preset.body();
    edited["vendor"].erase(std::string(vendor_key));
    found.push_back({Code::preset_edited,
                     fmt::format("Your edit of kitprobe's preset \"{}\" is not kept.", preset.name()),
                     "it was " + compact_text(edited),
                     "Put options in kitprobe.json, or in a preset of your own that inherits `kitprobe`."});
  }
  return found;
}

std::optional<std::string> merge_presets(const PresetCatalog& catalog, const Presets& ours, bool project_uses_conan) {
  refuse_taken_names(catalog, ours);
  if (catalog.user_text) refuse_orphans(catalog, ours, parse_json_object(*catalog.user_text, catalog.user_file()));
  try {
    return ours.empty() ? Merger(catalog).remove_ours() : Merger(catalog).put(ours, project_uses_conan);
  } catch (const Json::type_error& error) {
    throw Stop({Code::path_unsupported, "A path or an option is not UTF-8 text, which a preset must be.", error.what(),
                "Rename the directory, or change the option."});
  }
}

}  // namespace kitprobe
