#include "probe/pipeline/matrix.h"

#include <set>

#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {
namespace {

// `--cuda` stands in place of a list of kits, so a job gets only those options of its entry that its row has. What was
// not asked for stays out, since the job's own GPUs decide the architectures.
Variables options_of(const Requirements& wanted) {
  Variables options;
  for (const RequirementRow& row : requirement_table()) {
    if (!row.is_about_kit() || !row.value.is_set(wanted)) continue;
    const std::string text = join(row.value.texts(wanted), ",");
    // An empty value would be taken for none, and let the list at the top of the file through.
    options[std::string(row.flag.name.substr(2))] = text.empty() ? "," : text;
  }
  return options;
}

Variables row_for(const Requirements& wanted, const Kit& kit) {
  Variables row = options_of(wanted);
  row["kit"] = kit.name;
  // `--cuda` refuses another vendor's toolkit, which only the kit's name can ask for.
  if (!kit.toolkit || kit.toolkit->is_cuda()) row["cuda"] = kit.toolkit ? kit.toolkit->root.text() : "none";
  row["compiler"] = kit.compiler.cxx.text();
  if (kit.toolkit) row["backend"] = backend_of(kit).name;  // the job's GPUs may suggest another
  if (kit.compiler.cross) row["target"] = kit.compiler.cross->target.text();
  // Never the mode of the job that lists the kits, which may well have no GPU.
  if (wanted.wants_no_cuda() || (kit.compiler.cross && wanted.gpu != GpuMode::require)) row["gpu"] = "off";
  return row;
}

}  // namespace

void Matrix::add(const Requirements& wanted, const std::vector<Kit>& kits) {
  std::set<Path> toolkits;
  const std::set<Variables> earlier(rows_.begin(), rows_.end());
  for (const Kit& kit : kits) {
    if (kit.is_rejected()) continue;
    const bool is_best = toolkits.insert(kit.toolkit ? kit.toolkit->root : Path()).second;
    if (!is_best && only_best_) continue;
    if (Variables row = row_for(wanted, kit); !earlier.contains(row)) rows_.push_back(std::move(row));
  }
}

std::vector<Variables> Matrix::rows() const {
  std::map<std::string, int> seen;
  return map_to(rows_, [&](Variables row) {
    const std::string kit = row.at("kit");
    const int count = ++seen[kit];
    row["name"] = count == 1 ? kit : fmt::format("{}-{}", kit, count);
    row.insert(shared_.begin(), shared_.end());
    return row;
  });
}

}  // namespace kitprobe
