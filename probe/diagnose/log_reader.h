// Finding the first real error of a log, as it streams by.

#pragma once

#include "probe/diagnose/log_lines.h"
#include "probe/diagnose/symptoms.h"

namespace kitprobe {

struct LogSummary {
  std::string error;                 // the line; empty where the log shows none
  const Symptom* symptom = nullptr;  // where it is a known one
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
  // How surely a line is the error itself, and not the news of one. A later line wins only with a higher rank.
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
  LogSummary digest_;
  Rank rank_ = Rank::none;
  bool is_settled_ = false;
  std::vector<std::size_t> hits_;

  // A warning whose error has not come yet.
  const Symptom* pending_warning_ = nullptr;
  std::string pending_warning_line_;

  // In a message of its own, CMake indents by two spaces and wraps, and parts paragraphs by an empty line.
  std::optional<std::size_t> message_indent_;
  std::string paragraph_;
};

LogSummary read_log(std::string_view log);

}  // namespace kitprobe
