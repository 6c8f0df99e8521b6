// Rules that hold for any input, tried on seeded random ones. A seed gives the same input on every machine.

#include <random>

#include "presets/json.h"
#include "presets/macros.h"
#include "presets/merge.h"
#include "presets/toolchain_file.h"
#include "tests/unit/fake_host.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }
  bool flip() { return below(2) == 0; }
  std::string one_of(const Strings& choices) { return choices[below(choices.size())]; }

  // Uses few distinct numbers, so that equal parts are common.
  std::string version() {
    Strings parts(1 + below(3));
    for (std::string& part : parts) part = one_of({"0", "1", "2", "02", "10", "131"});
    return join(parts, ".");
  }

  std::string condition() {
    const std::string sign = one_of({"", "=", "==", "!=", "<", "<=", ">", ">="});
    return sign + version();
  }

  // Full of characters that are special to a shell, to CMake or to a preset.
  std::string awkward_text() {
    std::string text;
    for (std::size_t left = below(8); left > 0; --left) {
      text += one_of({"a", "n", "é", " ", "\t", "\n",   "'",     "\"", "\\", "$", "{",         "}",
                      ";", "#", "@", "*", "`",  "env{", "penv{", "~",  "(",  "&", "${dollar}", "${sourceDir}"});
    }
    return text;
  }

 private:
  std::mt19937 random_;
};

template <typename Property>
void for_seeds(unsigned count, Property property) {
  for (unsigned seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    property(dice);
  }
}

Version version_of(const std::string& text) {
  return Version::parse(text).value();
}

bool is_in(const Version& version, const std::string& range) {
  return VersionRange::parse(range).value().holds(version);
}

// A quoted argument by the rules of cmake-language(7). Nothing where it ends early or would expand a variable.
std::optional<std::string> as_cmake_reads(const std::string& argument) {
  if (argument.size() < 2 || argument.front() != '"' || argument.back() != '"') return std::nullopt;
  std::string text;
  for (std::size_t at = 1; at + 1 < argument.size(); ++at) {
    if (argument[at] == '"' || argument[at] == '$') return std::nullopt;
    if (argument[at] == '\\' && (++at + 1 == argument.size() || !contains("\\\"$", argument.substr(at, 1))))
      return std::nullopt;
    text += argument[at];
  }
  return text;
}

// A user's presets file, in one of the ways in which people and editors save it.
std::string users_file(Dice& dice) {
  Json root{{"version", 2 + dice.below(5)}};
  for (const PresetKind kind : preset_kinds) {
    if (dice.flip()) continue;
    Json& list = root[list_key(kind)] = Json::array();
    for (std::size_t left = dice.below(3); left > 0; --left)
      list.push_back({{"name", "mine" + std::to_string(left)}, {"description", dice.awkward_text()}});
  }
  if (dice.flip()) root["vendor"][dice.one_of({"ide", "conan"})] = Json::object();

  const std::string laid_out = root.dump(static_cast<int>(dice.below(5)) - 1);
  std::string text = dice.flip() ? "\xEF\xBB\xBF" : "";
  const std::string newline = dice.one_of({"\n", "\r\n"});
  for (const std::string_view line : lines_of(laid_out)) {
    text.append(line).append(dice.one_of({"", "", "", "", " ", " // ], \"", " /* } */"})).append(newline);
  }
  return text;
}

struct RandomProject : FakeHost {
  RandomProject() : FakeHost(Syntax::posix) {}

  PresetCatalog catalog() const { return load_catalog(host, host.working_dir); }

  Presets presets_of(const std::string& kit, const std::string& description) const {
    Presets ours;
    for (const PresetKind kind : preset_kinds) {
      for (const std::string& name : {kit, std::string(alias_name)}) {
        const Json body{{"name", name}, {"description", description}, {"vendor", {{vendor_key, {{"kit", kit}}}}}};
        ours.emplace_back(kind, host.path(user_presets_name), body);
      }
    }
    return ours;
  }

  Strings bodies_of_users_presets() const {
    const Presets theirs = catalog().with({}).presets;
    return map_to(theirs, [](const Preset& preset) { return compact_text(preset.body()); });
  }
};

}  // namespace

TEST_CASE("any version is below, at or above any bound, and each sign holds for its share of those") {
  for_seeds(500, [](Dice& dice) {
    const Version version = version_of(dice.version());
    const std::string bound = dice.version();
    const bool below = is_in(version, "<" + bound);
    const bool at = is_in(version, bound);
    const bool above = is_in(version, ">" + bound);
    REQUIRE(int{below} + int{at} + int{above} == 1);
    REQUIRE(is_in(version, "<=" + bound) == !above);
    REQUIRE(is_in(version, ">=" + bound) == !below);
    REQUIRE(is_in(version, "!=" + bound) == !at);
    REQUIRE(is_in(version, "==" + bound) == at);
    REQUIRE(below == (version < version_of(bound)));
    REQUIRE(is_in(version_of(bound + "." + version.text()), bound));
  });
}

TEST_CASE("a range holds where all its conditions do, in any order and spacing, and as it is recorded") {
  for_seeds(500, [](Dice& dice) {
    const Version version = version_of(dice.version());
    const std::string one = dice.condition();
    const std::string other = dice.condition();
    const bool in_both = is_in(version, one) && is_in(version, other);
    const std::string spaced = " " + join({other, one}, " , ");
    REQUIRE(is_in(version, join({one, other}, ",")) == in_both);
    REQUIRE(is_in(version, spaced) == in_both);
    REQUIRE(VersionRange::parse(spaced).value().text() == join({other, one}, ","));
  });
}

TEST_CASE("a range with no != has no gap") {
  for_seeds(500, [](Dice& dice) {
    std::array versions{version_of(dice.version()), version_of(dice.version()), version_of(dice.version())};
    std::ranges::sort(versions);
    const std::string range = replace_all(join({dice.condition(), dice.condition()}, ","), "!=", ">=");
    if (is_in(versions[0], range) && is_in(versions[2], range)) REQUIRE(is_in(versions[1], range));
  });
}

TEST_CASE("any words come back from shell_quote, even when they are quoted twice") {
  for_seeds(500, [](Dice& dice) {
    const Strings words{dice.awkward_text(), dice.awkward_text(), dice.awkward_text()};
    const std::string line = join(map_to(words, shell_quote), " ");
    REQUIRE(shell_words(line) == words);
    REQUIRE(shell_words(shell_quote(line)) == Strings{line});
    // shell_words expands nothing, so it would not notice these.
    if (words[0].find_first_of("$`*~;#&({") != std::string::npos) REQUIRE(line.starts_with('\''));
  });
}

TEST_CASE("any text comes back from cmake_quote") {
  for_seeds(500, [](Dice& dice) {
    const std::string text = dice.awkward_text();
    REQUIRE(as_cmake_reads(cmake_quote(text)) == text);
  });
}

TEST_CASE("any text comes back from escape_macros, also between macros, and an option is never refused") {
  const FakeHost machine(Syntax::posix);
  const Macros macros{.host = machine.host, .source_dir = posix("/src")};
  for_seeds(500, [&](Dice& dice) {
    const std::string text = dice.awkward_text();
    REQUIRE(macros.expand("${sourceDir}" + escape_macros(text) + "${sourceDir}") == "/src" + text + "/src");
    const std::string option = macros.expand(escape_option(text));
    if (!contains(text, "$penv{")) REQUIRE(option == replace_all(text, "${sourceDir}", "/src"));
  });
}

TEST_CASE("any run of merges keeps the user's presets, settles at once, and is undone to the byte") {
  for_seeds(100, [](Dice& dice) {
    RandomProject project;
    const std::string original = users_file(dice);
    CAPTURE(original);
    project.add_file(user_presets_name, original);
    const Strings theirs = project.bodies_of_users_presets();
    for (std::size_t left = 1 + dice.below(3); left > 0; --left) {
      const std::string kit = dice.one_of({"gcc8", "gcc12"});
      const Presets ours = project.presets_of(kit, dice.awkward_text());
      const bool with_conan = dice.flip();
      const std::string merged = merge_presets(project.catalog(), ours, with_conan).value();
      project.add_file(user_presets_name, merged);
      REQUIRE(project.bodies_of_users_presets() == theirs);
      REQUIRE(project.catalog().presets.size() == theirs.size() + ours.size());
      REQUIRE(merge_presets(project.catalog(), ours, with_conan) == merged);
    }
    REQUIRE(merge_presets(project.catalog(), {}, false).value() == original);
  });
}

}  // namespace kitprobe
