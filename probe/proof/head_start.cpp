#include "probe/proof/head_start.h"

#include "probe/cache/cache.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// Only the variables that the preset changes are stored, since the user's own may hold secrets.
std::string packed(const Command& command, const Environment& own) {
  Strings changes = command.environment.assignments();
  std::erase_if(changes, [&](const std::string& text) { return own.find(before(text, "=")) == after(text, "="); });
  return pack({command.program.text(), pack(command.arguments), pack(changes)});
}

std::optional<Command> unpacked(std::string_view text, const Host& host) {
  const Strings fields = unpack(text).value_or(Strings());
  if (fields.size() != 3) return std::nullopt;
  const Path program = host.path(fields[0]);
  Command command{.program = program,
                  .arguments = unpack(fields[1]).value_or(Strings()),
                  .environment = host.environment,
                  .dir = program.parent(),
                  .deadline = host.deadline,
                  .output_renews_deadline = true};
  for (const std::string& change : unpack(fields[2]).value_or(Strings()))
    command.environment.set(before(change, "="), after(change, "=").value_or(""));
  return command;
}

bool is_same(const Command& one, const Command& other) {
  return one.program == other.program && one.arguments == other.arguments && one.dir == other.dir &&
         one.environment.variables() == other.environment.variables();
}

}  // namespace

HeadStart::HeadStart(const Host& host, std::string key)
    : host_(host),
      key_("head start for " + std::move(key)),
      remembered_(host.tool_cache.look_up(key_).value_or(Outcome()).out) {
  for (const std::string& text : unpack(remembered_).value_or(Strings())) {
    auto command = unpacked(text, host);
    if (!command || early_.size() == host.jobs) break;
    auto is_unwanted = std::make_shared<std::atomic<bool>>(false);
    command->should_stop = [is_unwanted] { return is_unwanted->load(); };
    early_.push_back({*command, state_of(host.files, {command->program}), is_unwanted,
                      std::async(std::launch::async, [&host, early = *command] { return host.processes.run(early); })});
  }
}

HeadStart::~HeadStart() {
  stop_early_runs();
}

// Waits for them too, since a GPU in an exclusive mode admits one process.
void HeadStart::stop_early_runs() const {
  for (const EarlyRun& early : early_) *early.is_unwanted = true;
  early_.clear();
}

Outcome HeadStart::run(const Command& command) const {
  if (!command.runs_on_gpu) return host_.processes.run(command);
  std::unique_lock lock(mutex_);
  std::future<Outcome> started;
  const auto early = std::ranges::find_if(early_, [&](const EarlyRun& one) { return is_same(one.command, command); });
  if (early != early_.end() && early->program_state == state_of(host_.files, {command.program})) {
    started = std::move(early->outcome);
    early_.erase(early);
  } else {
    stop_early_runs();
  }
  lock.unlock();

  Outcome outcome = started.valid() ? started.get() : host_.processes.run(command);
  lock.lock();
  asked_.push_back(command);
  all_passed_ = all_passed_ && outcome.succeeded();
  return outcome;
}

void HeadStart::remember(std::size_t gpu_count) const {
  const std::scoped_lock lock(mutex_);
  if (!all_passed_ || asked_.size() != gpu_count) asked_.clear();
  Strings texts = map_to(asked_, [&](const Command& command) { return packed(command, host_.environment); });
  std::ranges::sort(texts);
  const std::string text = texts.empty() ? "" : pack(texts);
  if (text != remembered_) host_.tool_cache.store(key_, {.out = text}, map_to(asked_, &Command::program));
}

}  // namespace kitprobe
