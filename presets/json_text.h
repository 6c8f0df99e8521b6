// Changing a JSON text in place. Every byte outside the changed value stays: comments, spacing, line ends.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace kitprobe {

// The position of a value in the text.
struct Span {
  std::string key;        // for an object's member
  std::size_t start = 0;  // of its key, where it has one
  std::size_t value = 0;
  std::size_t end = 0;
  std::vector<Span> items;

  const Span* find(std::string_view name) const;
};

class JsonText {
 public:
  // The text must have passed parse_json_object.
  explicit JsonText(std::string text);

  const std::string& text() const { return text_; }
  // Any edit invalidates the spans obtained before it.
  const Span& root() const { return root_; }

  nlohmann::ordered_json value_at(const Span& span) const;
  std::size_t line_of(const Span& span) const;
  bool holds_comment(const Span& span) const;

  void replace(const Span& span, const nlohmann::ordered_json& value);
  // `key` is ignored in an array. erase() undoes this to the byte.
  void append(const Span& container, const std::string& key, const nlohmann::ordered_json& value);
  void erase(const Span& container, std::size_t index);

 private:
  std::size_t skip_blank(std::size_t at) const;
  bool ends_in_line_comment(std::size_t from, std::size_t to) const;
  std::size_t skip_string(std::size_t at) const;
  Span scan(std::size_t at) const;

  std::string indent_at(std::size_t at) const;
  std::string laid_out(const nlohmann::ordered_json& value, const std::string& indent) const;
  void rescan();

  std::string text_;
  Span root_;
  std::string newline_;
  std::string indent_step_ = "  ";
};

}  // namespace kitprobe
