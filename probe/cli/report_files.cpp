#include "probe/cli/report_files.h"

#include "probe/report/formats.h"
#include "probe/system/disk.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

struct ReportFile {
  const char* flag;
  std::string (&render)(const Report&);
  // How every release has begun such a file, and what it has put near the top.
  std::string_view start;
  std::string_view mark;
};

constexpr std::array report_files{ReportFile{"--junit", as_junit, "<?xml ", "<testsuite name=\"kitprobe "},
                                  ReportFile{"--html", as_html, "<!doctype html>", "<title>kitprobe"}};

// The shell may have sent such a stream to a log, which is then added to.
bool is_standard_stream(const Files& files, const Path& file) {
  return same_file(files, file, Path("/dev/stdout")) || same_file(files, file, Path("/dev/stderr"));
}

void require_room(const Files& files, const ReportFile& kind, const Path& file) {
  const auto info = files.info(file);  // a device or a pipe has no size
  if (!info || info->is_directory || info->size == 0 || is_standard_stream(files, file)) return;
  const std::string top = files.read(file, 0, 1024).value_or("");
  if (top.starts_with(kind.start) && contains(top, kind.mark)) return;
  throw Stop({Code::usage, fmt::format("{} is not a report that `{}` wrote, and is not replaced.", file, kind.flag), "",
              fmt::format("Name a new file right after `{}`, or remove that one.", kind.flag)});
}

Path path_of(const std::string& name) {
  return (working_dir() / name).normal();
}

}  // namespace

void require_room_for_report_files(const Files& files, const Arguments& arguments) {
  for (const ReportFile& kind : report_files) {
    if (const auto name = arguments.last(kind.flag)) require_room(files, kind, path_of(*name));
  }
}

void write_report_files(const Files& files, const Arguments& arguments, const Report& report) {
  std::optional<Finding> failure;
  for (const ReportFile& kind : report_files) {
    const auto name = arguments.last(kind.flag);
    if (!name) continue;
    try {
      const Path file = path_of(*name);
      require_room(files, kind, file);  // the command itself may have written it
      make_directories(file.parent());
      (is_standard_stream(files, file) ? append_to_file : overwrite_file)(file, kind.render(report));
    } catch (const Stop& stop) {
      failure = failure.value_or(stop.finding());
    }
  }
  if (failure) throw Stop(*failure);
}

}  // namespace kitprobe
