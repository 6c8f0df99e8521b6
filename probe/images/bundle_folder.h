// A built suite in a folder: its programs under bin/, and a manifest of the kit and of their checksums.

#pragma once

#include "probe/report/report.h"

namespace kitprobe {

struct Bundle {
  BundleFacts facts;
  Strings programs;                          // in the order in which they run
  std::map<std::string, std::string> files;  // the bytes of each file of bin/
};

// Stops the command unless the folder is new, empty or an earlier bundle.
void require_room_for_bundle(const Files& files, const Path& folder);

void write_bundle(const Host& host, const Bundle& bundle);

// Stops the command unless it is whole, and for this system.
Bundle read_bundle(const Host& host, const Path& folder);

}  // namespace kitprobe
