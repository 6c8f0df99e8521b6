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
  bool approximates_sine_and_logarithm = false;
  bool never_fuses = false;
  // clang's -ffast-math, which goes further than nvcc's. It leaves infinities, NaN and the sign of zero open, and
  // applies to doubles too.
  bool assumes_finite = false;
};

#ifdef SUITE_AMD
constexpr bool is_amd = true;
#else
constexpr bool is_amd = false;
#endif

// kitprobe reads them from the compiler's command line. How the code behaves is no guide: that is what is checked.
inline FloatFlags preset_flags() {
  const char* given = std::getenv("KITPROBE_FLOAT_FLAGS");
  const auto has = [&](const char* flag) { return given != nullptr && std::strstr(given, flag) != nullptr; };
  FloatFlags flags;
  flags.assumes_finite = has("-ffast-math");
  const bool rounds_loosely = flags.assumes_finite || (is_amd && has("-fno-hip-fp32-correctly-rounded-divide-sqrt"));
  flags.fast_math = has("--use_fast_math") || flags.assumes_finite;
  flags.flushes_subnormals = has("-ftz=true") || has("-fgpu-flush-denormals-to-zero") || flags.assumes_finite;
  flags.approximates_division = has("-prec-div=false") || rounds_loosely;
  flags.approximates_square_root = has("-prec-sqrt=false") || rounds_loosely;
  flags.approximates_sine_and_logarithm = flags.fast_math || has("-fgpu-approx-transcendentals");
  flags.never_fuses = has("-fmad=false") || has("-ffp-contract=off");
#if defined(SUITE_DEVICE_CLANG) && !defined(SUITE_AMD)
  // clang takes sqrtf from libdevice without setting __CUDA_PREC_SQRT, which gives nvcc's -prec-sqrt=false.
  flags.approximates_square_root = true;
#endif
  return flags;
}

}  // namespace suite
