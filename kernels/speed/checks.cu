// The table of checks that measure a rate.

#include "cuda/device.cuh"
#include "speed/speed.h"

namespace suite {

const Check* checks() {
  static const Check table[] = {
      {"copy", Place::gpu, on_device<check_copy>},
      {"copy-memcpy", Place::gpu, on_device<check_copy_memcpy>},
      {"reduce", Place::gpu, on_device<check_reduce>},
      {"host-to-device", Place::gpu, on_device<check_host_to_device>, Schedule::alone},
      {"device-to-host", Place::gpu, on_device<check_device_to_host>, Schedule::alone},
      {"launch-latency", Place::gpu, on_device<check_launch_latency>},
      {"gemm-fp32", Place::gpu, on_device<check_gemm_fp32>},
      {"gemm-bf16", Place::gpu, on_device<check_gemm_bf16>},
      {},
  };
  return table;
}

}  // namespace suite
