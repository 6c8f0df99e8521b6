#include "probe/diagnose/log/lines.h"

#include <array>
#include <utility>

#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::size_t shortest_message = 5;

// The length of the prefix that matches `shape`, or 0. In a shape, 9 is a run of digits and . an optional fraction.
std::size_t length_of(std::string_view shape, std::string_view line) {
  std::size_t at = 0;
  for (const char wanted : shape) {
    const bool is_fraction = wanted == '.' && line.substr(at).starts_with('.');
    if (wanted == '.' && !is_fraction) continue;
    if (at == line.size() || (wanted == '9' ? !is_digit(line[at]) : line[at] != wanted)) return 0;
    ++at;
    while ((wanted == '9' || is_fraction) && at < line.size() && is_digit(line[at])) ++at;
  }
  return at;
}

std::string without_escapes(std::string_view line) {
  std::string plain;
  for (auto at = line.find("\x1b["); at != npos; at = line.find("\x1b[")) {
    plain += line.substr(0, at);
    for (at += 2; at < line.size() && line[at] < '@';) ++at;
    line.remove_prefix(std::min(at + 1, line.size()));
  }
  return plain.append(line);
}

// Keeps the indentation.
std::string_view without_prefixes(std::string_view line) {
  // A byte-order mark, then the prefixes of GitLab (two), GitHub and Azure, Jenkins (two), Docker, MSBuild, torchrun
  // and Azure.
  constexpr std::array shapes{"\xEF\xBB\xBF",
                              "9-9-9T9:9:9.Z 9O ",
                              "9-9-9T9:9:9.Z 9E ",
                              "9-9-9T9:9:9.Z ",
                              "[9-9-9T9:9:9.Z] ",
                              "9:9:9  ",
                              "#9 9. ",
                              "9>",
                              "[rank9]: ",
                              " │ │ ",
                              " │ ",
                              "##[error]"};
  for (const std::string_view shape : shapes) line.remove_prefix(length_of(shape, line));
  return line;
}

// Whichever comes first decides, as in "warning: ignoring error" and "error: warning treated as error".
bool is_warning(const PlainText& line) {
  static const Phrase marks =
      "^-- |^info~|^debug~|~nccl info |: [w|i] *.cc:|^[w|i]{#} {#}:|^[w|i] *.cc:|?info? |- info -";
  const std::size_t warning =
      std::min({line.lower.find("warning"), line.lower.find("warnung"), line.lower.find("警告")});
  static const Phrase as_a_label = "warning[:| :| -|?$| c{#}| lnk| msb| #]|^warning~|?warning? |warnung|警告";
  static const Phrase has_an_error_inside = ": [e|f] *.cc:";
  if (has_an_error_inside.is_in(line)) return false;
  return (warning < line.lower.find("error") && as_a_label.is_in(line)) || marks.is_in(line);
}

// Errors by their words, which healthy programs print as they start.
bool is_harmless(const PlainText& line) {
  static const Phrase marks =
      "Unable to register cu*factory|Unable to initialize backend '[tpu|rocm|plugin]|"
      "from LD_PRELOAD cannot be preloaded|^debconf: |"
      "fatal: [not a git repository|No names found|no tag exactly]|pip's dependency resolver does not currently|"
      "TF-TRT Warning|Failed to open libibverbs|NET/Plugin|TUNER/Plugin";
  return marks.is_in(line);
}

// Visual Studio's list of errors has columns, where a compiler prints "error C2065: ".
std::string as_printed(std::string_view text) {
  if (!contains(text, "\t") && !contains(text, " | ")) return std::string(text);
  const Strings columns = map_to(split(text, "\t|"), [](std::string_view one) { return std::string(trim(one)); });
  static const Phrase of_a_code = "^[C|LNK|MSB]{#}$";
  if (columns.size() < 3 || !of_a_code.is_in(PlainText(columns[1])) || lowercase(columns[0]) == "warning")
    return std::string(text);
  const std::string place = columns.size() > 5 && parse_int(columns[5]) ? columns[4] + "(" + columns[5] + "): " : "";
  return place + "error " + columns[1] + ": " + columns[2];
}

bool is_echo(const PlainText& line) {
  static const Phrase marks =
      "^#? |^#include|^#error|^# error|^#if|^[warnings.|]warn(|: note: |^note: |^in file included from |"
      "^from *:{#}";
  const std::string_view margin = before(line.text, " |");
  return (margin.size() < line.text.size() && parse_int(margin)) || marks.is_in(line);
}

// CMake indents a message by two spaces and wraps its paragraphs. What it indents further, it leaves as it is.
class Splitter {
 public:
  void add(std::string_view raw) {
    const std::string uncoloured = without_escapes(raw);
    const std::string_view indented = without_prefixes(uncoloured);
    const std::string_view text = trim(indented);
    const std::size_t indent = indented.find_first_not_of(' ');
    if (in_message_ && !text.empty() && indent == message_indent_ + 2) {
      paragraph_.append(paragraph_.empty() ? "" : " ").append(text);
      return;
    }
    end_paragraph();
    const bool follows_blank_line = std::exchange(was_blank_, text.empty());
    if (text.empty()) return;
    const bool starts_message =
        text.starts_with("CMake Error") || text.starts_with("CMake Warning") || text.starts_with("CMake Deprecation");
    // A few messages go on in lines that are not indented, and pasted logs often lose their indentation.
    const bool goes_on =
        !starts_message && (message_.ends_with(':') ||
                            (message_.starts_with("CMake Error: ") && !follows_blank_line && !text.starts_with("-- ")));
    if (in_message_ && (indent > message_indent_ || goes_on)) {
      add_to_message(text);
      return;
    }
    end_message();
    if (!starts_message) {
      std::string whole = as_printed(text);
      // A paste from the middle of CMake's message may have an error's place on a line of its own.
      if (text.starts_with("error") && !lines_.empty() && lines_.back().text.ends_with("):"))
        whole.insert(0, lines_.back().text + " ");
      push(whole, Tone::ordinary, false);
      return;
    }
    in_message_ = true;
    is_error_ = text.starts_with("CMake Error");
    message_indent_ = indent;
    message_ = text;
  }

  std::vector<LogLine> finish() {
    end_paragraph();
    end_message();
    return std::move(lines_);
  }

 private:
  void end_paragraph() {
    if (!paragraph_.empty()) add_to_message(std::exchange(paragraph_, ""));
  }

  // From where a message quotes another tool, its lines stay apart.
  void add_to_message(std::string_view text) {
    static const Phrase of_a_tool = "{#}[)|]: [fatal |]error|^#? |^[nvcc|ptxas] *fatal";
    if (message_.ends_with("output:") || message_.ends_with("output was:") || of_a_tool.is_in(PlainText(text)))
      flush_message();
    if (message_.empty()) {
      push(text, is_error_ ? Tone::ordinary : Tone::warning, false);
    } else {
      message_.append(" ").append(text);
    }
  }

  void flush_message() {
    if (!message_.empty()) push(std::exchange(message_, ""), is_error_ ? Tone::ordinary : Tone::warning, is_error_);
  }

  void end_message() {
    flush_message();
    in_message_ = false;
  }

  void push(std::string_view text, Tone tone, bool is_of_cmake_error) {
    for (;; text.remove_prefix(longest_piece - overlap_of_pieces)) {
      LogLine line{std::string(text.substr(0, longest_piece)), PlainText(text.substr(0, longest_piece)), tone,
                   is_of_cmake_error, text.size() > longest_piece};
      if (!is_of_cmake_error && (is_echo(line.plain) || is_harmless(line.plain))) line.tone = Tone::echo;
      if (!is_of_cmake_error && line.tone == Tone::ordinary && is_warning(line.plain)) line.tone = Tone::warning;
      mark_echo_above(line);
      if (text.size() < shortest_message) return;
      tone = line.tone;
      lines_.push_back(std::move(line));
      if (text.size() <= longest_piece) return;
    }
  }

  // nvcc and clang print the source line with no margin, and a caret under it.
  void mark_echo_above(const LogLine& line) {
    const bool is_caret = line.text.find_first_not_of("^~ ") == npos && contains(line.text, "^");
    if (is_caret && !lines_.empty() && !contains(lines_.back().plain.lower, "error:")) lines_.back().tone = Tone::echo;
  }

  std::vector<LogLine> lines_;
  bool in_message_ = false;
  bool is_error_ = false;
  bool was_blank_ = false;
  std::size_t message_indent_ = 0;
  std::string message_;
  std::string paragraph_;
};

}  // namespace

std::vector<LogLine> log_lines(std::string_view log) {
  Splitter splitter;
  while (!log.empty()) {
    const std::string_view line = log.substr(0, log.find_first_of("\r\n"));
    splitter.add(line);
    log.remove_prefix(line.size());
    log.remove_prefix(log.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, log.size()));
  }
  return splitter.finish();
}

}  // namespace kitprobe
