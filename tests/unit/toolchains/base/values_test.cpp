#include <atomic>
#include <stdexcept>

#include "tests/unit/testing.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/parallel.h"
#include "toolchains/host/environment.h"
#include "toolchains/model/architecture.h"

namespace kitprobe {
namespace {

bool holds(std::string_view range, const Version& version) {
  return VersionRange::parse(range).value().holds(version);
}

Architecture architecture(std::string_view text) {
  return Architecture::parse(text).value();
}

TEST_CASE("a version has up to eight parts") {
  CHECK(Version::parse("1.2.3.4.5.6.7.8").value().first(2).text() == "1.2");
  CHECK_FALSE(Version::parse("1.2.3.4.5.6.7.8.9"));
}

TEST_CASE("Versions compare as numbers, with missing parts as zero") {
  CHECK(Version{12, 10} > Version{12, 9});
  CHECK(Version{12, 4} == Version{12, 4, 0});
  CHECK(Version::from_cuda_number(12040).text() == "12.4");
  CHECK(Version::parse_start("3.28.0-rc1") == Version{3, 28, 0});
  CHECK(Version::parse_start("1.11.1.git.kitware") == Version{1, 11, 1});
}

TEST_CASE("Text that is not a version or a range is refused") {
  for (const char* text : {"", "12.", ".4", "12..4", "12.-4", "twelve", "12.4 x", "99999999999", ">=", "=>12"}) {
    CAPTURE(text);
    CHECK_FALSE(Version::parse(text));
    CHECK_FALSE(VersionRange::parse(text));
  }
}

TEST_CASE("A bound speaks only of the parts that it names") {
  CHECK(holds("12.4", {12, 4, 131}));
  CHECK(holds("<=12.4", {12, 4, 131}));
  CHECK(holds(">=12.4, <13", {12, 9}));
  CHECK_FALSE(holds(">12.4", {12, 4, 131}));
  CHECK_FALSE(holds(">=12.4,<13", {13, 0, 88}));
  CHECK_FALSE(holds("!=12", {12, 1}));
  CHECK_FALSE(holds("12.4", {12, 40}));
}

TEST_CASE("Paths join, part and become normal by their text alone") {
  CHECK(posix("/a//b/") / "c" == posix("/a/b/c"));
  CHECK(posix("/a") / "/b" == posix("/b"));
  CHECK(posix("/a") / "" == posix("/a"));
  CHECK(posix("/a").parent() == posix("/"));
  CHECK(posix("/../a/./b/../c").normal() == posix("/a/c"));
  CHECK(posix("../../a").normal().text() == "../../a");
}

TEST_CASE("A path is within a directory only at the end of a name") {
  CHECK(posix("/opt/cuda/bin").is_within(posix("/opt/cuda")));
  CHECK(posix("/opt").is_within(posix("/")));
  CHECK_FALSE(posix("/opt/cuda-12").is_within(posix("/opt/cuda")));
  CHECK_FALSE(posix("/opt").is_within(Path()));
}

TEST_CASE("Windows paths and variable names ignore letter case") {
  Environment environment(Syntax::windows);
  environment.set("Path", R"(C:\Tools\;\\server\share)");
  const Paths dirs = environment.paths("PATH");
  REQUIRE(dirs.size() == 2);
  CHECK(dirs[0] == Path("c:/tools", Syntax::windows));
  CHECK(dirs[0].parent().text() == "C:/");
  CHECK(dirs[1].text() == "//server/share");
  CHECK(posix("/Tools") != posix("/tools"));
}

TEST_CASE("A quoted word comes back from the shell's rules unchanged") {
  for (const std::string word : {"plain", "", "two words", "it's", R"(a"b\c)", "$HOME", "größe"}) {
    CHECK(shell_words(shell_quote(word)) == Strings{word});
  }
  CHECK(shell_words(R"( "-I/a b"  c\ d )") == Strings{"-I/a b", "c d"});
}

TEST_CASE("A macro is found by its whole name, and through one other macro") {
  const std::string header = "#define A_MAJOR_X 1\n// A_MAJOR 2\n#  define A_MAJOR 3\r\n#define B A_MAJOR //!< b\n";
  CHECK(macro_int(header, "A_MAJOR") == 3);
  CHECK(macro_int(header, "B") == 3);
  CHECK_FALSE(macro_int(header, "MAJOR"));
}

TEST_CASE("A digest depends on where its parts end, and never changes between releases") {
  CHECK(digest({"ab", "c"}) != digest({"a", "bc"}));
  CHECK(digest({"kitprobe"}, 8) == "a3a87394");  // Python's uuid5(UUID(int=0), "8:kitprobe")
}

TEST_CASE("Parallel work does each item once, and passes an exception on") {
  std::vector<std::atomic<int>> calls(100);
  in_parallel(calls.size(), 4, [&](std::size_t i) { ++calls[i]; });
  CHECK(std::ranges::all_of(calls, [](const auto& count) { return count == 1; }));
  const auto fail_once = [](std::size_t i) {
    if (i == 7) throw std::runtime_error("seven");
  };
  CHECK_THROWS_AS(in_parallel(20, 4, fail_once), std::runtime_error);
}

TEST_CASE("Bad usage beats something broken, which beats an unmet requirement") {
  const Finding unmet{Code::gpu_missing};
  const Finding broken{Code::wrong_result};
  CHECK(exit_status({unmet}) == Exit::unmet);
  CHECK(exit_status({unmet, broken}) == Exit::broken);
  CHECK(exit_status({broken, {Code::usage}}) == Exit::usage);
  CHECK(exit_status({broken.as(Severity::warning)}) == Exit::ok);
}

TEST_CASE("An architecture is read in the spelling of any tool") {
  CHECK(architecture("9.0a").text() == "90a");
  CHECK(architecture("sm_100f").text() == "100f");
  CHECK(architecture("compute_80").text() == "80-virtual");
  CHECK(architecture("90a-real").text() == "90a-real");
  for (const char* text : {"native", "all", "9", "", "90b", "-80"}) CHECK_FALSE(Architecture::parse(text));
  const Architectures list{architecture("90-real"), architecture("80"), architecture("90-virtual")};
  CHECK(text_of(normalized(list), ";") == "80;90");
}

TEST_CASE("Machine code stays in its generation, and PTX reaches later ones unless it has a suffix") {
  CHECK(architecture("80").has_machine_code_for({8, 6}));
  CHECK_FALSE(architecture("86").has_machine_code_for({8, 0}));
  CHECK_FALSE(architecture("80").has_machine_code_for({9, 0}));
  CHECK(architecture("80").has_ptx_for({9, 0}));
  CHECK_FALSE(architecture("80-real").has_ptx_for({9, 0}));
  CHECK(architecture("100f").has_ptx_for({10, 3}));
  CHECK_FALSE(architecture("100f").has_ptx_for({12, 0}));
  CHECK_FALSE(architecture("100a").has_machine_code_for({10, 3}));
}

}  // namespace
}  // namespace kitprobe
