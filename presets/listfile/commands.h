// The commands that only change variables. None of them writes a file or starts a program.
#pragma once

#include "presets/listfile/state.h"

namespace kitprobe::listfile {

// A command's arguments. One that is missing reads as empty, so a wrong call cannot go out of bounds.
struct Arguments {
  explicit Arguments(Strings words) : all(std::move(words)) {}

  const std::string& operator[](std::size_t index) const;
  const std::string& last() const { return (*this)[all.size() - 1]; }
  std::size_t size() const { return all.size(); }
  // The position of a keyword, or size().
  std::size_t find(std::string_view keyword) const;
  bool has(std::string_view keyword) const { return find(keyword) < size(); }
  const std::string& after(std::string_view keyword) const { return (*this)[find(keyword) + 1]; }
  Strings range(std::size_t first, std::size_t end = SIZE_MAX) const;
  std::string list(std::size_t first, std::size_t end = SIZE_MAX) const { return join(range(first, end), ";"); }

  Strings all;
};

// What a command that is not modelled might set becomes unknown.
void run_command(State& state, const std::string& name, const Arguments& arguments);

void run_list(State& state, const Arguments& words);
void run_string(State& state, const Arguments& words);
void run_math(State& state, const Arguments& words);
std::string replace_matches(State& state, const std::string& expression, const std::string& replacement,
                            std::string_view text);

}  // namespace kitprobe::listfile
