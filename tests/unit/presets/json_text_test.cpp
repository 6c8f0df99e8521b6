#include "presets/json_text.h"

#include <random>

#include "presets/json.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

Json parsed(const std::string& text) {
  return parse_json_object(text, posix("/p/file.json"));
}

std::string refusal_of(const std::string& text) {
  return stop_of([&] { parsed(text); }).value_or(Finding()).message;
}

// Writes valid JSON with odd spacing and comments between any two tokens. A seed gives one text on every machine.
class Scribbler {
 public:
  explicit Scribbler(unsigned seed) : random_(seed), newline_(seed % 3 == 0 ? "\r\n" : "\n") {}

  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string document() {
    text_ = below(8) == 0 ? "\xEF\xBB\xBF" : "";
    gap();
    container(true, 0);
    gap();
    return replace_all(text_, "\n", newline_);
  }

 private:
  void one_of(const Strings& pieces) { text_ += pieces[below(pieces.size())]; }

  void gap() {
    for (std::size_t left = below(3); left > 0; --left) {
      one_of({" ", "\t", "\n", "\n", "\n  ", "/**/", "/* ], \"x */", "/* a://b */", "/*\n*/", "/***/", "//\n",
              "// }, \"x\n", "// /* y  \n", "/// */\n"});
    }
  }

  void container(bool is_object, int depth) {
    text_ += is_object ? '{' : '[';
    gap();
    for (std::size_t index = 0, count = below(4); index < count; ++index) {
      if (index > 0) text_ += ',';
      gap();
      if (is_object) key(index);
      value(depth + 1);
      gap();
    }
    text_ += is_object ? '}' : ']';
  }

  void key(std::size_t index) {
    text_ += '"' + std::to_string(index);
    one_of({"\"", "//\"", R"(\":")", R"(\u00e9")"});
    gap();
    text_ += ':';
    gap();
  }

  void value(int depth) {
    if (depth < 3 && below(2) == 0) {
      container(below(2) == 0, depth);
    } else {
      one_of({"1", "-2.5e3", "true", "null", R"("")", R"("a//b")", R"("/*")", R"("\\")", R"("\"],")", R"("é\t")"});
    }
  }

  std::mt19937 random_;
  std::string newline_;
  std::string text_;
};

// Item numbers from the root down to an object or an array.
using Route = std::vector<std::size_t>;

const Span& span_at(const JsonText& file, const Route& route) {
  const Span* span = &file.root();
  for (const std::size_t index : route) span = &span->items.at(index);
  return *span;
}

Json::iterator item_of(Json& container, std::size_t index) {
  return std::next(container.begin(), static_cast<std::ptrdiff_t>(index));
}

Json& json_at(Json& root, const Route& route) {
  Json* json = &root;
  for (const std::size_t index : route) json = &*item_of(*json, index);
  return *json;
}

Route some_container(Scribbler& scribbler, Json root) {
  Route route;
  for (;;) {
    Json& container = json_at(root, route);
    if (container.empty()) return route;
    const std::size_t index = scribbler.below(container.size());
    if (!item_of(container, index)->is_structured() || scribbler.below(4) == 0) return route;
    route.push_back(index);
  }
}

// Makes one edit in the text, and the same in the value.
void edit_both(Scribbler& scribbler, JsonText& file, Json& model, const std::string& key) {
  const Route route = some_container(scribbler, model);
  Json& container = json_at(model, route);
  const Json value = scribbler.below(2) == 0 ? Json("x\t//") : Json{{"list", {1, 2}}, {"none", Json::object()}};
  const std::size_t choice = container.empty() ? 0 : scribbler.below(4);
  if (choice == 0) {
    file.append(span_at(file, route), key, value);
    (container.is_object() ? container[key] : container.emplace_back()) = value;
    return;
  }
  const std::size_t index = scribbler.below(container.size());
  if (choice == 1) {
    file.replace(span_at(file, route).items.at(index), value);
    *item_of(container, index) = value;
  } else {
    file.erase(span_at(file, route), index);
    container.erase(item_of(container, index));
  }
}

constexpr unsigned seeds = 500;

}  // namespace

TEST_CASE("appending and then erasing restores every byte, wherever the comments are") {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Scribbler scribbler(seed);
    const std::string original = scribbler.document();
    const Route route = some_container(scribbler, parsed(original));
    const std::size_t count = 1 + scribbler.below(3);
    JsonText grown(original);
    for (std::size_t index = 0; index < count; ++index) {
      grown.append(span_at(grown, route), "new" + std::to_string(index), {{"name", "a/b"}});
    }

    JsonText file(grown.text());  // as a later run reads it
    for (std::size_t left = count; left > 0; --left) {
      file.erase(span_at(file, route), span_at(file, route).items.size() - 1);
    }
    CAPTURE(seed, grown.text());
    REQUIRE(file.text() == original);
  }
}

TEST_CASE("any run of edits leaves valid JSON that holds just those changes") {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Scribbler scribbler(seed);
    JsonText file(scribbler.document());
    Json model = parsed(file.text());
    for (int step = 0; step < 4; ++step) {
      const std::string previous = file.text();
      CAPTURE(seed, previous);
      edit_both(scribbler, file, model, "new" + std::to_string(step));
      REQUIRE(compact_text(parsed(file.text())) == compact_text(model));
    }
  }
}

TEST_CASE("an empty list comes back in the shape that it had") {
  for (const std::string list : {"[]", "[ ]", "[\n  ]", "[\n\n  ]", "[\n]", "[ // none\n  ]"}) {
    const std::string original = "{\n  \"list\": " + list + "\n}\n";
    JsonText file(original);
    file.append(file.root().items[0], "", 1);
    file.erase(file.root().items[0], 0);
    CHECK(file.text() == original);
  }
}

TEST_CASE("a new value takes the file's indentation and line ends") {
  JsonText file("{\r\n\t\"a\": []\r\n}\r\n");
  file.append(*file.root().find("a"), "", {{"b", "\t"}});
  CHECK(file.text() == "{\r\n\t\"a\": [\r\n\t\t{\r\n\t\t\t\"b\": \"\\t\"\r\n\t\t}\r\n\t]\r\n}\r\n");
}

TEST_CASE("a comment stays beside its item when another is added or erased") {
  JsonText file("{\n  \"a\": 1, // first\n  \"b\": 2 // second\n}");
  file.append(file.root(), "c", 3);
  CHECK(file.text() == "{\n  \"a\": 1, // first\n  \"b\": 2, // second\n  \"c\": 3\n}");
  file.erase(file.root(), 1);
  CHECK(contains(file.text(), "\"a\": 1, // first\n"));
  CHECK(contains(file.text(), "// second\n"));
}

TEST_CASE("slashes in a string are no comment") {
  const JsonText file("{\"url\": [\"a://b/*\\\"\"],\n\n \"noted\": [1 /* one */]}");
  CHECK_FALSE(file.holds_comment(*file.root().find("url")));
  CHECK(file.holds_comment(*file.root().find("noted")));
  CHECK(file.line_of(*file.root().find("noted")) == 3);
}

TEST_CASE("a text that could be misread is refused with its fault") {
  CHECK(contains(refusal_of(R"({"a": 1,})"), "/p/file.json is not valid JSON"));
  CHECK(contains(refusal_of("{} /* open"), "not valid JSON"));
  CHECK(contains(refusal_of(""), "not valid JSON"));
  CHECK(contains(refusal_of("[]"), "does not hold a JSON object"));
  CHECK(contains(refusal_of(R"({"a": {"b": 1, "b": 2}})"), "\"b\" twice"));
  CHECK(contains(refusal_of(std::string("{\0}\0", 4)), "not UTF-8"));
  CHECK(contains(refusal_of("{\"a\":" + std::string(100'000, '[')), "nests deeper"));
  CHECK(refusal_of(R"({"a": {"b": 1}, "b": 2})").empty());
}

TEST_CASE("the order of keys does not tell two values apart, and that of items does") {
  CHECK(same_value(parsed(R"({"a": [{"x": 1, "y": 2}], "b": 1})"), parsed(R"({"b": 1, "a": [{"y": 2, "x": 1}]})")));
  CHECK_FALSE(same_value(parsed(R"({"a": [1, 2]})"), parsed(R"({"a": [2, 1]})")));
  CHECK_FALSE(same_value(parsed(R"({"a": 1})"), parsed(R"({"a": 1, "b": null})")));
}

}  // namespace kitprobe
