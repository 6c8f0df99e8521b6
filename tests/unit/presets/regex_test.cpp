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

TEST_CASE("what only Perl's dialect treats as special is plain text") {
  using Case = std::pair<const char*, const char*>;
  for (const auto& [expression, text] : {Case{"^a{2}$", "a{2}"},
                                         {R"(^\d$)", "d"},
                                         {R"(^[\d]+$)", R"(\d)"},
                                         {"^[[:alpha:]]$", ":]"},
                                         {"^[à-ü]+$", "é"}}) {
    CAPTURE(expression);
    CHECK(regex_finds(expression, text) == true);
  }
  CHECK(regex_finds("^b|a$", "a\nb") == false);
  CHECK_FALSE(regex_finds("(?i)a", "a").has_value());
}

TEST_CASE("an expression that CMake refuses gives no answer") {
  for (const char* expression : {"*", "a**", "a+?", "(a*)*", "(a|)+", "^*", "a)", "[]", "[b-a]", "[a-"}) {
    CAPTURE(expression);
    CHECK_FALSE(regex_finds(expression, "a").has_value());
  }
}

TEST_CASE("neither a long text nor nested repeats wear the matcher out, and past its limits it gives no answer") {
  CHECK(regex_finds("^(a|b)*$", std::string(200'000, 'a')) == true);
  CHECK_FALSE(regex_finds("^(a+)+b", std::string(1000, 'a')).has_value());
  CHECK_FALSE(regex_finds("^(a+)+b" + std::string(9000, 'c'), std::string(1000, 'a')).has_value());
  CHECK_FALSE(regex_finds(std::string(4000, '(') + std::string(4000, ')'), "a").has_value());
  CHECK_FALSE(regex_finds(std::string(10'001, 'a'), "a").has_value());
  CHECK_FALSE(regex_finds(std::string(1000, 'a') + "b", std::string(100'000, 'a')).has_value());
}

}  // namespace kitprobe
