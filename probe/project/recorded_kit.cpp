#include "probe/project/recorded_kit.h"

#include <utility>

#include "toolchains/host/lists.h"
#include "toolchains/kits/pins.h"

namespace kitprobe {

std::optional<Kit> recorded_kit(const Pairing& pairing, const Record& record, bool keeps_choices) {
  const Host& host = pairing.host;
  Inventory inventory = pairing.inventory;
  const Compiler* compiler = first_where(
      inventory.compilers, [&](const Compiler& one) { return meets(host, one, {.path = record.compiler}); });
  const Toolkit* toolkit = first_where(inventory.toolkits, [&](const Toolkit& one) {
    return !record.nvcc.empty() && same_file(host.files, one.nvcc, record.nvcc);
  });
  if (compiler == nullptr || (toolkit == nullptr && !record.nvcc.empty())) return std::nullopt;

  // Today's PATH and hints may favour other copies of the lesser parts.
  std::ranges::stable_partition(inventory.build_tools, [&](BuildTool& one) {
    if (!same_file(host.files, one.path, record.build_program)) return false;
    one.path = record.build_program;
    return true;
  });
  for (const Library& kept : pairing.inventory.libraries) {
    if (!has(record.libraries, kept.file)) continue;
    std::erase_if(inventory.libraries,
                  [&](const Library& other) { return other.kind == kept.kind && other.file != kept.file; });
  }
  Compiler as_named = *compiler;
  if (as_named.launcher.empty() && is_program(host.files, record.launcher)) as_named.launcher = record.launcher;
  if (as_named.cxx != record.compiler) as_named.other_names.push_back(std::exchange(as_named.cxx, record.compiler));

  const Requirements wanted = keeps_choices ? pairing.wanted.over(record.choices) : pairing.wanted;
  Kit kit = Pairing{host, inventory, wanted, pairing.project}.pair(toolkit ? std::optional(*toolkit) : std::nullopt,
                                                                   as_named);
  if (record.kit.starts_with(kit.name + "-"))
    kit.name = record.kit;  // with the suffix that parted it from its namesake
  return kit;
}

}  // namespace kitprobe
