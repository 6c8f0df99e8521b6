// The packages of one install, as kitprobe-packages.json and an install's manifest have them.

#include "presets/json.h"
#include "probe/install/package.h"
#include "tests/fuzz/fuzz.h"

namespace kitprobe {

void fuzz(const std::string& input) {
  const Path file("/kitprobe-packages.json");
  const PackageSet set = parse_package_set(parse_json_object(input, file), file);
  for (const ExactPackage& package : set.packages) {
    require(!package.text().starts_with('-') && package.text().find_first_of(" \n/:=@[") == std::string::npos,
            "an installer can read a package only as a name and a version");
  }
  must_not_stop(
      [&] { require(to_json(parse_package_set(to_json(set), file)) == to_json(set), "it reads what it writes"); });
}

}  // namespace kitprobe
