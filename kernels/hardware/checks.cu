// The table of checks that look for faults of the GPU itself.

#include "cuda/device.cuh"
#include "hardware/hardware.h"

namespace suite {

const Check* checks() {
  static const Check table[] = {
      {"memory", Place::gpu, on_device<check_memory>, Schedule::idle},
      {"soak", Place::gpu, on_device<check_soak>, Schedule::soak},
      {},
  };
  return table;
}

}  // namespace suite
