#include <fstream>

#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

// The code, severity and exit status of each row in the page's tables.
Strings documented_findings() {
  std::ifstream page(KITPROBE_DOCS "/findings.md");
  Strings rows;
  for (std::string line; std::getline(page, line);) {
    if (!line.starts_with("| `")) continue;
    const auto cells = split(line, "|` ");
    rows.push_back(join({std::string(cells.at(0)), std::string(cells.at(1)), std::string(cells.at(2))}, " "));
  }
  return rows;
}

}  // namespace

TEST_CASE("the page of findings lists every code in order, with its severity and exit status") {
  const std::vector codes{
#define KITPROBE_CODE(name, ...) Code::name,
#include "toolchains/findings/codes.def"
#undef KITPROBE_CODE
  };
  const Strings rows = documented_findings();
  for (std::size_t index = 0; index < codes.size(); ++index) {
    const Code code = codes[index];
    const Strings cells{std::string(name_of(code)), std::string(name_of(usual_severity(code))),
                        std::to_string(static_cast<int>(usual_exit(code)))};
    REQUIRE((index < rows.size() ? rows[index] : "no row") == join(cells, " "));
  }
  CHECK(rows.size() == codes.size());
}

}  // namespace kitprobe
