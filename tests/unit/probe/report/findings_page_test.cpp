#include <fstream>
#include <sstream>

#include "probe/report/formats.h"
#include "tests/unit/testing.h"

namespace kitprobe {

TEST_CASE("the manual's page of findings is what `kitprobe explain --all` prints") {
  std::ostringstream page;
  page << std::ifstream(KITPROBE_DOCS "/findings.md").rdbuf();
  CHECK(page.str() == page_of_all_findings());
}

}  // namespace kitprobe
