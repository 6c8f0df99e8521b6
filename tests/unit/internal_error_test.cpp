#include <stdexcept>

#include "probe/commands/commands.h"
#include "tests/unit/testing.h"

namespace kitprobe {

TEST_CASE("a fault of kitprobe's own fails the command, and the report says what it was") {
  Report report;
  run_reporting_faults(report, [] { throw std::out_of_range("map::at"); });
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].code == Code::internal_error);
  CHECK(report.findings[0].evidence == "map::at");
  CHECK(report.exit == Exit::broken);
}

}  // namespace kitprobe
