#pragma once

#include <memory>

#include "toolchains/host/host.h"

namespace kitprobe {

// An unpacked container image or a mounted volume, as a host that has files and runs nothing. Paths are as the image
// sees them, and no link leads out of it. Its variables are a fresh install's, and none are the caller's.
class Image {
 public:
  Image(const Host& real, const Path& root);
  ~Image();
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;

  const Host& host() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace kitprobe
