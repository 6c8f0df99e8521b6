#include "presets/regex.h"

#include "tests/unit/testing.h"

namespace kitprobe {

TEST_CASE("an expression has repeats, alternatives, anchors and ranges") {
  using Case = std::pair<const char*, const char*>;
  for (const auto& [expression, text] : {Case{"", ""},
                                         {"b", "abc"},
                                         {"^a*$", ""},
                                         {"^(ab)+$", "abab"},
                                         {"^ab?c$", "ac"},
                                         {"^(x|y|)z$", "z"},
                                         {"x|^a", "ab"},
                                         {"^[a-c-]+$", "b-c"},
                                         {"^[^-a]$", "b"},
                                         {"^.$", "\n"},
                                         {"^(a|bc)*d", "abcad"}}) {
    CAPTURE(expression);
    CHECK(regex_finds(expression, text) == true);
  }
  for (const auto& [expression, text] :
       {Case{"a", ""}, {"^(ab)+$", "aba"}, {"^a+$", ""}, {"^ab?c$", "abbc"}, {"a^b", "ab"}, {"[a-c]", "d-"}}) {
    CAPTURE(expression);
    CHECK(regex_finds(expression, text) == false);
  }
}

TEST_CASE("an expression that CMake refuses gives no answer") {
  for (const char* expression : {"*", "a**", "a+?", "(a*)*", "(a|)+", "^*", "a)", "[]", "[b-a]", "[a-"}) {
    CAPTURE(expression);
    CHECK_FALSE(regex_finds(expression, "a").has_value());
  }
}

TEST_CASE("neither a long text nor nested repeats wear the matcher out, and past its limits it gives no answer") {
  CHECK(regex_finds("^(a|b)*$", std::string(200'000, 'a')) == true);
  CHECK(regex_finds("^(a+)+b", std::string(1000, 'a')) == false);
  CHECK_FALSE(regex_finds(std::string(4000, '(') + std::string(4000, ')'), "a").has_value());
  CHECK_FALSE(regex_finds(std::string(10'001, 'a'), "a").has_value());
  CHECK_FALSE(regex_finds(std::string(1000, 'a'), std::string(100'000, 'a')).has_value());
}

}  // namespace kitprobe
