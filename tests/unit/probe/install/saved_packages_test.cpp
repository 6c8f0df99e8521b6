#include "probe/install/saved_packages.h"

#include "tests/unit/machine.h"
#include "tests/unit/testing.h"

namespace kitprobe {
namespace {

struct WithSavedFile : Machine {
  std::vector<PackageSet> read(const std::string& package, const std::string& format = "1") {
    add_file("/kitprobe-packages.json", R"({"format": )" + format +
                                            R"(, "installs": [{"repository": "conda-forge", "platform": "linux-64", )" +
                                            R"("packages": [)" + package + "]}]}");
    return read_saved_packages(host, host.path("/kitprobe-packages.json"));
  }
};

TEST_CASE_METHOD(WithSavedFile, "A saved package cannot smuggle an option, a channel or an address to the installer") {
  CHECK(read(R"({"name": " Ninja", "version": "1.13.2 "})").at(0).packages.at(0).text() == "ninja-1.13.2");
  for (const std::string word : {"--index-url=x", "other::ninja", "https://x/a.whl", "../a.whl", "a\\nb", "a b", ""}) {
    for (const std::string& package :
         {R"({"version": "1", "name": ")" + word + "\"}", R"({"name": "a", "version": ")" + word + "\"}",
          R"({"name": "a", "version": "1", "build": ")" + word + "\"}"})
      CHECK(code_of(stop_of([&] { read(package); })) == "file-invalid");
  }
}

TEST_CASE_METHOD(WithSavedFile, "Saved packages of a later format are refused as such") {
  CHECK(stop_of([&] { read("", "2"); }).value_or(Finding()).fix == "Update kitprobe.");
}

}  // namespace
}  // namespace kitprobe
