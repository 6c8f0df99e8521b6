#include <csignal>

#include "probe/system/launch.h"
#include "probe/system/real_host.h"

namespace kitprobe {
namespace {

bool is_living_descendant(const Files& files, const Path& process, const Child& child) {
  // /proc/ID/stat reads "ID (NAME) STATE PARENT GROUP SESSION …", and a name may hold anything.
  const std::string status = read_text(files, process / "stat").value_or("");
  const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), " ");
  if (fields.size() < 4 || fields[0] == "Z") return false;
  return parse_int(fields[3]) == child.id ||
         contains(read_text(files, process / "environ").value_or(""), child.mark + '\0');
}

}  // namespace

void kill_group(const Child& child) {
  ::kill(-child.id, SIGKILL);
}

void kill_descendants(const Child& child) {
  constexpr int most_rounds = 50;  // a process stuck in a driver cannot die, and must not hold kitprobe up
  kill_group(child);
  const RealFiles files;
  const Path processes("/proc");
  for (int round = 0; round < most_rounds; ++round) {
    bool found = false;
    for (const std::string& name : files.list(processes)) {
      const auto id = parse_int(name);
      if (id && is_living_descendant(files, processes / name, child)) found = ::kill(*id, SIGKILL) == 0 || found;
    }
    if (!found) return;
    ::usleep(2000);
  }
}

}  // namespace kitprobe
