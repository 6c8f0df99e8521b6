// The table of checks of the toolchain's features.

#include "cuda/device.cuh"
#include "features/feature_checks.h"

namespace suite {

const Check* checks() {
  static const Check table[] = {
      {"machine-code", Place::gpu, on_device<check_machine_code>},
      {"ptx-jit", Place::gpu, on_device<check_ptx_jit>},
      {"shared-library", Place::gpu, on_device<check_shared_library>},
      {"thrust", Place::gpu, on_device<check_thrust>},
      {"cub", Place::gpu, on_device<check_cub>},
      {"streams-events", Place::gpu, on_device<check_streams_events>},
      {"cuda-graph", Place::gpu, on_device<check_cuda_graph>},
      {"device-standard", Place::gpu, on_device<check_device_standard>},
      {"sm90a", Place::gpu, on_device<check_sm90a>},
      {"peer-copy", Place::gpu, on_device<check_peer_copy>, Schedule::alone},
      {},
  };
  return table;
}

}  // namespace suite
