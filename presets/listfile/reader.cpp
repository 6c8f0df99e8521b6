#include "presets/listfile/reader.h"

#include <utility>

#include "presets/listfile/conditions.h"
#include "toolchains/base/lists.h"

namespace kitprobe::listfile {
namespace {

constexpr int deepest_nesting = 120;
constexpr int most_rounds = 2000;
// One long-running helper must not use up the steps that the rest of the project needs.
constexpr int most_steps_of_a_call = 4000;
constexpr std::size_t bytes_per_step = 256;

// How a body ended.
enum class Flow : std::uint8_t { on, broke, continued, returned };

bool raises_error(const Calls& body) {
  return std::ranges::any_of(body, [](const Call& call) {
    return call.name == "message" && !call.arguments.empty() && call.arguments[0].text.ends_with("_ERROR");
  });
}

class Reader {
 public:
  Reader(Sources& sources, const Assumptions& assumptions, std::size_t most_steps,
         const std::function<void(const Step&)>& observe)
      : state_{.sources = sources}, assumptions_(assumptions), most_steps_(most_steps), observe_(observe) {
    state_.is_command = [this](const std::string& name) { return definitions_.contains(name); };
  }

  Reading read() {
    for (const auto& [name, value] : assumptions_.cache) variables().set_global(name, value);
    variables().set("CMAKE_SOURCE_DIR", state_.sources.dir.text());
    run(assumptions_.prelude);
    read_directory(state_.sources.dir);
    reading_.read_while_unset = std::move(state_.read_while_unset);
    return std::move(reading_);
  }

 private:
  struct Definition {
    const Call* call;
    Strings parameters;
  };

  Scopes& variables() { return state_.variables; }
  Path path_in(const std::string& variable) { return Path(variables().text(variable), state_.sources.dir.syntax()); }

  Arguments arguments_of(const Call& call) {
    Words words = state_.expand(call.arguments);
    Strings texts;
    texts.reserve(words.size());
    std::size_t bytes = 0;
    for (Word& word : words) bytes += texts.emplace_back(std::move(word.text)).size() + sizeof(Word);
    reading_.steps += bytes / bytes_per_step;
    return Arguments(std::move(texts));
  }

  Flow run(const Calls& body) {
    Flow flow = Flow::on;
    ++depth_;
    for (const Call& call : body) {
      if (++reading_.steps > most_steps_ || depth_ > deepest_nesting) break;
      steps_of_call_ = is_in_definition_ ? steps_of_call_ + 1 : 0;
      if (steps_of_call_ > most_steps_of_a_call) break;
      if (!is_in_definition_) state_.place.line = call.line;
      flow = run(call);
      if (flow != Flow::on) break;
    }
    --depth_;
    return flow;
  }

  Flow run(const Call& call) {
    const std::string& name = call.name;
    if (name == "if") return run_if(call.body);
    if (name == "while") return run_while(call);
    if (name == "break") return Flow::broke;
    if (name == "continue") return Flow::continued;
    if (name == "message") return Flow::on;  // an error of the project's must not hide what it needs further on
    const Arguments words = arguments_of(call);
    if (name == "foreach") return run_foreach(words, call.body);
    if (name == "block") return run(call.body);
    if (name == "include_guard") return guarded_files_.insert(state_.place.file).second ? Flow::on : Flow::returned;
    if (name == "return") {
      for (const std::string& result : words.range(1)) variables().set_in_parent(result, variables().text(result));
      return Flow::returned;
    }
    if (name == "function" || name == "macro") {
      definitions_[lowercase(words[0])] = {&call, words.range(1)};
      return Flow::on;
    }
    if (name == "cmake_language" && words[0] == "CALL") return dispatch(lowercase(words[1]), Arguments(words.range(2)));
    return dispatch(name, words);
  }

  Flow dispatch(const std::string& name, const Arguments& words) {
    if (const auto defined = definitions_.find(name); defined != definitions_.end())
      return call_definition(Definition(defined->second), words);
    // A project that replaces a command calls the real one with an underscore in front.
    if (name.starts_with('_') && definitions_.contains(name.substr(1))) {
      run_builtin(name.substr(1), words);
    } else {
      run_builtin(name, words);
    }
    return Flow::on;
  }

  void run_builtin(const std::string& name, const Arguments& words) {
    if (!state_.place.file.empty()) observe_({name, words, state_, !is_in_doubt_});
    if (name == "include") {
      if (!read_module(words[0])) read_file(path_in("CMAKE_CURRENT_SOURCE_DIR") / words[0]);
    } else if (name == "add_subdirectory") {
      const Path dir = (path_in("CMAKE_CURRENT_SOURCE_DIR") / words[0]).normal();
      variables().enter();
      read_directory(dir);
      variables().leave();
    } else if (name == "find_package") {
      find_package(words);
    } else {
      run_command(state_, name, words);
    }
  }

  void find_package(const Arguments& words) {
    const std::string& package = words[0];
    if (const std::string model = "kitprobe_find_" + lowercase(package); definitions_.contains(model)) {
      dispatch(model, words);
      return;
    }
    read_module("Find" + package);
    for (const std::string& prefix : {package, uppercase(package)}) {
      variables().set(prefix + "_FOUND", std::string(words.has("REQUIRED") ? "TRUE" : unknown));
      variables().set(prefix + "_VERSION", std::string(unknown));
    }
  }

  bool read_module(const std::string& name) {
    return std::ranges::any_of(elements_of(variables().text("CMAKE_MODULE_PATH")), [&](const std::string& dir) {
      return read_file(path_in("CMAKE_CURRENT_SOURCE_DIR") / dir / (name + ".cmake"));
    });
  }

  void read_directory(const Path& dir) {
    variables().set("CMAKE_CURRENT_SOURCE_DIR", dir.text());
    read_file(dir / "CMakeLists.txt");
  }

  void enter_file(const Place& place) {
    state_.place = place;
    variables().set("CMAKE_CURRENT_LIST_FILE", place.file.text());
    variables().set("CMAKE_CURRENT_LIST_DIR", place.file.parent().text());
  }

  bool read_file(const Path& file) {
    const Calls* calls = is_known(file.text()) ? state_.sources.calls_in(file.normal()) : nullptr;
    if (calls == nullptr) return false;
    const Place caller = state_.place;
    enter_file({file.normal()});
    const int steps_of_caller = steps_of_call_;
    run_apart(*calls, false);
    steps_of_call_ = steps_of_caller;
    enter_file(caller);
    return true;
  }

  // Runs a file or a function. Neither sees a macro's arguments, and a return() ends there.
  void run_apart(const Calls& body, bool is_definition) {
    auto macro_arguments = std::exchange(state_.macro_arguments, {});
    const bool was_in_definition = std::exchange(is_in_definition_, is_definition);
    const bool was_in_doubt = is_in_doubt_;
    run(body);
    is_in_doubt_ = was_in_doubt;
    is_in_definition_ = was_in_definition;
    state_.macro_arguments = std::move(macro_arguments);
  }

  Flow call_definition(const Definition& definition, const Arguments& words) {
    Variables given{{"ARGC", std::to_string(words.size())},
                    {"ARGV", words.list(0)},
                    {"ARGN", words.list(definition.parameters.size())}};
    constexpr std::size_t most_numbered = 10;
    for (std::size_t at = 0; at < std::min(words.size(), most_numbered); ++at)
      given["ARGV" + std::to_string(at)] = words[at];
    for (std::size_t at = 0; at < definition.parameters.size(); ++at) given[definition.parameters[at]] = words[at];

    if (definition.call->name == "macro") {
      std::swap(state_.macro_arguments, given);
      const bool was_in_definition = std::exchange(is_in_definition_, true);
      const Flow flow = run(definition.call->body);
      is_in_definition_ = was_in_definition;
      std::swap(state_.macro_arguments, given);
      return flow;
    }
    variables().enter();
    for (auto& [name, value] : given) variables().set(name, std::move(value));
    run_apart(definition.call->body, true);
    variables().leave();
    return Flow::on;
  }

  // Follows bodies of which only one would run. A null one stands for running none.
  Flow run_one_of(const std::vector<const Calls*>& bodies) {
    if (bodies.size() == 1) return bodies[0] == nullptr ? Flow::on : run(*bodies[0]);
    std::set<Flow> flows;
    const bool was_in_doubt = std::exchange(is_in_doubt_, true);
    variables().try_each(bodies.size(),
                         [&](std::size_t at) { flows.insert(bodies[at] == nullptr ? Flow::on : run(*bodies[at])); });
    // After a return() that may have happened, the rest of the file or function may not.
    is_in_doubt_ = was_in_doubt || (flows.size() > 1 && flows.contains(Flow::returned));
    return flows.size() == 1 ? *flows.begin() : Flow::on;
  }

  std::vector<const Calls*> possible_branches(const Calls& clauses, VersionTrial* trial = nullptr) {
    std::vector<const Calls*> branches;
    for (const Call& clause : clauses) {
      const Truth holds = clause.name == "else" ? Truth::yes : evaluate(state_, state_.expand(clause.arguments), trial);
      if (holds != Truth::no) branches.push_back(&clause.body);
      if (holds == Truth::yes) return branches;
    }
    branches.push_back(nullptr);
    return branches;
  }

  static bool is_error(const Calls* branch) { return branch != nullptr && raises_error(*branch); }

  Flow run_if(const Calls& clauses) {
    if (std::ranges::any_of(clauses, raises_error, &Call::body)) {
      for (const std::string& version : assumptions_.versions) find_limits(clauses, version);
    }
    auto branches = possible_branches(clauses);
    // A configure that succeeds took no branch that ends in an error.
    if (!std::ranges::all_of(branches, is_error)) std::erase_if(branches, is_error);
    return run_one_of(branches);
  }

  // Tries a tool's version at each number that the clauses compare it with, to see where the errors start.
  void find_limits(const Calls& clauses, const std::string& assumed) {
    VersionTrial trial{assumed};
    const auto refuses = [&](const Version& version) {
      trial.pretended = version;
      return std::ranges::all_of(possible_branches(clauses, &trial), is_error);
    };
    const auto note = [&](std::string_view relation, const Version& limit) {
      reading_.limits.push_back({assumed, std::string(relation) + limit.text(), state_.place, !is_in_doubt_});
    };
    const bool refuses_oldest = refuses({0});
    if (trial.compared_with.empty()) return;
    const bool refuses_newest = refuses({9999});
    const std::vector<Version> limits(trial.compared_with.begin(), trial.compared_with.end());
    const auto just_above = [](const Version& limit) { return Version::parse(limit.text() + ".999").value_or(limit); };
    for (const Version& limit : refuses_oldest ? limits : std::vector<Version>()) {
      if (refuses(limit) && refuses(just_above(limit))) continue;
      note(">=", limit);
      break;
    }
    for (auto limit = limits.rbegin(); refuses_newest && limit != limits.rend(); ++limit) {
      const bool is_last = std::next(limit) == limits.rend();
      const bool refuses_below = is_last ? refuses_oldest : refuses(just_above(*std::next(limit)));
      if (refuses(*limit) && refuses_below) continue;
      note(refuses(*limit) ? "<" : "<=", *limit);
      break;
    }
  }

  Strings loop_values(const Arguments& words) {
    if (words[1] == "RANGE") {
      const auto first = words.size() > 3 ? parse_int(words[2]) : 0;
      const auto last = parse_int(words[words.size() > 3 ? 3 : 2]);
      const int stride = std::max(1, parse_int(words[4]).value_or(1));
      if (!first || !last || std::int64_t{*last} - *first > most_rounds) return {std::string(unknown)};
      Strings values;
      for (std::int64_t value = *first; value <= *last; value += stride) values.push_back(std::to_string(value));
      return values;
    }
    if (words[1] != "IN") return words.range(1);
    if (words[2] == "ZIP_LISTS") return {};
    Strings values;
    for (const std::string& list : words.range(3, words.find("ITEMS")))
      append(values, elements_of(variables().text(list)));
    append(values, words.range(words.find("ITEMS") + 1));
    return values;
  }

  Flow run_foreach(const Arguments& words, const Calls& body) {
    const std::string* outer = variables().find(words[0]);
    const Scopes::Value saved = outer == nullptr ? Scopes::Value() : *outer;
    Flow flow = Flow::on;
    for (const std::string& value : loop_values(words)) {
      variables().set(words[0], value);
      flow = value == unknown ? run_one_of({&body, nullptr}) : run(body);
      if (flow == Flow::broke || flow == Flow::returned || ++reading_.steps > most_steps_) break;
    }
    variables().set(words[0], saved);
    return flow == Flow::returned ? flow : Flow::on;
  }

  Flow run_while(const Call& loop) {
    for (int round = 0; round < most_rounds && ++reading_.steps <= most_steps_; ++round) {
      const Truth holds = evaluate(state_, state_.expand(loop.arguments));
      if (holds == Truth::no) break;
      const Flow flow = holds == Truth::yes ? run(loop.body) : run_one_of({&loop.body, nullptr});
      if (flow == Flow::returned) return flow;
      if (flow == Flow::broke || holds == Truth::maybe) break;
    }
    return Flow::on;
  }

  State state_;
  const Assumptions& assumptions_;
  std::size_t most_steps_;
  const std::function<void(const Step&)>& observe_;
  Reading reading_;
  std::unordered_map<std::string, Definition> definitions_;
  std::set<Path> guarded_files_;
  int depth_ = 0;
  int steps_of_call_ = 0;  // since the last command outside any function or macro
  bool is_in_definition_ = false;
  bool is_in_doubt_ = false;
};

}  // namespace

Reading read_project(Sources& sources, const Assumptions& assumptions, std::size_t most_steps,
                     const std::function<void(const Step&)>& observe) {
  return Reader(sources, assumptions, most_steps, observe).read();
}

}  // namespace kitprobe::listfile
