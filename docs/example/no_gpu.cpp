#include <stdexcept>

#include "gpu.h"

std::string why_no_gpu() {
  return "this build has no CUDA";
}

Histogram count_on_gpu(const std::string& /*bytes*/) {
  throw std::logic_error(why_no_gpu());
}
