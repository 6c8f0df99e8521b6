#include "probe/config/duration.h"

#include "tests/unit/testing.h"

namespace kitprobe {

TEST_CASE("a duration is a number and one unit") {
  CHECK(parse_duration("30s").value().count() == 30);
  CHECK(parse_duration("10m").value().count() == 600);
  CHECK(parse_duration("1.5h").value().count() == 5400);
  for (const char* text : {"", "s", "30", "-1s", "1d", "1ms", "1h30m", "1e3s", "infs", "nanh", "1 s"})
    CHECK_FALSE(parse_duration(text).has_value());
}

TEST_CASE("a duration's text has only the units that it needs") {
  CHECK(duration_text(0.9) == "0s");
  CHECK(duration_text(600) == "10m");
  CHECK(duration_text(3605.7) == "1h 5s");
}

}  // namespace kitprobe
