// histogram [--need-gpu] [DIRECTORY]: counts the bytes of a directory's files, on the CPU and on the GPU, and compares.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <stdexcept>

#include "gpu.h"

namespace {

constexpr int skipped = 77;  // CTest's SKIP_RETURN_CODE

std::string read_files(const std::filesystem::path& directory) {
  std::string bytes;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    if (!entry.is_regular_file()) continue;
    std::ifstream file(entry.path(), std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + entry.path().string());
    bytes.append(std::istreambuf_iterator<char>(file), {});
  }
  if (bytes.empty()) throw std::runtime_error(directory.string() + " has nothing to count");
  return bytes;
}

int run(const std::filesystem::path& directory, bool need_gpu) {
  const std::string bytes = read_files(directory);
  Histogram histogram{};
  for (const char byte : bytes) ++histogram[static_cast<unsigned char>(byte)];
  const auto commonest = std::max_element(histogram.begin(), histogram.end());
  std::cout << bytes.size() << " bytes; byte " << commonest - histogram.begin() << " occurs most, " << *commonest
            << " times\n";

  if (const std::string reason = why_no_gpu(); !reason.empty()) {
    std::cout << "Counted on the CPU only: " << reason << ".\n";
    return need_gpu ? skipped : 0;
  }
  if (count_on_gpu(bytes) != histogram) throw std::runtime_error("the GPU's counts differ from the CPU's");
  std::cout << "The GPU and the CPU agree.\n";
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const bool need_gpu = argc > 1 && std::string(argv[1]) == "--need-gpu";
  const int directory_at = need_gpu ? 2 : 1;
  try {
    return run(argc > directory_at ? argv[directory_at] : ".", need_gpu);
  } catch (const std::exception& error) {
    std::cerr << "histogram: " << error.what() << '\n';
    return 1;
  }
}
