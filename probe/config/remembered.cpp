#include "probe/config/remembered.h"

#include <utility>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

bool forget_option(ProjectOptions& options, const std::string& key) {
  if (key == "inherit") return std::exchange(options.inherit, {}).has_value();
  if (key == "build_dir") return std::exchange(options.build_dir, {}).has_value();
  if (key == "compiler_cache") return std::exchange(options.compiler_cache, {}).has_value();
  if (key == "clangd") return std::exchange(options.clangd, {}).has_value();
  return (key == "infer" || key == "no_infer") && std::exchange(options.infer, {}).has_value();
}

}  // namespace

Strings flags_of(const ConfigLayer& layer) {
  Strings flags;
  const auto add = [&](std::string_view flag, const std::string& value) {
    flags.push_back(fmt::format("{} {}", flag, shell_quote(value)));
  };
  for (const RequirementRow& row : requirement_table()) {
    if (row.value.is_set(layer.requirements))
      add(row.flag.name.empty() ? row.key : row.flag.name, join(row.value.texts(layer.requirements), ","));
  }
  const ProjectOptions& options = layer.options;
  for (const auto& [name, entry] : options.cache) add("-D", name + "=" + entry.value);
  for (const auto& [name, value] : options.environment) add("environment", name);  // the value may be a secret
  for (const std::string& parent : options.inherit.value_or(Strings())) add("--inherit", parent);
  if (options.build_dir) add("--build-dir", *options.build_dir);
  if (options.compiler_cache) add("--compiler-cache", *options.compiler_cache);
  if (options.clangd == true) flags.emplace_back("--clangd");
  if (options.infer == false) flags.emplace_back("--no-infer");
  return flags;
}

bool forget(SetupRequest& earlier, const std::string& name) {
  ConfigLayer& layer = earlier.remembered;
  std::size_t variables = layer.options.cache.erase(name) + layer.options.environment.erase(name);
  if (earlier.needs)
    variables +=
        std::erase_if(*earlier.needs, [&](const Need& need) { return need.option() && need.option()->name == name; });
  if (variables > 0) return false;

  const std::string key = replace_all(lowercase(name.substr(name.starts_with("--") ? 2 : 0)), "-", "_");
  for (const RequirementRow& row : requirement_table()) {
    if (row.key != key || !row.value.is_set(layer.requirements)) continue;
    row.assign(layer.requirements, {});
    return true;
  }
  if (forget_option(layer.options, key) || (key == "search" && !std::exchange(earlier.search, {}).empty()))
    return false;
  const Strings flags = flags_of(layer);
  throw Stop({Code::usage, fmt::format("No earlier setup remembers {}.", name),
              flags.empty() ? "" : "remembered: " + join(flags, " "),
              "Name a flag, as in `--forget arch`, or a variable. What kitprobe.json sets is changed there."});
}

}  // namespace kitprobe
