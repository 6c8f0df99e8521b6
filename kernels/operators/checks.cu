// The table of operator checks.

#include "cuda/device.cuh"
#include "operators/operators.h"

namespace suite {

const Check* checks() {
  using namespace operators;
  static const Check table[] = {
      {"relu", Place::gpu, on_device<check_relu>},
      {"gelu", Place::gpu, on_device<check_gelu>},
      {"silu", Place::gpu, on_device<check_silu>},
      {"tanh", Place::gpu, on_device<check_tanh>},
      {"divide-broadcast", Place::gpu, on_device<check_divide_broadcast>},
      {"divide-special", Place::gpu, on_device<check_divide_special>},
      {"logical", Place::gpu, on_device<check_logical>},
      {"adam", Place::gpu, on_device<check_adam>},
      {"large-index", Place::gpu, on_device<check_large_index>},
      {"dropout", Place::gpu, on_device<check_dropout>},
      {"normal", Place::gpu, on_device<check_normal>},
      {"memcpy-pinned", Place::gpu, on_device<check_memcpy_pinned>},
      {"memcpy-async", Place::gpu, on_device<check_memcpy_async>},
      {"memcpy-pitched", Place::gpu, on_device<check_memcpy_pitched>},
      {"gather", Place::gpu, on_device<check_gather>},
      {"stack", Place::gpu, on_device<check_stack>},
      {"embedding-hashed", Place::gpu, on_device<check_embedding_hashed>},
      {"neighbour-sampling", Place::gpu, on_device<check_neighbour_sampling>},
      {},
  };
  return table;
}

}  // namespace suite
