#include "probe/diagnose/log_reader.h"

#include <array>
#include <utility>

#include "probe/diagnose/fragments.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

struct Marks {
  Strings of_tools{": error",      "; error  ",    "fatal error",     "nvcc fatal",    "nvcc error", "ptxas fatal",
                   "nvlink fatal", "nvlink error", "ld: cannot find", "No space left", ": Fehler",   "er Fehler: ",
                   ": erreur",     "ошибка",       "错误：",          "エラー: ",      "오류: "};
  Strings of_linkers{"undefined reference", "undefined symbol"};
  Strings ends_of_links{"ld returned", "linker command failed"};
  Strings of_programs{"Error: ", "Exception: ", "Assertion", "Segmentation fault", "terminate called"};
  Strings words{"error:", "error ", "Error ", "ERROR", "FAILED"};
  Strings of_facts{"CMake Error", "CMake Warning", "identification is ", "/bin/nvcc",
                   "nvcc.exe",    "/include/crt/", "Found CUDA",         "Visual Studio"};
};

const Marks& marks() {
  static const Marks all;
  return all;
}

// The symptoms come first, so that an index tells one. A line with none of these is passed over at once.
const Fragments& relevant_fragments() {
  static const Fragments fragments = [] {
    Strings all = map_to(symptoms(), &Symptom::fragment);
    for (const auto list : {&Marks::of_tools, &Marks::of_linkers, &Marks::ends_of_links, &Marks::of_programs,
                            &Marks::words, &Marks::of_facts})
      append(all, marks().*list);
    return Fragments(all);
  }();
  return fragments;
}

bool holds_any(std::string_view line, const Strings& fragments) {
  return std::ranges::any_of(fragments, [&](const std::string& fragment) { return contains(line, fragment); });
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

// Status lines, warnings, nvcc's trace and echoed source name the same things as errors do.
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
  return digest_;
}

void LogReader::take_line(std::string_view line) {
  constexpr std::size_t shortest_fragment = 4;
  if (is_settled_ || (line.size() < shortest_fragment && !message_indent_)) return;
  if (line.size() == LogLines::longest_piece) {
    // An error that begins at the cut would settle the log by its first words. The next piece has it whole.
    relevant_fragments().find_in(line.substr(0, line.size() - (LogLines::overlap / 2)), hits_);
    if (hits_.empty()) return;
  }
  std::string plain;
  if (line.find('\x1b') != std::string_view::npos) line = plain = without_escapes(line);
  if (message_indent_ && joins_message(without_prefixes(line))) return;
  check(line);
}

// False for a line that stands by itself, inside a message or after it.
bool LogReader::joins_message(std::string_view text) {
  const std::size_t indent = text.find_first_not_of(' ');
  const std::size_t of_message = message_indent_.value_or(0);
  if (indent == of_message + 2 && paragraph_.size() < LogLines::longest_piece) {
    paragraph_.append(paragraph_.empty() ? "" : " ").append(trim(text));
    return true;
  }
  end_paragraph();
  if (indent == std::string_view::npos) return true;
  if (indent > of_message) return !digest_.facts.in_cmake_error;
  message_indent_.reset();
  digest_.facts.in_cmake_error = false;
  return false;
}

void LogReader::end_paragraph() {
  if (paragraph_.empty()) return;
  const std::string text = std::exchange(paragraph_, "");
  if (!digest_.facts.in_cmake_error) return;  // a warning's
  if (rank_ == Rank::cmake && digest_.error.ends_with(':')) digest_.error = shortened(digest_.error + " " + text, "");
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
    digest_.facts.in_cmake_error = line.starts_with("CMake Error");
    if (digest_.facts.in_cmake_error) offer(Rank::cmake, line, nullptr);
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
        (symptom.needs != nullptr && !symptom.needs({digest_.facts, line, symptom.fragment})))
      continue;
    if (symptom.weight == Symptom::Weight::warning) {
      if (pending_warning_ == nullptr) pending_warning_line_ = shortened(line, symptom.fragment);
      if (pending_warning_ == nullptr) pending_warning_ = &symptom;
    } else if (!is_remark) {
      if (contains(line, "/include/crt/")) note_facts(line);
      offer(symptom.weight == Symptom::Weight::wrapper ? Rank::wrapper : Rank::known, line, &symptom);
      return true;
    }
  }
  return false;
}

void LogReader::offer_as_unknown(std::string_view line) {
  // One link reports many symbols, of which any may be the telling one.
  if (rank_ == Rank::link && holds_any(line, marks().ends_of_links)) {
    if (pending_warning_ != nullptr) offer(Rank::known, pending_warning_line_, pending_warning_);
    is_settled_ = true;
  } else if (holds_any(line, marks().of_linkers)) {
    offer(Rank::link, line, nullptr);
  } else if (holds_any(line, marks().of_tools)) {
    offer(Rank::tool, line, nullptr);
  } else if (rank_ < Rank::exception && holds_any(line, marks().of_programs)) {
    offer(Rank::exception, line, nullptr);
  } else if (rank_ < Rank::word && holds_any(line, marks().words)) {
    offer(Rank::word, line, nullptr);
  }
}

void LogReader::note_facts(std::string_view line) {
  LogFacts& facts = digest_.facts;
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
  // An error of CMake's sets a compiler that is gone on a line of its own, which tells nothing of the machine.
  if (facts.in_cmake_error && line.starts_with('/') && line.ends_with("/bin/nvcc")) return;
  if (facts.toolkit_file.empty()) facts.toolkit_file = path_around(line, "/bin/nvcc");
  if (facts.toolkit_file.empty()) facts.toolkit_file = path_around(line, "/include/crt/");
}

void LogReader::offer(Rank rank, std::string_view line, const Symptom* symptom) {
  if (is_settled_ || rank <= rank_) return;
  is_settled_ = rank >= Rank::tool;
  if (rank == Rank::tool && rank_ == Rank::link) return;  // the link's error came first
  rank_ = rank;
  digest_.error = shortened(line, symptom == nullptr ? "error" : symptom->fragment);
  digest_.symptom = symptom;
}

LogSummary read_log(std::string_view log) {
  LogReader reader;
  reader.feed(log);
  return reader.finish();
}

}  // namespace kitprobe
