#include "probe/report/formats.h"

#include <array>

#include "toolchains/base/format.h"
#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

constexpr std::array topic_titles{"The command line, and the user's files",
                                  "What is installed",
                                  "A build with no preset",
                                  "Windows",
                                  "What goes with what",
                                  "PyTorch and PaddlePaddle",
                                  "The driver and the GPUs",
                                  "Which library loads",
                                  "The proof",
                                  "Images",
                                  "The daemon",
                                  "The user's project"};

constexpr std::string_view introduction = R"(# Findings

A finding has a stable code, a severity, one sentence, the evidence, and the fix for this machine. Only an error can
fail a command or reject a kit. `kitprobe explain CODE` prints one row of this page, and `kitprobe explain --all` makes
the whole of it.

The tables give each code's usual severity, and the [exit status](commands.md#exit-statuses) that it causes as an
error. Both can differ with the circumstances: a broken install is a warning until it is the reason that no kit is
left, and a mismatch that exits 3 when it is foreseen exits 1 when it breaks a build.
)";

// Markdown would read a header name such as <filesystem> as an HTML tag.
std::string cell(std::string_view text) {
  return replace_all(std::string(text), " <", " \\<");
}

}  // namespace

std::string page_of(Code code) {
  const CodeFacts& facts = facts_of(code);
  return fmt::format("{} (usually {} {}; as an error, exit status {})\n\n{}\nFix: {}\n", facts.name,
                     facts.severity == Severity::error ? "an" : "a", name_of(facts.severity),
                     static_cast<int>(facts.exit), facts.meaning, facts.fix);
}

std::string page_of_all_findings() {
  std::string page(introduction);
  std::optional<Topic> topic;
  for (const CodeFacts& facts : all_codes()) {
    if (topic != facts.topic)
      page += fmt::format("\n## {}\n\n| code | severity | exit | meaning | fix |\n|---|---|---|---|---|\n",
                          topic_titles.at(static_cast<std::size_t>(facts.topic)));
    topic = facts.topic;
    page += fmt::format("| `{}` | {} | {} | {} | {} |\n", facts.name, name_of(facts.severity),
                        static_cast<int>(facts.exit), cell(facts.meaning), cell(facts.fix));
  }
  return page;
}

}  // namespace kitprobe
