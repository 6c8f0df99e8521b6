#include <stdexcept>

#include "probe/pipeline/run.h"
#include "tests/unit/testing.h"

namespace kitprobe {

TEST_CASE("a fault of kitprobe's own fails the command, and the report says what it was") {
  Run run;
  CHECK_FALSE(run_catching_errors(run, [] { throw std::out_of_range("map::at"); }));
  const Report report = report_of("scan", run);
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].code == Code::internal_error);
  CHECK(report.findings[0].evidence == "map::at");
  CHECK(report.exit == Exit::broken);
}

}  // namespace kitprobe
