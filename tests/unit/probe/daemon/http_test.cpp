#include "probe/daemon/http.h"

#include "tests/unit/testing.h"

namespace kitprobe {

TEST_CASE("a query is split before it is decoded, and keeps plus signs and raw comparisons") {
  CHECK(decode_query("") == QueryParameters());
  CHECK(decode_query("cuda=>=12&std=c++17&&%61=%26%3d%FF&bare") ==
        QueryParameters{{"cuda", ">=12"}, {"std", "c++17"}, {"a", "&=\xff"}, {"bare", ""}});
}

TEST_CASE("a query with a broken escape is refused") {
  for (const char* query : {"a=%", "a=%4", "a=%4g", "%=1", "a=%%41"}) {
    CAPTURE(query);
    CHECK_FALSE(decode_query(query).has_value());
  }
}

}  // namespace kitprobe
