#include "probe/report/kit_grid.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// A toolkit or a compiler, under its part of a kit's name.
struct Heading {
  Path install;
  std::string name;
  Version version;
  std::size_t number = 0;                        // in the order of first appearance
  std::map<std::size_t, const KitReport*> kits;  // of a row, by the number of each column
};

// The rows or the columns.
struct Axis {
  std::vector<Heading> headings;
  std::map<Path, std::size_t> numbers;

  Heading& at(const Path& install, const std::function<Heading()>& make) {
    const auto [entry, is_new] = numbers.try_emplace(install, headings.size());
    if (is_new) headings.emplace_back(make()).number = entry->second;
    return headings[entry->second];
  }
};

Heading column_of(const Kit& kit) {
  const std::string name = toolkit_name(kit);
  return kit.toolkit ? Heading{kit.toolkit->root, name, kit.toolkit->version()} : Heading{{}, name};
}

Heading row_of(const Kit& kit) {
  const auto& facts = kit.compiler.facts;
  return {kit.compiler.cxx, compiler_name(kit), facts ? facts->version : Version()};
}

// Newest first within a family. Two installs of one name get a number each, and a line that says where they are.
void arrange(std::vector<Heading>& headings, Strings& notes) {
  std::ranges::stable_sort(headings, std::greater(), [](const Heading& one) {
    return std::pair(one.name.substr(0, one.name.find_first_of("0123456789")), one.version);
  });
  const Strings names = map_to(headings, &Heading::name);
  std::map<std::string, int> seen;
  for (Heading& one : headings) {
    if (std::ranges::count(names, one.name) == 1) continue;
    one.name += fmt::format("({})", ++seen[one.name]);
    notes.push_back(fmt::format("{} is {}", one.name, one.install));
  }
}

// What keeps kits from working, numbered in the order in which the table shows it.
using Reasons = std::vector<Finding>;

std::string cell_of(const KitReport& entry, bool is_best, Reasons& reasons) {
  const Finding* cause = first_error(entry.findings);
  if (cause == nullptr)
    cause = first_where(entry.findings, [](const Finding& one) { return one.severity == Severity::warning; });
  std::string word = is_best ? "best" : "ok";
  if (entry.verdict == Verdict::rejected) word = "no";
  if (cause == nullptr) return word;
  auto known = std::ranges::find(reasons, cause->code, &Finding::code);
  if (known == reasons.end()) known = reasons.insert(known, *cause);
  return fmt::format("{}[{}]", word, known - reasons.begin() + 1);
}

std::string table_line(const Strings& cells, const std::vector<std::size_t>& widths) {
  std::string line;
  for (std::size_t at = 0; at < cells.size(); ++at)
    line.append(cells[at]).append(widths[at] - cells[at].size() + 2, ' ');
  return line.substr(0, line.find_last_not_of(' ') + 1);
}

}  // namespace

void add_kit_grid(Lines& lines, const std::vector<KitReport>& kits) {
  if (kits.empty()) return;
  Axis by_toolkit;
  Axis by_compiler;
  for (const KitReport& entry : kits) {
    const Kit& kit = *entry.kit;
    const Heading& column = by_toolkit.at(kit.toolkit ? kit.toolkit->root : Path(), [&] { return column_of(kit); });
    by_compiler.at(kit.compiler.cxx, [&] { return row_of(kit); }).kits[column.number] = &entry;
  }
  std::vector<Heading>& columns = by_toolkit.headings;
  std::vector<Heading>& rows = by_compiler.headings;
  Strings notes;
  arrange(columns, notes);
  arrange(rows, notes);

  std::vector<Strings> table{{""}};
  append(table[0], map_to(columns, &Heading::name));
  Reasons reasons;
  for (const Heading& row : rows) {
    Strings& cells = table.emplace_back(Strings{row.name});
    for (const Heading& column : columns) {
      const KitReport* entry = row.kits.at(column.number);
      cells.push_back(cell_of(*entry, entry == kits.data(), reasons));
    }
  }
  std::vector<std::size_t> widths(table[0].size());
  for (const Strings& cells : table) {
    for (std::size_t at = 0; at < cells.size(); ++at) widths[at] = std::max(widths[at], cells[at].size());
  }
  for (const Strings& cells : table) lines.row(Mark::none, {table_line(cells, widths)});

  for (std::size_t at = 0; at < reasons.size(); ++at)
    lines.row(Mark::plain,
              {fmt::format("[{}] {}, for example: {}", at + 1, name_of(reasons[at].code), reasons[at].message)});
  for (const std::string& note : notes) lines.row(Mark::plain, {note});
  if (kits.front().verdict == Verdict::rejected) return;
  lines.row(
      Mark::plain,
      {fmt::format("The best is {}. Nothing was built: `kitprobe setup` tests it, and -v lists the others by name.",
                   kits.front().name)});
}

}  // namespace kitprobe
