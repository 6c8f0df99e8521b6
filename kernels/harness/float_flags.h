// The preset's floating-point flags. A check holds the operations that they change to the bounds that they have.
#pragma once

#include <cstdlib>
#include <cstring>

namespace suite {

struct FloatFlags {
  bool fast_math = false;
  bool flushes_subnormals = false;
  bool approximates_division = false;
  bool approximates_square_root = false;
  bool never_fuses = false;
};

// kitprobe reads them from the compiler's command line. How the code behaves is no guide: that is what is checked.
inline FloatFlags preset_flags() {
  const char* flags = std::getenv("KITPROBE_FLOAT_FLAGS");
  const auto has = [&](const char* flag) { return flags != nullptr && std::strstr(flags, flag) != nullptr; };
  return {has("--use_fast_math"), has("-ftz=true"), has("-prec-div=false"), has("-prec-sqrt=false"),
          has("-fmad=false")};
}

}  // namespace suite
