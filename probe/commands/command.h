// A command is its flags, as data, and a function that calls the stages. The parser, the help, the man page, the
// reference and the completions are all made from that data.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "probe/pipeline/install.h"
#include "probe/proof/baseline.h"
#include "probe/proof/context.h"

namespace kitprobe {

struct Flag {
  std::string name;   // such as "--cuda"
  std::string value;  // what the help calls its value; empty for a switch
  std::string help;
  std::string letter;    // a short spelling, such as "-v"
  bool repeats = false;  // otherwise the last value wins
  Strings excludes;
  Strings choices;         // for completions
  std::string_view topic;  // its heading in the help
};

using Flags = std::vector<Flag>;

// Joins groups of flags, and gives each flag its group's topic.
Flags by_topic(std::initializer_list<std::pair<std::string_view, Flags>> groups);

// The parsed command line, by flag name. The operand is stored under its own name, such as "DIR".
class Arguments {
 public:
  void add(const std::string& name, Strings values) { values_[name] = std::move(values); }
  // Gives `--flag=~/dir` and `-DNAME=~/dir` the meaning that a shell gives to `--flag ~/dir`.
  void expand_homes(const Files& files, const Environment& environment);

  bool has(const std::string& name) const { return values_.contains(name); }
  Strings all(const std::string& name) const { return has(name) ? values_.at(name) : Strings(); }
  std::optional<std::string> last(const std::string& name) const {
    return has(name) ? std::optional(values_.at(name).back()) : std::nullopt;
  }

 private:
  std::map<std::string, Strings> values_;
};

// The help groups commands by these.
enum class Use : std::uint8_t { project, build, machine, daemon, help };

struct CommandSpec {
  std::string name;
  Use use = Use::project;
  std::string summary;
  std::string examples;
  Flags flags;
  std::function<void(const Context&, const Arguments&, Run&)> run;
  Details details;  // its part of the report, still empty
  Flag operand{.name = "DIR", .help = "The project's directory (default: the current one)"};  // none if it has no name
  bool is_read_only = false;  // it changes no file and waits for no build, so files may be cached
  bool runs_command = false;  // the one after `--`
};

CommandSpec scan_command();
CommandSpec kits_command();
CommandSpec setup_command();
CommandSpec install_command();
CommandSpec validate_command();
CommandSpec env_command();
CommandSpec exec_command();
CommandSpec explain_command();
CommandSpec lock_command();
CommandSpec diff_command();
CommandSpec bundle_command();
CommandSpec serve_command();
CommandSpec status_command();
CommandSpec manual_command();
CommandSpec completion_command();

// The first is the one that runs when none is named.
const std::vector<CommandSpec>& all_commands();

constexpr std::string_view program_summary =
    "kitprobe finds a CUDA toolkit and a C++ compiler that work together (a kit), tests them by\n"
    "building and running kernels, and writes them as a CMake preset.";

constexpr std::string_view requirements_topic = "Requirements";

// Appends the requirement flags, which every command that chooses a kit takes.
Flags with_requirement_flags(Flags flags);

Flag project_flag();
Flag flag_for(Requirement requirement);
Flag level_flag();
Flag prefix_flag();
Flag bundle_flag(Strings excludes);
Flag baseline_flag();
Flag tolerance_flag();
Flag free_gpus_flag(Strings excludes);
Flag wait_flag();

Flags common_flags();

// The flag's value, which must be above 0 and at most `most`. Number is double or unsigned.
template <typename Number>
Number number_of(const Arguments& arguments, const std::string& flag, Number otherwise, Number most);

// The same for a time, which may also be 0.
Seconds seconds_of(const Arguments& arguments, const std::string& flag, Seconds otherwise, Seconds most);

Invocation invocation_of(const Host& host, const Arguments& arguments, Goal goal = Goal::kit_and_gpus,
                         GpuMode default_gpu_mode = GpuMode::automatic);

// The directory of `--bundle`. Flags that would choose a kit stop the command.
std::optional<Path> bundle_of(const Host& host, const Arguments& arguments, const Invocation& invocation);
// Reads `--baseline`, which also sets the invocation's level.
std::optional<Baseline> baseline_of(const Host& host, const Arguments& arguments, Invocation& invocation);

// The directory of installs. Having none stops the command.
Path install_dir_of(const Host& host, const Arguments& arguments);
// Also has the invocation search the directory of `--prefix`.
InstallOptions install_options_of(const Host& host, const Arguments& arguments, Invocation& invocation);

}  // namespace kitprobe
