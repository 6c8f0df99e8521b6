// A machine in memory: files, links, programs that answer as a test tells them to, a driver and a registry.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "tests/unit/paths.h"
#include "toolchains/backends/nvidia/driver.h"
#include "toolchains/host/host.h"

namespace kitprobe {

using Behaviour = std::function<Outcome(const Command&)>;

Behaviour prints(std::string out);
Behaviour ends(Ending ending, int status = 0, std::string err = "");

// Build it first and then look at it: only looking is safe from several threads.
class FakeHost : Files, Processes, ToolCache, Registry {
 public:
  explicit FakeHost(Syntax syntax = Syntax::posix);

  // Each makes the directories above it, and replaces what was there.
  void add_dir(std::string_view path);
  void add_file(std::string_view path, std::string text = "");
  void add_link(std::string_view path, std::string target);
  void add_program(std::string_view path, Behaviour behaviour = prints(""));
  void add_script(std::string_view path, const std::string& body, Behaviour behaviour = ends(Ending::exited, 127));
  void add_device(std::string_view path, bool is_closed = false);
  // With all that lies under it.
  void remove(std::string_view path);

  void set(std::string_view variable, std::string_view value) { host.environment.set(variable, value); }
  void set_registry(std::string_view key, std::string_view name, std::string_view value);
  // Runs another program in a command's place, as a wrapper does.
  Behaviour forwarding_to(std::string_view program) const;
  // Every command that was run, in order.
  std::vector<Command> commands() const;

  Host host;  // with PATH=/usr/bin and HOME=/home/me, in /home/me/project; on Windows, in C:\Users\me\project
  nvidia::DriverAnswer driver_answer;
  bool runs_nothing = false;

 private:
  struct Node {
    std::string text;
    std::string link;
    Behaviour behaviour;
    bool is_directory = false;
    int stamp = 0;
    bool is_closed_device = false;
  };
  struct Fact {
    Outcome answer;
    std::map<Path, std::string> stamps;
  };

  std::optional<FileInfo> info(const Path& path) const override;
  std::optional<Path> real_path(const Path& path) const override;
  Strings list(const Path& dir) const override;
  std::optional<std::string> read(const Path& file, std::uint64_t offset, std::size_t count) const override;
  Outcome run(const Command& command) const override;

  std::optional<Outcome> look_up(const std::string& query) const override;
  void store(const std::string& query, const Outcome& answer, const Paths& dependencies) const override;
  std::optional<std::string> text(std::string_view key, std::string_view name) const override;
  Strings subkeys(std::string_view key) const override;

  void add(const Path& path, Node node);
  const Node* node_at(const Path& path) const;
  std::optional<Path> follow(const Path& path, int links_left) const;

  std::map<Path, Node> nodes_;
  std::map<Path, std::string> registry_;  // by key and name, which ignore case as paths do
  int clock_ = 0;
  mutable std::mutex mutex_;
  mutable std::vector<Command> commands_;
  mutable std::map<std::string, Fact> facts_;
};

}  // namespace kitprobe
