// A built suite in a directory: its programs under bin/, and a manifest of the kit and of their checksums.
//
// Later releases must keep reading format 1, of which tests/samples/format-1 has a sample. The manifest's keys are:
//
//   format, kitprobe                            1, and the version that wrote it
//   system, libc                                such as linux-x86_64, which other systems refuse; libc only for musl
//   kit, versions, cuda, architectures, level   how it was built
//   backend, float_flags                        likewise, and absent for nvcc and for no flags
//   programs                                    what runs, in order
//   files                                       a checksum for each file in bin/
//   checksum                                    that of the other keys, in their order
//
// The checksums catch damage. They are not a signature.

#pragma once

#include "probe/config/config.h"
#include "toolchains/kits/requirement_table.h"

namespace kitprobe {

constexpr std::string_view bundle_manifest_name = "kitprobe-bundle.json";

// How a bundle was built.
struct BundleFacts {
  Path dir;
  std::string kit;
  std::string versions;
  Version cuda;  // empty for a kit with no CUDA
  Architectures architectures;
  Level level = Level::quick;
  Strings float_flags;
  const Backend* backend = nullptr;  // null for a CPU kit
  Target target;
};

struct Bundle {
  BundleFacts facts;
  Strings programs;                          // in the order in which they run
  std::map<std::string, std::string> files;  // the bytes of each file of bin/
};

// Stops the command unless the directory is new, empty or an earlier bundle.
void require_room_for_bundle(const Files& files, const Path& dir);

void write_bundle(const Host& host, const Bundle& bundle);

// Stops the command if the bundle is damaged, or is for another system.
Bundle read_bundle(const Host& host, const Path& dir);

// What a bundle was built with, as far as its manifest tells.
BuiltWith built_with(const BundleFacts& facts);

}  // namespace kitprobe
