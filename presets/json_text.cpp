#include "presets/json_text.h"

#include <algorithm>

#include "presets/json.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

constexpr std::string_view spaces = " \t\r\n";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_line_start(std::string_view text, std::string_view newline) {
  return text.starts_with(newline) && text.find_first_not_of(" \t", newline.size()) == std::string_view::npos;
}

}  // namespace

const Span* Span::find(std::string_view name) const {
  return first_where(items, [&](const Span& item) { return item.key == name; });
}

JsonText::JsonText(std::string text) : text_(std::move(text)), newline_(contains(text_, "\r\n") ? "\r\n" : "\n") {
  rescan();
  if (!root_.items.empty() && !indent_at(root_.items[0].start).empty()) indent_step_ = indent_at(root_.items[0].start);
}

void JsonText::rescan() {
  root_ = scan(skip_blank(text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
}

// Skips spaces and comments.
std::size_t JsonText::skip_blank(std::size_t at) const {
  for (;;) {
    at = std::min(text_.find_first_not_of(spaces, at), text_.size());
    if (text_.compare(at, 2, "/*") == 0) {
      at = text_.find("*/", at + 2) + 2;
    } else if (text_.compare(at, 2, "//") == 0) {
      at = text_.find_first_of("\r\n", at);
    } else {
      return at;
    }
  }
}

// Whether the range ends inside a // comment. It must contain only spaces and comments.
bool JsonText::ends_in_line_comment(std::size_t from, std::size_t to) const {
  for (std::size_t at = text_.find('/', from); at < to; at = text_.find('/', at)) {
    const bool is_line = text_[at + 1] == '/';
    at = is_line ? text_.find_first_of("\r\n", at) : text_.find("*/", at + 2) + 2;
    if (at >= to) return is_line;
  }
  return false;
}

std::size_t JsonText::skip_string(std::size_t at) const {
  for (++at; text_.at(at) != '"'; ++at) {
    if (text_[at] == '\\') ++at;
  }
  return at + 1;
}

Span JsonText::scan(std::size_t at) const {
  Span span{.start = at, .value = at};
  const char opener = text_.at(at);
  if (opener != '{' && opener != '[') {
    span.end = opener == '"' ? skip_string(at) : text_.find_first_of(",]}/ \t\r\n", at);
    return span;
  }
  for (at = skip_blank(at + 1); text_.at(at) != '}' && text_[at] != ']';) {
    const std::size_t start = at;
    std::string key;
    if (opener == '{') {
      at = skip_string(at);
      key = Json::parse(text_.substr(start, at - start));
      at = skip_blank(skip_blank(at) + 1);  // past the colon
    }
    Span& item = span.items.emplace_back(scan(at));
    item.key = std::move(key);
    item.start = start;
    at = skip_blank(item.end);
    if (text_.at(at) == ',') at = skip_blank(at + 1);
  }
  span.end = at + 1;
  return span;
}

Json JsonText::value_at(const Span& span) const {
  return Json::parse(text_.substr(span.value, span.end - span.value), nullptr, true, true);
}

std::size_t JsonText::line_of(const Span& span) const {
  return 1 + static_cast<std::size_t>(std::ranges::count(std::string_view(text_).substr(0, span.start), '\n'));
}

bool JsonText::holds_comment(const Span& span) const {
  for (std::size_t at = span.start; at < span.end; at = text_[at] == '"' ? skip_string(at) : at + 1) {
    if (text_[at] == '/') return true;
  }
  return false;
}

// The spaces that start the line of `at`.
std::string JsonText::indent_at(std::size_t at) const {
  const std::size_t line = text_.rfind('\n', at) + 1;
  return text_.substr(line, text_.find_first_not_of(" \t", line) - line);
}

std::string JsonText::laid_out(const Json& value, const std::string& indent) const {
  const std::string with_tabs = value.dump(1, '\t');  // a tab inside a string is escaped, so each one here indents
  return replace_all(replace_all(with_tabs, "\t", indent_step_), "\n", newline_ + indent);
}

void JsonText::replace(const Span& span, const Json& value) {
  text_.replace(span.value, span.end - span.value, laid_out(value, indent_at(span.start)));
  rescan();
}

void JsonText::append(const Span& container, const std::string& key, const Json& value) {
  const std::string outer = indent_at(container.start);
  const std::string indent = outer + indent_step_;
  const std::string label = text_[container.value] == '{' ? Json(key).dump() + ": " : "";
  const std::string item = newline_ + indent + label + laid_out(value, indent);

  const std::size_t closer = container.end - 1;
  if (container.items.empty()) {
    // If the closing bracket was on its own line, leave an empty line so that erase() can restore that.
    const std::string inside = text_.substr(container.value + 1, closer - container.value - 1);
    const std::string lead = is_line_start(inside, newline_) ? newline_ : "";
    text_.insert(container.value + 1, inside.empty() ? item + newline_ + outer : lead + item);
  } else {
    // Insert after any trailing comment, so that the comment stays with the last item.
    const std::size_t last = container.items.back().end;
    const std::size_t place = text_.find_last_not_of(spaces, closer - 1) + 1;
    if (label.empty() && place != last) {
      // CMake rejects a comment between a list's comma and the next item, so put the comma after the comment.
      text_.insert(place, newline_ + indent + "," + item);
    } else {
      text_.insert(place, item);
      text_.insert(last, ",");
    }
  }
  rescan();
}

void JsonText::erase(const Span& container, std::size_t index) {
  const Span& item = container.items.at(index);
  const bool is_last = index + 1 == container.items.size();
  const bool is_only = container.items.size() == 1;
  std::size_t from = text_.find_last_not_of(spaces, item.start - 1) + 1;
  std::size_t to = item.end;
  // If a // comment precedes the item, keep the line break that ends that comment.
  const std::size_t comma_before = index == 0 ? container.value : skip_blank(container.items[index - 1].end);
  const std::size_t next = text_.find_first_not_of(is_last ? " \t" : ", \t", to);
  const bool line_goes_on = text_[next] != '\r' && text_[next] != '\n';
  const bool takes_comma = is_last && !is_only && from == comma_before + 1;
  if (takes_comma) {
    from = text_.find_last_not_of(spaces, comma_before - 1) + 1;
    if (line_goes_on && ends_in_line_comment(container.items[index - 1].end, from)) from = comma_before;
  } else if (line_goes_on && ends_in_line_comment(comma_before + 1, from)) {
    from = item.start;
  }
  const bool follows_opener = from == container.value + 1;
  if (follows_opener && text_.compare(from, 2 * newline_.size(), newline_ + newline_) == 0) {
    if (!is_only) from += newline_.size();  // keep the empty line that append() left as a marker
  } else if (follows_opener && is_only && is_line_start(text_.substr(to, container.end - 1 - to), newline_)) {
    to = container.end - 1;
  }

  if (!is_last) text_.erase(skip_blank(to), 1);
  text_.erase(from, to - from);
  if (is_last && !is_only && !takes_comma) text_.erase(comma_before, 1);
  rescan();
}

}  // namespace kitprobe
