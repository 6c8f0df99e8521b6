// What the commands of one reading of a project share.
#pragma once

#include <set>

#include "presets/listfile/parser.h"
#include "presets/listfile/scopes.h"
#include "presets/regex.h"
#include "toolchains/host/host.h"

namespace kitprobe::listfile {

struct Place {
  Path file;
  int line = 0;
};

// A project's files, parsed once for all readings.
class Sources {
 public:
  Sources(const Host& on, Path in) : host(on), dir(std::move(in)) {}

  // Null if the file cannot be read.
  const Calls* calls_in(const Path& file);
  const Regex& regex(const std::string& expression);

  const Host& host;
  Path dir;

 private:
  std::map<Path, std::optional<Calls>> parsed_;
  std::unordered_map<std::string, Regex> regexes_;
};

// An argument after its variables were expanded, and it was split into list elements.
struct Word {
  std::string text;
  bool is_quoted = false;
};
using Words = std::vector<Word>;

struct State {
  Sources& sources;
  Scopes variables;
  Place place;  // inside a function or a macro, that of the outermost call
  std::set<std::string> targets;
  std::function<bool(const std::string&)> is_command;
  std::unordered_map<std::string, Place> read_while_unset;  // a user may be meant to set these
  std::map<std::string, std::string> macro_arguments;       // of the macro that is running

  // A variable's value as the project would see it. Null if it is not set.
  const std::string* read(const std::string& name);
  Words expand(const std::vector<Argument>& arguments);
  // Also sets CMAKE_MATCH_<n>. Nothing if it cannot be told whether the text matches.
  std::optional<RegexMatch> match(const std::string& expression, std::string_view text);
};

}  // namespace kitprobe::listfile
