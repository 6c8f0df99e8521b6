// The bytes of /etc/ld.so.cache, which under `scan --root` are those of any image.

#include "tests/fuzz/fuzz.h"
#include "toolchains/libraries/loader.h"

namespace kitprobe {

void fuzz(const std::string& input) {
  for (const std::string& bytes : {input, "glibc-ld.so.cache1.1" + input}) {
    const Paths files = read_loader_cache(bytes);
    require(files.size() <= bytes.size() / 24, "it lists no more than the file has room for");
    for (const Path& file : files) require(file.text().find('\0') == std::string::npos, "a name ends at its zero");
  }
}

}  // namespace kitprobe
