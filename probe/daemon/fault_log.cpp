#include "probe/daemon/fault_log.h"

#include "probe/report/daemon_json.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

constexpr int state_format = 1;
constexpr std::string_view fault_prefix = "fault-";
constexpr const char* history_file = "history.json";

// An AMD GPU may have the path of its device in place of a UUID.
std::string file_name_of(std::string uuid) {
  std::ranges::replace_if(uuid, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return fmt::format("{}{}.json", fault_prefix, uuid);
}

LatchedGpu latched_gpu_in(const std::string& name, const std::string& text) {
  const Json json = Json::parse(text, nullptr, false);
  LatchedGpu latched{identity_in(json), map_to(member(json, "faults"), finding_in)};
  if (member(json, "format") == state_format && member(json, "faults").is_array() &&
      file_name_of(latched.gpu.uuid) == name)
    return latched;
  const std::string uuid(before(std::string_view(name).substr(fault_prefix.size()), ".json"));
  return {{uuid},
          {{.code = Code::file_invalid,
            .message = fmt::format("A fault of {} was latched, and its record cannot be read.", uuid),
            .evidence = name + " in the daemon's state directory",
            .fix = "Look at the GPU and the daemon's log, and then run `kitprobe status --clear`.",
            .gpus = {uuid}}}};
}

}  // namespace

bool FaultLog::has_fault(const std::string& uuid) const {
  const LatchedGpu* found = first_where(latched, [&](const LatchedGpu& one) { return one.gpu.uuid == uuid; });
  return found != nullptr && !found->faults.empty();
}

bool FaultLog::has_any_fault() const {
  return std::ranges::any_of(latched, [](const LatchedGpu& one) { return !one.faults.empty(); });
}

void FaultLog::record(const Finding& finding, WallTime now) {
  if (finding.is_error()) ++failures;
  if (history.size() >= longest_history) history.erase(history.begin(), history.end() - (longest_history - 1));
  history.push_back({now, finding});
  history.back().finding.evidence = excerpt(finding.evidence);
}

void FaultLog::latch(const KnownGpu& gpu, Finding fault, WallTime now) {
  LatchedGpu* entry = first_where(latched, [&](const LatchedGpu& one) { return one.gpu.uuid == gpu.uuid; });
  if (entry == nullptr) entry = &latched.emplace_back();
  if (Finding* known = first_where(entry->faults, [&](const Finding& one) { return one.code == fault.code; })) {
    known->fix = fault.fix;  // the other GPUs' results may since have shown that the card is to blame
    return;
  }
  if (entry->faults.empty()) entry->gpu = gpu;
  fault.gpus = {gpu.uuid};
  record(fault, now);
  fault.evidence += "\nfirst seen at " + utc_text(now);
  entry->faults.push_back(std::move(fault));
}

void FaultLog::clear(WallTime now) {
  for (LatchedGpu& entry : latched) {
    if (entry.faults.empty()) continue;
    entry.faults.clear();
    record({.code = Code::fault_latched,
            .message = fmt::format("The faults of GPU {} were cleared.", entry.gpu.number),
            .gpus = {entry.gpu.uuid}},
           now);
  }
}

StateFiles files_of(const FaultLog& log) {
  StateFiles files;
  for (const auto& [gpu, faults] : log.latched) {
    Json json{{"format", state_format}};
    json.update(identity_json(gpu));
    json["faults"] = map_to(faults, finding_json);
    files[file_name_of(gpu.uuid)] = indented_text(json) + "\n";
  }
  if (log.history.empty() && log.listed_gpus.empty()) return files;
  const Json history{{"format", state_format},
                     {"failures", log.failures},
                     {"history", map_to(log.history, history_entry_json)},
                     {"gpus", map_to(log.listed_gpus, identity_json)}};
  files[history_file] = indented_text(history) + "\n";
  return files;
}

FaultLog fault_log_in(const StateFiles& files) {
  const DaemonDetails past =
      daemon_in(files.contains(history_file) ? Json::parse(files.at(history_file), nullptr, false) : Json());
  FaultLog log{.history = past.history, .failures = past.failures, .listed_gpus = {past.gpus.begin(), past.gpus.end()}};
  for (const auto& [name, text] : files) {
    if (name.starts_with(fault_prefix)) log.latched.push_back(latched_gpu_in(name, text));
  }
  return log;
}

}  // namespace kitprobe
