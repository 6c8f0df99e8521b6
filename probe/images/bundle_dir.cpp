#include "probe/images/bundle_dir.h"

#include "presets/json.h"
#include "presets/user_files.h"
#include "probe/system/disk.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/libraries/detect.h"

namespace kitprobe {
namespace {

constexpr int bundle_format = 1;
constexpr std::size_t longest_program = std::size_t{1} << 30U;

std::string system_of(const Target& target) {
  if (target.libc == Libc::msvc) return "windows-" + target.processor;
  return (target.libc == Libc::macos ? "macos-" : "linux-") + target.processor;
}

// The manifest has its own checksum, since one that lost a program would silently prove less.
std::string checksum_of(Json manifest) {
  manifest.erase("checksum");
  return digest({compact_text(manifest)});
}

[[noreturn]] void refuse(const Path& dir, const std::string& evidence) {
  throw Stop({Code::bundle_damaged, fmt::format("The bundle in {} is damaged.", dir), evidence,
              "Copy all of it again, or rebuild it with `kitprobe bundle`."});
}

[[noreturn]] void refuse_as_newer(const Path& dir, const Json& manifest) {
  throw Stop({Code::file_invalid, fmt::format("The bundle in {} was made by a newer kitprobe.", dir),
              "it was made by " + text_member(manifest, "kitprobe"), "Update kitprobe."});
}

bool is_plain_name(const std::string& name) {
  return !name.empty() && !name.starts_with('.') && name.find_first_of("/\\:") == std::string::npos;
}

Json read_manifest(const Host& host, const Path& dir) {
  const auto text = read_user_file(host.files, dir / bundle_manifest_name);
  if (!text)
    throw Stop({Code::bundle_damaged, fmt::format("{} holds no bundle.", dir),
                fmt::format("it has no {}", bundle_manifest_name),
                "Name a directory that `kitprobe bundle -o` wrote."});
  Json manifest;
  try {
    manifest = parse_json_object(*text, dir / bundle_manifest_name);
  } catch (const Stop& stop) {
    refuse(dir, stop.finding().message);
  }
  // Check the format first, since a later one may compute the checksum differently.
  if (const Json& format = member(manifest, "format"); format.is_number_integer() && format > bundle_format)
    refuse_as_newer(dir, manifest);
  if (text_member(manifest, "checksum") != checksum_of(manifest))
    refuse(dir, fmt::format("{} differs from its checksum", bundle_manifest_name));
  return manifest;
}

}  // namespace

void require_room_for_bundle(const Files& files, const Path& dir) {
  const bool is_empty = !exists(files, dir) || (is_directory(files, dir) && files.list(dir).empty());
  // If bin/ is a link, the programs would be written into some other directory.
  if (is_empty || (exists(files, dir / bundle_manifest_name) && !is_link(dir / "bin"))) return;
  throw Stop(
      {Code::usage, fmt::format("{} holds something other than a bundle.", dir), "", "Name a new or empty directory."});
}

void write_bundle(const Host& host, const Bundle& bundle) {
  const BundleFacts& facts = bundle.facts;
  const Path bin = facts.dir / "bin";
  require_room_for_bundle(host.files, facts.dir);
  const Json earlier =
      Json::parse(read_text(host.files, facts.dir / bundle_manifest_name).value_or(""), nullptr, false);
  for (const auto& entry : member(earlier, "files").items()) {
    if (is_plain_name(entry.key())) remove_if_file(bin / entry.key());
  }

  Json manifest{{"format", bundle_format},
                {"kitprobe", KITPROBE_VERSION},
                {"system", system_of(facts.target)},
                {"kit", facts.kit},
                {"versions", facts.versions},
                {"cuda", facts.cuda.text()},
                {"architectures", map_to(facts.architectures, &Architecture::text)},
                {"level", facts.level == Level::full ? "full" : "quick"},
                {"programs", bundle.programs}};
  if (facts.backend != nullptr && !stored_id(*facts.backend).empty()) manifest["backend"] = facts.backend->id;
  if (facts.target.libc == Libc::musl) manifest["libc"] = name_of(Libc::musl);
  if (!facts.float_flags.empty()) manifest["float_flags"] = facts.float_flags;
  for (const auto& [name, bytes] : bundle.files) manifest["files"][name] = digest({bytes});
  manifest["checksum"] = checksum_of(manifest);
  // Write the manifest first. An interrupted run then leaves a damaged bundle, which the next run may replace.
  make_directories(facts.dir);
  write_file(facts.dir / bundle_manifest_name, indented_text(manifest) + "\n");
  make_directories(bin);
  for (const auto& [name, bytes] : bundle.files) {
    write_file(bin / name, bytes);
    make_executable(bin / name);
  }
}

Bundle read_bundle(const Host& host, const Path& dir) {
  const Json manifest = read_manifest(host, dir);
  Target target{host.processor, libc_of(host)};
  if (const std::string system = text_member(manifest, "system"); system != system_of(target)) {
    throw Stop({Code::bundle_damaged, fmt::format("The bundle in {} is for {}.", dir, system),
                "this machine is " + system_of(target), "Run it on such a machine, or make one for this kind."});
  }
  if (system_of(target).starts_with("linux-"))
    target.libc = member(manifest, "libc") == "musl" ? Libc::musl : Libc::glibc;
  Bundle bundle{.facts = {.dir = dir,
                          .kit = text_member(manifest, "kit"),
                          .versions = text_member(manifest, "versions"),
                          .cuda = Version::parse(text_member(manifest, "cuda")).value_or(Version()),
                          .level = member(manifest, "level") == "full" ? Level::full : Level::quick,
                          .float_flags = texts_member(manifest, "float_flags"),
                          .target = target},
                .programs = texts_member(manifest, "programs")};
  if (const std::string id = text_member(manifest, "backend"); !id.empty() || !bundle.facts.cuda.empty()) {
    bundle.facts.backend = backend_with_id(id);
    if (bundle.facts.backend == nullptr) refuse_as_newer(dir, manifest);
  }
  for (const std::string& text : texts_member(manifest, "architectures")) {
    if (const auto architecture = Architecture::parse(text)) bundle.facts.architectures.push_back(*architecture);
  }
  for (const auto& [name, checksum] : member(manifest, "files").items()) {
    auto bytes = is_plain_name(name) ? host.files.read(dir / "bin" / name, 0, longest_program) : std::nullopt;
    if (!bytes) refuse(dir, fmt::format("bin/{} is missing", name));
    if (checksum != digest({*bytes})) refuse(dir, fmt::format("bin/{} differs from its checksum", name));
    bundle.files[name] = std::move(*bytes);
  }
  const auto is_there = [&](const std::string& name) { return bundle.files.contains(name); };
  if (bundle.programs.empty() || !std::ranges::all_of(bundle.programs, is_there))
    refuse(dir, "its list of programs is not that of its files");
  return bundle;
}

// Parses `facts.versions`, which versions_of() wrote.
BuiltWith built_with(const BundleFacts& facts) {
  BuiltWith built{
      .architectures = facts.architectures, .toolkit = facts.cuda, .backend = facts.backend, .target = facts.target};
  auto& libraries = built.libraries.emplace();
  for (const std::string_view part : split(facts.versions, ",")) {
    const std::string name = lowercase(before(trim(part), " "));
    const Version version = Version::parse(after(trim(part), " ").value_or("")).value_or(Version());
    for (const Family family : all_families) {
      if (name == name_of(family) || name == "apple" + std::string(name_of(family))) built.compiler = {family, version};
    }
    if (find_library_kind(name) != nullptr) libraries[name] = version;
    if (name.starts_with("c++")) built.standards.push_back(name.substr(3));
    built.generator = trim(part);  // the last
  }
  return built;
}

}  // namespace kitprobe
