#include "tests/unit/fake_host.h"

#include "toolchains/base/lists.h"

namespace kitprobe {

Behaviour prints(std::string out) {
  return [out = std::move(out)](const Command&) { return Outcome{.out = out}; };
}

Behaviour ends(Ending ending, int status, std::string err) {
  return [outcome = Outcome{ending, status, "", std::move(err)}](const Command&) { return outcome; };
}

FakeHost::FakeHost(Syntax syntax)
    : host{*this, *this, *this, Environment(syntax),
           syntax == Syntax::windows ? windows("C:/Users/me/project") : posix("/home/me/project")} {
  host.jobs = 2;
  host.own_program = host.path("/kitprobe");
  if (host.is_windows()) {
    for (const char* drive : {"C:/", "D:/"}) nodes_[windows(drive)].is_directory = true;
    host.registry = this;
  } else {
    nodes_[posix("/")].is_directory = true;
    set("PATH", "/usr/bin");
    set("HOME", "/home/me");
  }
  add_dir(host.working_dir.text());
}

// As on a disk, a directory's stamp changes with its entries.
void FakeHost::add(const Path& path, Node node) {
  if (!real_path(path.parent())) add_dir(path.parent().text());
  const Path dir = resolve(*this, path.parent());
  nodes_[dir].stamp = node.stamp = ++clock_;
  nodes_[dir / path.name()] = std::move(node);
}

void FakeHost::add_dir(std::string_view path) {
  add(host.path(path), {.is_directory = true});
}

void FakeHost::add_file(std::string_view path, std::string text) {
  add(host.path(path), {.text = std::move(text)});
}

void FakeHost::add_device(std::string_view path, bool is_closed) {
  add(host.path(path), {.is_closed_device = is_closed});
}

void FakeHost::add_link(std::string_view path, std::string target) {
  add(host.path(path), {.link = std::move(target)});
}

void FakeHost::add_program(std::string_view path, Behaviour behaviour) {
  add(host.path(path), {.text = "\177ELF", .behaviour = std::move(behaviour)});
}

void FakeHost::add_script(std::string_view path, const std::string& body, Behaviour behaviour) {
  add(host.path(path), {.text = "#!/bin/sh\n" + body + "\n", .behaviour = std::move(behaviour)});
}

void FakeHost::remove(std::string_view path) {
  const Path dir = resolve(*this, host.path(path).parent());
  const Path gone = dir / host.path(path).name();
  std::erase_if(nodes_, [&](const auto& entry) { return entry.first.is_within(gone); });
  nodes_.at(dir).stamp = ++clock_;
}

void FakeHost::set_registry(std::string_view key, std::string_view name, std::string_view value) {
  registry_[windows(key) / name] = value;
}

Behaviour FakeHost::forwarding_to(std::string_view program) const {
  return [this, path = host.path(program)](Command command) {
    command.program = path;
    return run(command);
  };
}

std::vector<Command> FakeHost::commands() const {
  const std::scoped_lock lock(mutex_);
  return commands_;
}

std::optional<Path> FakeHost::follow(const Path& path, int links_left) const {
  const std::size_t root_length = host.is_windows() ? 3 : 1;
  Path at(path.text().substr(0, root_length), path.syntax());
  for (const std::string_view name : split(std::string_view(path.text()).substr(root_length), "/")) {
    const auto entry = nodes_.find((at / name).normal());
    if (entry == nodes_.end()) return std::nullopt;
    at = entry->first;  // in the letter case that it was made with
    if (entry->second.link.empty()) continue;
    const auto target = links_left == 0 ? std::nullopt : follow(at.parent() / entry->second.link, links_left - 1);
    if (!target) return std::nullopt;
    at = *target;
  }
  return at;
}

std::optional<Path> FakeHost::real_path(const Path& path) const {
  constexpr int most_links = 40;
  return path.empty() ? std::nullopt : follow(host.working_dir / path.text(), most_links);
}

const FakeHost::Node* FakeHost::node_at(const Path& path) const {
  const auto real = real_path(path);
  return real && nodes_.contains(*real) ? &nodes_.at(*real) : nullptr;
}

std::optional<FileInfo> FakeHost::info(const Path& path) const {
  const Node* node = node_at(path);
  if (node == nullptr) return std::nullopt;
  return FileInfo{node->is_directory, node->is_directory || node->behaviour, node->text.size(),
                  std::to_string(node->stamp), node->is_closed_device};
}

Strings FakeHost::list(const Path& dir) const {
  Strings names;
  const auto real = real_path(dir);
  if (!real) return names;
  for (auto entry = nodes_.upper_bound(*real); entry != nodes_.end(); ++entry) {
    if (!lowercase(entry->first.text()).starts_with(lowercase(real->text()))) break;
    if (entry->first.parent() == *real) names.push_back(entry->first.name());
  }
  return names;
}

std::optional<std::string> FakeHost::read(const Path& file, std::uint64_t offset, std::size_t count) const {
  const Node* node = node_at(file);
  if (node == nullptr || node->is_directory) return std::nullopt;
  return offset < node->text.size() ? node->text.substr(offset, count) : "";
}

Outcome FakeHost::run(const Command& command) const {
  if (command.program == host.own_program) return {.out = nvidia::text_of(driver_answer)};
  if (runs_nothing) return {.ending = Ending::refused};
  {
    const std::scoped_lock lock(mutex_);
    commands_.push_back(command);
  }
  const Node* node = node_at(command.program);
  if (node == nullptr || !node->behaviour) return {.ending = Ending::not_started, .err = "No such file or directory"};
  return node->behaviour(command);
}

std::optional<Outcome> FakeHost::look_up(const std::string& query) const {
  const std::scoped_lock lock(mutex_);
  const auto fact = facts_.find(query);
  if (fact == facts_.end()) return std::nullopt;
  for (const auto& [witness, stamp] : fact->second.stamps) {
    if (stamp_of(*this, witness) != stamp) return std::nullopt;
  }
  return fact->second.answer;
}

void FakeHost::store(const std::string& query, const Outcome& answer, const Paths& dependencies) const {
  Fact fact{answer, {}};
  for (const Path& witness : dependencies) fact.stamps[witness] = stamp_of(*this, witness);
  const std::scoped_lock lock(mutex_);
  facts_[query] = std::move(fact);
}

std::optional<std::string> FakeHost::text(std::string_view key, std::string_view name) const {
  const auto value = registry_.find(windows(key) / name);
  return value == registry_.end() ? std::nullopt : std::optional(value->second);
}

Strings FakeHost::subkeys(std::string_view key) const {
  Strings names;
  for (const auto& [value, text] : registry_) {
    if (value.parent().parent() == windows(key)) add_once(names, value.parent().name());
  }
  return names;
}

}  // namespace kitprobe
