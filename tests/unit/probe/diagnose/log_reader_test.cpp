#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "probe/diagnose/log_reader.h"
#include "tests/unit/testing.h"
#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

// The real logs of tests/faults, by their names.
std::map<std::string, std::string> samples() {
  std::map<std::string, std::string> logs;
  for (const auto& entry : std::filesystem::directory_iterator(KITPROBE_DOCS "/../tests/samples/logs")) {
    std::ostringstream text;
    text << std::ifstream(entry.path()).rdbuf();
    logs[entry.path().stem().string()] = text.str();
  }
  REQUIRE(!logs.empty());
  return logs;
}

Strings causes_of(const LogSummary& log) {
  return map_to(causes_left_by(log), [](Code code) { return std::string(name_of(code)); });
}

std::string around_lines(const std::string& log, const std::string& front, const std::string& back = "") {
  return front + replace_all(log, "\n", back + "\n" + front);
}

std::string as_utf16(const std::string& log) {
  std::string bytes(utf16_mark);
  for (const unsigned unit : to_utf16(replace_all(log, "\n", "\r\n")))
    bytes += {static_cast<char>(unit & 0xffU), static_cast<char>(unit >> 8U)};
  return bytes;
}

std::map<std::string, std::string> forms_of(const std::string& log) {
  const std::string github = "2026-03-04T05:06:07.1234567Z ";
  return {{"colours", around_lines(replace_all(log, "error", "\x1b[01;31m\x1b[Kerror\x1b[m"), "\x1b[1m", "\x1b[0m")},
          {"GitHub", "\xEF\xBB\xBF" + around_lines(log, github)},
          {"GitLab", around_lines(log, "2026-03-04T05:06:07.123456Z 01E \x1b[0K")},
          {"Jenkins", around_lines(log, "[2026-03-04T05:06:07.123Z] ")},
          {"Jenkins's console", around_lines(log, "05:06:07  ")},
          {"Docker", around_lines(log, "#12 3.456 ")},
          {"Docker on GitHub", around_lines(log, github + "#12 3.456 ")},
          {"MSBuild", around_lines(log, "2>", "\r")},
          {"CRLF", around_lines(log, "", "\r")},
          {"UTF-16", as_utf16(log)},
          {"pip", "  error: subprocess-exited-with-error\n\n" + around_lines(log, "      ")}};
}

}  // namespace

TEST_CASE("a real log gives its cause however it was saved, and in whatever blocks it comes") {
  for (const auto& sample : samples()) {
    const LogSummary plain = read_log(sample.second);
    for (const auto& form : forms_of(sample.second)) {
      CAPTURE(sample.first, form.first);
      constexpr std::size_t block = 61;
      LogReader reader;
      for (std::size_t at = 0; at < form.second.size(); at += block)
        reader.feed(std::string_view(form.second).substr(at, block));
      const LogSummary log = reader.finish();
      CHECK(causes_of(log) == causes_of(plain));
      CHECK(log.error == plain.error);
    }
  }
}

TEST_CASE("a symptom is found wherever a long line is cut") {
  const std::string symptom = "nvcc fatal   : Unsupported gpu architecture 'compute_70'";
  for (std::size_t back = 0; back <= symptom.size(); ++back) {
    CAPTURE(back);
    const std::string front(LogLines::longest_piece - back, ' ');
    CHECK(code_of(cause_in(read_log(front + symptom + front))) == "arch-removed");
  }
}

TEST_CASE("the first error counts, and a known one behind it does not") {
  const std::string own = "main.cu(3): error: expected a \";\"\n";
  const std::string known = "nvcc fatal   : Unsupported gpu architecture 'compute_120'\n";
  CHECK(code_of(cause_in(read_log(own + known))) == "none");
  CHECK(code_of(cause_in(read_log(known + own))) == "arch-too-new");
}

TEST_CASE("every fragment is long enough to be looked up") {
  for (const Symptom& symptom : symptoms()) CHECK(symptom.fragment.size() >= 4);
}

}  // namespace kitprobe
