#include "probe/diagnose/log_reader.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

// Finds which of a few hundred strings a line contains, in one pass over it. Each must have at least four bytes.
class Fragments {
 public:
  explicit Fragments(Strings fragments)
      : fragments_(std::move(fragments)), bucket_of_hash_(1U << hash_bits), buckets_(1) {
    for (std::size_t index = 0; index < fragments_.size(); ++index) {
      std::uint16_t& bucket = bucket_of_hash_[hash_of(fragments_[index].data())];
      if (bucket == 0) {
        bucket = static_cast<std::uint16_t>(buckets_.size());
        buckets_.emplace_back();
      }
      buckets_[bucket].push_back(index);
    }
  }

  // Sets `found` to the index of each match, once, in ascending order.
  void find_in(std::string_view line, std::vector<std::size_t>& found) const {
    found.clear();
    for (std::size_t at = 0; at + hashed_bytes <= line.size(); ++at) {
      const std::uint16_t bucket = bucket_of_hash_[hash_of(&line[at])];
      if (bucket == 0) continue;
      for (const std::size_t index : buckets_[bucket]) {
        if (line.substr(at).starts_with(fragments_[index])) add_once(found, index);
      }
    }
    if (found.size() > 1) std::ranges::sort(found);
  }

 private:
  static constexpr std::size_t hashed_bytes = 4;
  static constexpr unsigned hash_bits = 14;

  static std::size_t hash_of(const char* bytes) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes, hashed_bytes);
    return (word * 2654435761U) >> (32U - hash_bits);
  }

  Strings fragments_;
  std::vector<std::uint16_t> bucket_of_hash_;  // 0 for none
  std::vector<std::vector<std::size_t>> buckets_;
};

using Markers = std::span<const char* const>;

// Text that marks a line as an error of some rank, or as a source of facts.
constexpr std::array tool_errors{": error",     "; error  ",    "fatal error",  "nvcc fatal",      "nvcc error",
                                 "ptxas fatal", "nvlink fatal", "nvlink error", "ld: cannot find", "No space left",
                                 ": Fehler",    "er Fehler: ",  ": erreur",     "ошибка",          "错误：",
                                 "エラー: ",    "오류: "};
constexpr std::array link_errors{"undefined reference", "undefined symbol"};
constexpr std::array link_endings{"ld returned", "linker command failed"};
constexpr std::array program_errors{"Error: ", "Exception: ", "Assertion", "Segmentation fault", "terminate called"};
constexpr std::array error_words{"error:", "error ", "Error ", "ERROR", "FAILED"};
constexpr std::array fact_markers{"CMake Error", "CMake Warning", "identification is ", "/bin/nvcc",
                                  "nvcc.exe",    "/include/crt/", "Found CUDA",         "Visual Studio"};

// A line with none of these is skipped. The symptoms come first, so a match's index is also its symptom's index.
const Fragments& relevant_fragments() {
  static const Fragments fragments = [] {
    Strings all = map_to(symptoms(), &Symptom::fragment);
    for (const Markers markers : std::initializer_list<Markers>{tool_errors, link_errors, link_endings, program_errors,
                                                                error_words, fact_markers})
      all.insert(all.end(), markers.begin(), markers.end());
    return Fragments(all);
  }();
  return fragments;
}

bool contains_any(std::string_view line, Markers markers) {
  return std::ranges::any_of(markers, [&](std::string_view marker) { return contains(line, marker); });
}

// The part of a long line that shows `fragment`.
std::string shortened(std::string_view line, std::string_view fragment) {
  constexpr std::size_t longest = 600;
  const std::size_t at = line.find(fragment);
  return std::string(
      line.substr(at == std::string_view::npos || at < longest * 2 / 3 ? 0 : at - (longest / 2), longest));
}

// The absolute path that has `part` in it.
Path path_around(std::string_view line, std::string_view part) {
  const std::size_t at = line.find(part);
  if (at == std::string_view::npos) return {};
  const std::size_t start = line.find_last_of(" \t=\"'", at) + 1;  // npos + 1 is the start of the line
  const Path path(line.substr(start, at + part.size() - start), Syntax::posix);
  return path.is_absolute() ? path : Path();
}

// Status lines, warnings, nvcc's trace and echoed source can contain the same text as an error.
bool is_only_a_remark(std::string_view line) {
  const std::string_view margin = trim(before(line, " | "));
  const bool is_source = margin.size() < trim(line).size() && parse_int(margin);
  return is_source || line.starts_with("-- ") || line.starts_with("#$") || contains(line, "warning:") ||
         contains(line, "warning :") || contains(line, ": warning ") || contains(line, "Warning: ") ||
         contains(line, ": note: ");
}

}  // namespace

void LogReader::feed(std::string_view bytes) {
  if (!is_settled_) lines_.feed(bytes);
}

LogSummary LogReader::finish() {
  lines_.finish();
  end_paragraph();
  if (pending_warning_ != nullptr && rank_ != Rank::none && !is_settled_)
    offer(Rank::known, pending_warning_line_, pending_warning_);
  return summary_;
}

void LogReader::take_line(std::string_view line) {
  constexpr std::size_t shortest_fragment = 4;
  if (is_settled_ || (line.size() < shortest_fragment && !message_indent_)) return;
  if (line.size() == LogLines::longest_piece) {
    // Ignore the end of the piece: a truncated error could be misread, and the next piece has it whole.
    relevant_fragments().find_in(line.substr(0, line.size() - (LogLines::overlap / 2)), hits_);
    if (hits_.empty()) return;
  }
  std::string plain;
  if (line.find('\x1b') != std::string_view::npos) line = plain = without_escapes(line);
  if (message_indent_ && joins_message(without_prefixes(line))) return;
  check(line);
}

// Collects the wrapped lines of a CMake message. Returns false for a line that must be checked on its own.
bool LogReader::joins_message(std::string_view text) {
  const std::size_t indent = text.find_first_not_of(' ');
  const std::size_t of_message = message_indent_.value_or(0);
  if (indent == of_message + 2 && paragraph_.size() < LogLines::longest_piece) {
    paragraph_.append(paragraph_.empty() ? "" : " ").append(trim(text));
    return true;
  }
  end_paragraph();
  if (indent == std::string_view::npos) return true;
  if (indent > of_message) return !summary_.facts.in_cmake_error;
  message_indent_.reset();
  summary_.facts.in_cmake_error = false;
  return false;
}

void LogReader::end_paragraph() {
  if (paragraph_.empty()) return;
  const std::string text = std::exchange(paragraph_, "");
  if (!summary_.facts.in_cmake_error) return;  // it belongs to a warning
  if (rank_ == Rank::cmake && summary_.error.ends_with(':'))
    summary_.error = shortened(summary_.error + " " + text, "");
  check(text);
}

void LogReader::check(std::string_view line) {
  if (is_settled_) return;
  relevant_fragments().find_in(line, hits_);
  if (hits_.empty()) return;
  const std::string_view indented = without_prefixes(line);
  line = trim(indented);
  if (!message_indent_ && (line.starts_with("CMake Error") || line.starts_with("CMake Warning"))) {
    message_indent_ = indented.find_first_not_of(' ');
    summary_.facts.in_cmake_error = line.starts_with("CMake Error");
    if (summary_.facts.in_cmake_error) offer(Rank::cmake, line, nullptr);
  }

  const bool is_remark = is_only_a_remark(line);
  if (offers_symptom(line, is_remark)) return;
  note_facts(line);
  if (!is_remark) offer_as_unknown(line);
}

bool LogReader::offers_symptom(std::string_view line, bool is_remark) {
  for (const std::size_t hit : hits_) {
    if (hit >= symptoms().size()) break;
    const Symptom& symptom = symptoms()[hit];
    if (!contains(line, symptom.also) ||
        (symptom.needs != nullptr && !symptom.needs({summary_.facts, line, symptom.fragment})))
      continue;
    if (symptom.weight == Symptom::Weight::warning) {
      if (pending_warning_ != nullptr) continue;
      pending_warning_line_ = shortened(line, symptom.fragment);
      pending_warning_ = &symptom;
    } else if (!is_remark) {
      if (contains(line, "/include/crt/")) note_facts(line);
      offer(symptom.weight == Symptom::Weight::wrapper ? Rank::wrapper : Rank::known, line, &symptom);
      return true;
    }
  }
  return false;
}

void LogReader::offer_as_unknown(std::string_view line) {
  // One link reports many symbols, and any of them may show the cause.
  if (rank_ == Rank::link && contains_any(line, link_endings)) {
    if (pending_warning_ != nullptr) offer(Rank::known, pending_warning_line_, pending_warning_);
    is_settled_ = true;
  } else if (contains_any(line, link_errors)) {
    offer(Rank::link, line, nullptr);
  } else if (contains_any(line, tool_errors)) {
    offer(Rank::tool, line, nullptr);
  } else if (rank_ < Rank::exception && contains_any(line, program_errors)) {
    offer(Rank::exception, line, nullptr);
  } else if (rank_ < Rank::word && contains_any(line, error_words)) {
    offer(Rank::word, line, nullptr);
  }
}

void LogReader::note_facts(std::string_view line) {
  LogFacts& facts = summary_.facts;
  const auto note_version = [&](Version& version, std::string_view marker) {
    if (const auto rest = after(line, marker)) version = Version::parse_start(*rest).value_or(version);
  };
  note_version(facts.cuda, "CUDA compiler identification is NVIDIA ");
  note_version(facts.gcc, "CXX compiler identification is GNU ");
  if (contains(line, "Found CUDA: ")) note_version(facts.cuda_of_findcuda, "version \"");
  facts.has_unknown_nvcc |= contains(line, "CUDA compiler identification is unknown");
  facts.has_found_toolkit |= contains(line, "Found CUDAToolkit: ");
  facts.has_failed_object |= line.starts_with("FAILED: ") && line.ends_with(".o");
  facts.is_of_windows |=
      contains(line, "nvcc.exe") || contains(line, "Visual Studio") || contains(line, "identification is MSVC");
  // A CMake error prints a missing compiler's path on its own line, which does not identify the machine.
  if (facts.in_cmake_error && line.starts_with('/') && line.ends_with("/bin/nvcc")) return;
  if (facts.toolkit_file.empty()) facts.toolkit_file = path_around(line, "/bin/nvcc");
  if (facts.toolkit_file.empty()) facts.toolkit_file = path_around(line, "/include/crt/");
}

void LogReader::offer(Rank rank, std::string_view line, const Symptom* symptom) {
  if (is_settled_ || rank <= rank_) return;
  is_settled_ = rank >= Rank::tool;
  if (rank == Rank::tool && rank_ == Rank::link) return;  // the link's error came first
  rank_ = rank;
  summary_.error = shortened(line, symptom == nullptr ? "error" : symptom->fragment);
  summary_.symptom = symptom;
}

LogSummary read_log(std::string_view log) {
  LogReader reader;
  reader.feed(log);
  return reader.finish();
}

std::string first_error_in(std::string_view log) {
  const std::string error = read_log(log).error;
  const auto lines = lines_of(trim(log));
  return error.empty() && !lines.empty() ? excerpt(lines.back()) : error;
}

std::optional<Architecture> architecture_in(std::string_view line) {
  return Architecture::parse(before(after(line, "'").value_or(""), "'"));
}

std::vector<Code> causes_left_by(const LogSummary& log) {
  if (log.symptom == nullptr) return {};
  std::vector<Code> causes = log.symptom->causes;
  if (!log.facts.is_of_windows)
    std::erase_if(causes, [&](Code code) { return code != causes.front() && facts_of(code).topic == Topic::windows; });
  if (const auto named = architecture_in(log.error); named && has(causes, Code::arch_removed)) {
    // Every toolkit since CUDA 10 knows 75, and none has dropped a later one but Thor's first number.
    const bool was_dropped = named->number < 75 || (named->number == 101 && log.facts.cuda >= Version{13});
    return {was_dropped ? Code::arch_removed : Code::arch_too_new};
  }
  return causes;
}

std::optional<Finding> cause_in(const LogSummary& log) {
  const std::vector<Code> causes = causes_left_by(log);
  if (causes.empty()) return std::nullopt;
  Finding finding = general_finding(causes.front(), log.error).causing(Exit::broken);
  if (causes.size() == 1) return finding;
  const Strings others = map_to(std::span(causes).subspan(1), [](Code code) { return std::string(name_of(code)); });
  finding.evidence +=
      fmt::format("\nThe log alone does not rule out {}; `kitprobe scan` on its machine does.", join(others, ", "));
  return finding;
}

}  // namespace kitprobe
