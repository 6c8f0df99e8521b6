// Finds the first real error of a log as it streams by, and its cause as far as the text alone shows it.
#pragma once

#include "probe/diagnose/log_lines.h"
#include "probe/diagnose/symptoms.h"
#include "toolchains/model/architecture.h"

namespace kitprobe {

struct LogSummary {
  std::string error;                 // the line; empty where the log shows none
  const Symptom* symptom = nullptr;  // null unless the error is a known one
  LogFacts facts;
};

class LogReader {
 public:
  LogReader() : lines_([this](std::string_view line) { take_line(line); }) {}
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;

  void feed(std::string_view bytes);
  LogSummary finish();

 private:
  // How likely a line is the error itself, not a later report of it. A later line wins only with a higher rank.
  enum class Rank : std::uint8_t { none, word, exception, cmake, wrapper, link, tool, known };

  void take_line(std::string_view line);
  bool joins_message(std::string_view text);
  void end_paragraph();
  void check(std::string_view line);
  bool offers_symptom(std::string_view line, bool is_remark);
  void offer_as_unknown(std::string_view line);
  void note_facts(std::string_view line);
  void offer(Rank rank, std::string_view line, const Symptom* symptom);

  LogLines lines_;
  LogSummary summary_;
  Rank rank_ = Rank::none;
  bool is_settled_ = false;
  std::vector<std::size_t> hits_;

  // A warning that explains an error which has not appeared yet.
  const Symptom* pending_warning_ = nullptr;
  std::string pending_warning_line_;

  // CMake indents and wraps the text of a message, and separates its paragraphs with an empty line.
  std::optional<std::size_t> message_indent_;
  std::string paragraph_;
};

LogSummary read_log(std::string_view log);

// The first error, or else the last line. If CMake only says that a compiler failed, this is the compiler's error.
std::string first_error_in(std::string_view log);

// The possible causes, the likeliest first. Empty if the log shows no known symptom.
std::vector<Code> causes_left_by(const LogSummary& log);

// The architecture that a line names, as in 'compute_120'.
std::optional<Architecture> architecture_in(std::string_view line);

// The likeliest cause. Its evidence is the error line and the other possible causes.
std::optional<Finding> cause_in(const LogSummary& log);

}  // namespace kitprobe
