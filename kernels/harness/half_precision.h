// Half precision for references, worked out from its definition and not with CUDA's headers.
#pragma once

#include <cmath>

namespace suite {

// The nearest value with eleven significant bits, ties to even. For values in half precision's normal range.
inline double round_to_half(double value) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::nearbyint(std::ldexp(fraction, 11)), exponent - 11);
}

}  // namespace suite
